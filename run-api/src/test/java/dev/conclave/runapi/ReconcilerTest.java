package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.events.Attempt;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendKey;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TopicProbe;
import java.net.http.HttpRequest;
import java.time.Clock;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A start on a database and a broker that disagree. */
@Tag("server")
class ReconcilerTest {
    @Test
    void shouldMakeTheTopicsFollowTheDatabase() throws Exception {
        try (var stage = new Stage("", Clock.systemUTC())) {
            TopicProbe<ControlState> control = stage.platform.probe(Topics.CONTROL);
            stage.start();
            stage.keepOthersAlive();
            changeBackend(stage, "bubblewrap", "{cost_per_minute: 0.01}");
            changeBackend(stage, "e2b", "{api_key_env: STORED_E2B_KEY}");
            Grant sound = launch(stage, "sound");
            Grant forgotten = launch(stage, "forgotten");
            Grant damaged = launch(stage, "damaged");
            launch(stage, "unknown");
            stage.post("/admin/freeze?profile=default", "");
            soon().until(() -> stage.tasks.latest().values().stream()
                    .allMatch(held -> held.getDesired().equals("paused")));
            Map<String, ControlState> switches = control.latest();
            AgentTask task = stage.tasks.latest().get("forgotten/a/1");
            JdbcClient jdbc = stage.context.getBean(Database.class).jdbc();
            jdbc.sql("delete from plans where run_id = 'unknown'").update();
            jdbc.sql("delete from runs where id = 'unknown'").update();
            jdbc.sql("update runs set state = '{' where id = 'damaged'").update();
            stage.context.close();

            stage.platform.publish(Topics.AGENT_TASKS, "forgotten/a/1", null);
            stage.platform.publish(Topics.GRANTS, forgotten.getTokenSha256(), null);
            stage.platform.publish(Topics.CONTROL, "meter/forgotten/a/1", null);
            stage.platform.publish(Topics.CONTROL, "freeze/default", null);
            stage.platform.publish(Topics.CONTROL, "freeze", switches.get("freeze/default"));
            stage.platform.publish(
                    Topics.AGENT_TASKS,
                    "forgotten/a/2",
                    AgentTask.newBuilder(task).setAttempt(2).build());
            stage.platform.publish(
                    Topics.CONTROL,
                    "backend-key/e2b",
                    ControlState.newBuilder()
                            .setBackendKey(new BackendKey("LATER_E2B_KEY"))
                            .build());
            stage.start();

            assertThat(switches.remove("meter/unknown/a/1")).isNotNull();
            soon().untilAsserted(() -> {
                assertThat(control.latest()).isEqualTo(switches);
                assertThat(stage.tasks.latest())
                        .containsOnlyKeys("sound/a/1", "forgotten/a/1", "damaged/a/1")
                        .containsEntry("forgotten/a/1", task);
                assertThat(stage.grants.latest().keySet())
                        .containsExactlyInAnyOrderElementsOf(Stream.of(sound, forgotten, damaged)
                                .map(Grant::getTokenSha256)
                                .toList());
            });
            assertThat(stage.grants.all())
                    .as("the freeze rewrites a grant, and the restart does not")
                    .filteredOn(grant -> grant.getRunId().equals("sound"))
                    .containsExactly(
                            sound, Grant.newBuilder(sound).setExpiresAt(null).build());
        }
    }

    private static Grant launch(Stage stage, String id) {
        stage.submit(id, "agents: [{name: a}]");
        return stage.launch(new Attempt(id, "a", 1));
    }

    private static void changeBackend(Stage stage, String alias, String edits) {
        var request =
                stage.request("/settings/compute-backends/" + alias).PUT(HttpRequest.BodyPublishers.ofString(edits));
        assertThat(stage.send(request).statusCode()).isEqualTo(200);
    }
}
