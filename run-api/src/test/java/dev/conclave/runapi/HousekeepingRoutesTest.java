package dev.conclave.runapi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.EventTypes;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** With no audit service, so that every erasure is left incomplete. */
@Tag("server")
class HousekeepingRoutesTest {
    private static final String AGENT = "agents: [{name: a, driver: command, command: [echo]}]";

    @Test
    void shouldLetARunnerDeleteOnlyWhereThatIsAllowed() throws Exception {
        try (var stage = started("", Clock.systemUTC())) {
            Holder runner = Holder.admin(stage).create("name: ci, role: runner");
            runner.submit("own");

            assertThat(delete(stage, runner, "own").body()).contains("403", "retention.runners_may_delete");
        }
    }

    @Test
    void shouldDeleteOnlyAnEndedRunAndTellOnlyItsOwner() throws Exception {
        try (var stage = started("retention: {runners_may_delete: true}", Clock.systemUTC())) {
            Holder runner = Holder.admin(stage).create("name: ci, role: runner");
            Holder stranger = Holder.admin(stage).create("name: other, role: runner");
            runner.submit("own");
            assertThat(delete(stage, runner, "own").body()).contains("409", "Cancel it");
            cancel(stage, "own");

            JsonNode deletion = Stage.json(delete(stage, runner, "own"));

            assertThat(deletion.path("deleted_by").asString()).isEqualTo("ci");
            assertThat(deletion.path("complete").asBoolean()).isFalse();
            assertThat(stage.event("own", EventTypes.RUN_DELETED).getControl().getActor())
                    .isEqualTo("ci");
            assertThat(runner.get("/runs/own").statusCode()).isEqualTo(410);
            assertThat(delete(stage, runner, "own").statusCode()).isEqualTo(410);
            assertThat(stranger.get("/runs/own").statusCode()).isEqualTo(404);
            assertThat(runner.submit("own").statusCode()).isEqualTo(409);
        }
    }

    @Test
    void shouldRemoveNothingByAgeUnlessItIsSetAndSayWhatWouldHelp() throws Exception {
        var days = new AtomicLong();
        InstantSource time = () -> Instant.now().plus(Duration.ofDays(days.get()));
        try (var stage = started("", time.withZone(ZoneOffset.UTC))) {
            stage.submit("old", AGENT);
            cancel(stage, "old");
            days.set(400);

            assertThat(Stage.json(stage.post("/admin/prune", "")).path("runs").asInt(-1))
                    .isZero();
            assertThat(stage.get("/runs/old").statusCode()).isEqualTo(200);
            assertThat(stage.get("/admin/disk").body())
                    .contains(
                            "retention.workspaces_days: 14 would",
                            "retention.runs_days: 365 would",
                            "\"name\":\"runs\"");
        }
    }

    private static Stage started(String configuration, Clock clock) throws Exception {
        var stage = new Stage(configuration, clock);
        stage.slots = 0;
        stage.start();
        stage.keepOthersAlive();
        return stage;
    }

    private static void cancel(Stage stage, String id) {
        stage.post("/runs/" + id + "/cancel", "");
        assertThat(stage.ended(id).path("status").asString()).isEqualTo("cancelled");
    }

    private static HttpResponse<String> delete(Stage stage, Holder holder, String id) {
        return stage.send(holder.request("/api/v1/runs/" + id).DELETE());
    }
}
