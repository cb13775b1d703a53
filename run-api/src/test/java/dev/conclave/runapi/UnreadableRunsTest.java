package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.events.Attempt;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A run whose rows are damaged, or of a later release, harms no other. */
@Tag("server")
class UnreadableRunsTest {
    @Test
    void shouldListAndScheduleAroundThem() throws Exception {
        try (var stage = new Stage("", Clock.systemUTC())) {
            stage.start();
            stage.keepOthersAlive();
            for (String id : List.of("damaged", "later")) {
                stage.submit(id, "agents: [{name: a}]");
                stage.launch(new Attempt(id, "a", 1));
            }
            finish(stage, "outcome");
            JdbcClient jdbc = stage.context.getBean(Database.class).jdbc();
            jdbc.sql("update runs set state = '{', needs = '{', metadata = '{' where id = 'damaged'")
                    .update();
            jdbc.sql("update runs set format = 1000 where id = 'later'").update();
            jdbc.sql("update outcomes set event = 'x' where run_id = 'outcome'").update();

            stage.answer(new Attempt("damaged", "a", 1), "42");
            finish(stage, "sound");

            assertThat(stage.platform.probeDeadLetters().await(_ -> true)).contains("stored run cannot be read");
            JsonNode runs = json(stage.get("/runs")).path("runs");
            assertThat(runs.valueStream()
                            .map(run -> "%s %s ended=%s unreadable=%s"
                                    .formatted(
                                            run.path("id").asString(),
                                            run.path("status").asString(),
                                            run.has("finished_at"),
                                            run.has("unreadable"))))
                    .containsExactly(
                            "sound succeeded ended=true unreadable=false",
                            "outcome succeeded ended=true unreadable=true",
                            "later running ended=false unreadable=true",
                            "damaged running ended=false unreadable=true");
        }
    }

    private static void finish(Stage stage, String id) {
        var attempt = new Attempt(id, "a", 1);
        stage.submit(id, "agents: [{name: a}]");
        stage.launch(attempt);
        stage.answer(attempt, "42");
        stage.decide(id, 1);
        assertThat(stage.ended(id).path("status").asString()).isEqualTo("succeeded");
    }
}
