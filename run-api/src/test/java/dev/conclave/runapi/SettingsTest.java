package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Topics;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;

/** Changes go to one instance, and their effects are looked for on another. */
@Tag("server")
class SettingsTest {
    private static final String BACKENDS = "/settings/compute-backends";
    private static final String WORKFLOWS = "/settings/execution-configs";
    private static final String LOCAL = "agents: [{name: a, environment: local}]";

    private static Stage stage;
    private static ConfigurableApplicationContext second;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", Clock.systemUTC());
        stage.start();
        second = stage.startOnNode("second");
        stage.keepOthersAlive();
        soon().until(second.getBean(ServerState.class)::isHealthy);
    }

    @AfterAll
    static void stop() throws Exception {
        second.close();
        stage.close();
    }

    @Test
    void shouldShowTheSeedsAndWhatTheManagersFound() {
        assertThat(json(stage.get(BACKENDS)).path("backends"))
                .extracting(backend -> backend.path("alias").asString() + " " + backend.path("configured"))
                .containsExactly("docker false", "bubblewrap true", "e2b false", "process false", "kubernetes false");
        assertThat(json(stage.get(WORKFLOWS)).path("configs"))
                .extracting(config -> config.path("workflow_type").asString() + " "
                        + config.path("environment").asString() + " " + config.path("max_concurrent"))
                .contains("hypothesis local 4", "research local 3", "sandbox_fork sandbox 5");
    }

    @Test
    void shouldRefuseUnknownNamesAndListEveryWrongField() {
        HttpResponse<String> wrong = send(
                "PUT", BACKENDS + "/docker", "{display_name: New, max_concurrent: 0, cost_per_minute: x, colour: red}");

        assertThat(wrong.statusCode()).isEqualTo(400);
        assertThat(json(wrong).findValuesAsString("field"))
                .containsExactlyInAnyOrder("max_concurrent", "cost_per_minute", "colour");
        assertThat(stage.get(BACKENDS + "/docker").body()).doesNotContain("New");
        assertThat(send("PUT", WORKFLOWS + "/a%20b", "{}").statusCode()).isEqualTo(400);
        assertThat(send("PUT", WORKFLOWS + "/big", " ".repeat(20_000)).statusCode())
                .isEqualTo(413);
        assertThat(List.of(
                        stage.get(BACKENDS + "/lxc"),
                        send("PUT", BACKENDS + "/lxc", "{}"),
                        stage.get(WORKFLOWS + "/none"),
                        send("DELETE", WORKFLOWS + "/none", ""),
                        send("POST", "/admin/managers/none/drain", "")))
                .extracting(HttpResponse::statusCode)
                .containsOnly(404);
    }

    @Test
    void shouldKeepExactlyOneDefaultUnderRacingChanges() {
        List<String> aliases = List.of("docker", "bubblewrap", "e2b");
        IntStream.range(0, 12).parallel().forEach(i -> put(BACKENDS + "/" + aliases.get(i % 3), "{is_default: true}"));

        assertThat(json(stage.get(BACKENDS)).findValuesAsString("is_default")).containsOnlyOnce("true");
        put(BACKENDS + "/docker", "{is_default: true}");
    }

    @Test
    void shouldApplyAWorkflowAtOnceAndRecordEachChange() {
        put(WORKFLOWS + "/mine", "{compute_backend: bubblewrap, timeout_seconds: 70}");
        put(WORKFLOWS + "/mine", stage.get(WORKFLOWS + "/mine").body());
        put(WORKFLOWS + "/mine", "{timeout_seconds: 77}");

        stage.submit("flow", "workflow: mine, agents: [{name: a}]");
        assertThat(send("DELETE", WORKFLOWS + "/mine", "").statusCode()).isEqualTo(200);

        AgentTask task = stage.task(new Attempt("flow", "a", 1), "running");
        assertThat(task.getTimeoutSeconds()).isEqualTo(77);
        assertThat(task.getSandbox().getBackend()).isEqualTo("bubblewrap");
        stage.answer(Attempt.of(task), "done");
        soon().untilAsserted(() -> assertThat(controls("mine"))
                .extracting(control -> control.getAction() + " " + control.getActor())
                .containsExactly("set_workflow admin", "set_workflow admin", "remove_workflow admin"));
        assertThat(controls("mine").get(1).getChanges()).isEqualTo("{\"timeout_seconds\":{\"from\":70,\"to\":77}}");
        assertThat(stage.post("/runs", "{task: t, workflow: mine, agents: [{name: a}]}")
                        .statusCode())
                .isEqualTo(400);
    }

    @Test
    void shouldTellTheManagersWhereTheKeyIs() {
        put(BACKENDS + "/e2b", "{api_key_env: TEAM_E2B_KEY}");

        var control = stage.platform.probe(Topics.CONTROL);
        soon().until(() -> control.latest().containsKey("backend-key/e2b"));
        assertThat(control.latest().get("backend-key/e2b").getBackendKey().getVariable())
                .isEqualTo("TEAM_E2B_KEY");
    }

    @Test
    void shouldHoldABackendsLimitAcrossRuns() {
        String before = stage.get(BACKENDS + "/bubblewrap").body();
        put(BACKENDS + "/bubblewrap", "{max_concurrent: 1}");
        stage.submit("first", "agents: [{name: a}]");
        stage.launch(new Attempt("first", "a", 1));

        stage.submit("second", "agents: [{name: a}]");
        // A later run that needs no backend is placed, so the dispatcher has passed over this one.
        stage.submit("witness", LOCAL);
        stage.answer(Attempt.of(stage.task(new Attempt("witness", "a", 1), "running")), "done");
        assertThat(attemptOf("second")).isZero();

        stage.answer(new Attempt("first", "a", 1), "done");
        stage.answer(Attempt.of(stage.task(new Attempt("second", "a", 1), "running")), "done");
        put(BACKENDS + "/bubblewrap", before);
        assertThat(stage.get(BACKENDS + "/bubblewrap").body()).isEqualTo(before);
    }

    @Test
    void shouldLetADrainedManagerFinishAndGiveItNothingEvenAfterARestart() {
        var held = new Attempt("held", "a", 1);
        stage.submit("held", LOCAL);
        stage.launch(held);

        assertThat(json(send("POST", "/admin/managers/one/drain", ""))
                        .at("/drained/0/attempts")
                        .asInt())
                .isPositive();
        send("POST", "/admin/managers/one/drain", "");
        stage.submit("waits", LOCAL);
        second.close();
        second = stage.startOnNode("second");
        soon().until(second.getBean(ServerState.class)::isHealthy);
        stage.answer(held, "done");
        stage.decide("held", 1);

        assertThat(stage.ended("held").path("status").asString()).isEqualTo("succeeded");
        JsonNode status = json(send("GET", "/status", ""));
        assertThat(status.at("/managers/0/drained").asBoolean()).isTrue();
        assertThat(status.at("/drained/0/attempts").asInt()).isZero();
        assertThat(attemptOf("waits")).isZero();

        assertThat(json(send("POST", "/admin/managers/one/undrain", "")).path("drained"))
                .isEmpty();
        stage.answer(Attempt.of(stage.task(new Attempt("waits", "a", 1), "running")), "done");
        assertThat(controls("one")).extracting(Control::getAction).containsExactly("drain", "undrain");
    }

    @Test
    void shouldShowTheBudgetOfARunFromBeforeTheMigration() throws Exception {
        stage.submit("old", "max_cost_usd: 2.50, context: {max_cost_usd: 9}, metadata: {max_cost_usd: 8}, " + LOCAL);
        stage.answer(Attempt.of(stage.task(new Attempt("old", "a", 1), "running")), "done");
        stage.decide("old", 1);
        assertThat(stage.ended("old").path("max_cost_usd")).isEqualTo(Json.MAPPER.readTree("2.5"));
        var jdbc = stage.context.getBean(Database.class).jdbc();
        jdbc.sql("update runs set state = replace(state, '\"max_cost_usd\"', '\"unknown\"')")
                .update();
        assertThat(stage.ended("old").has("max_cost_usd")).isFalse();

        String migration = new ClassPathResource("db/runs/V3__settings.sql").getContentAsString(StandardCharsets.UTF_8);
        jdbc.sql(migration.substring(migration.indexOf("update runs"))).update();

        assertThat(stage.ended("old").path("max_cost_usd")).isEqualTo(Json.MAPPER.readTree("2.5"));
    }

    private static int attemptOf(String run) {
        return json(stage.get("/runs/" + run)).at("/agents/0/attempt").asInt();
    }

    private static List<Control> controls(String subject) {
        return stage.events.all().stream()
                .flatMap(event -> Stream.ofNullable(event.getControl()))
                .filter(control -> subject.equals(control.getSubject()))
                .toList();
    }

    private static void put(String path, String body) {
        HttpResponse<String> response = send("PUT", path, body);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }

    private static HttpResponse<String> send(String method, String path, String body) {
        return stage.send(stage.request(path)
                .uri(second.getBean(ServerState.class).url().resolve("/api/v1" + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body)));
    }
}
