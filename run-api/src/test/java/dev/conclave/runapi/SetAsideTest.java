package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.events.Attempt;
import dev.conclave.schemas.Grant;
import java.time.Clock;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/** A run that breaks its steps ends as failed, and the others are served. */
@Tag("server")
class SetAsideTest {
    private static Stage stage;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", Clock.systemUTC());
        stage.start();
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    void shouldFailARunWhoseStepKeepsThrowingAndWithdrawItsAgents() {
        var first = new Attempt("broken", "a", 1);
        var second = new Attempt("broken", "b", 1);
        stage.submit("broken", "agents: [{name: a}, {name: b}, {name: c, after: [a]}]");
        stage.launch(first);
        Grant grant = stage.launch(second);
        sql("update plans set plan = '{' where run_id = 'broken'");

        stage.answer(first, "kept");

        JsonNode run = stage.ended("broken");
        assertThat(run.path("status").asString()).isEqualTo("failed");
        assertThat(run.at("/result/summary").asString()).contains("set aside", "failed 3 times");
        assertThat(run.path("agents").findValuesAsString("status")).containsExactly("succeeded", "failed", "failed");
        assertThat(run.at("/agents/0/answer").asString()).isEqualTo("kept");
        assertThat(stage.results
                        .await(result -> result.getId().equals("broken"))
                        .getStatus())
                .isEqualTo("failed");
        assertThat(stage.tasks.latest()).doesNotContainKey(second.key());
        assertThat(stage.grants.latest()).doesNotContainKey(grant.getTokenSha256());
    }

    @Test
    void shouldFailARunInWhichThreeProcessesDiedButForgiveTwo() {
        for (String id : List.of("deadly", "unlucky")) {
            stage.submit(id, "agents: [{name: a}]");
            stage.launch(new Attempt(id, "a", 1));
        }
        sql("""
                insert into step_marks (run_id, process) values ('deadly', '1'), ('deadly', '2'), ('deadly', '3'),
                    ('unlucky', '1'), ('unlucky', '2'), ('unlucky', '2')""");

        stage.context.close();
        stage.start();
        stage.answer(new Attempt("unlucky", "a", 1), "42");
        stage.decide("unlucky", 1);

        assertThat(stage.ended("deadly").at("/result/summary").asString()).contains("the server died 3 times");
        assertThat(stage.ended("unlucky").path("status").asString()).isEqualTo("succeeded");
        soon().until(() ->
                jdbc().sql("select from step_marks").query().listOfRows().isEmpty());
    }

    @Test
    void shouldKeepTheOutcomesOfAWordyRunSmallAndStillShowThemWhole() {
        stage.submit("wordy", "max_concurrent: 40, agents: [{name: a, replicas: 40}]");
        for (int i = 1; i <= 40; i++) {
            var attempt = new Attempt("wordy", "a-" + i, 1);
            stage.task(attempt, "running");
            stage.answer(attempt, i + "x".repeat(60_000));
        }
        stage.decide("wordy", 1);

        assertThat(stage.ended("wordy").at("/agents/39/answer").asString()).isEqualTo(40 + "x".repeat(60_000));
        assertThat(jdbc().sql("select sum(length(event)) from outcomes where run_id = 'wordy'")
                        .query(Long.class)
                        .single())
                .isLessThan(1_300_000);
    }

    @Test
    void shouldListALongPageInSlicesWithNoGap() {
        List<String> ids = IntStream.range(0, 53).mapToObj(i -> "listed-" + i).toList();
        ids.forEach(id -> stage.submit(id, "metadata: {list: long}, agents: [{name: a}]"));

        JsonNode first = json(stage.get("/runs?metadata.list=long&limit=51"));
        JsonNode rest = json(stage.get("/runs?metadata.list=long&limit=2&cursor="
                + first.path("next_cursor").asString()));

        assertThat(Stream.of(first, rest).flatMap(page -> page.findValuesAsString("id").stream()))
                .containsExactlyElementsOf(ids.reversed());
        assertThat(rest.get("next_cursor").isNull()).isTrue();
    }

    private static void sql(String statement) {
        jdbc().sql(statement).update();
    }

    private static JdbcClient jdbc() {
        return stage.context.getBean(Database.class).jdbc();
    }
}
