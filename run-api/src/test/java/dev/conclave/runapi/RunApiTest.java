package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.RunRequest;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.TokenCounts;
import dev.conclave.schemas.ToolCall;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Tag("server")
class RunApiTest {
    private static final String ONE = "agents: [{name: a}]";
    private static final CountDownLatch STREAM_GOES_ON = new CountDownLatch(1);

    private static Stage stage;
    private static HttpServer audit;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("""
                providers: {anthropic: {api: anthropic, api_key: sk-literal}}
                profiles:
                  default: {network: {allow: ["preset:pypi"]}, sandbox: {may_use: {backends: [docker]}}}
                  cold: {}
                """, Clock.systemUTC());
        audit = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        audit.createContext("/", exchange -> {
            try (exchange) {
                var headers = exchange.getRequestHeaders();
                exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
                exchange.sendResponseHeaders(200, 0);
                String echo = exchange.getRequestURI() + " " + headers.getFirst("Authorization") + " "
                        + headers.getFirst("Last-Event-ID") + "\n";
                exchange.getResponseBody().write(echo.getBytes(UTF_8));
                exchange.getResponseBody().flush();
                if (exchange.getRequestURI().getPath().contains("/runs/")) {
                    STREAM_GOES_ON.await();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        audit.createContext("/api/v1/audit/export", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write("half".getBytes(UTF_8));
            exchange.getResponseBody().flush();
            throw new IOException("The audit service dies");
        });
        audit.start();
        stage.auditUrl = "http://127.0.0.1:" + audit.getAddress().getPort();
        stage.start();
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        STREAM_GOES_ON.countDown();
        stage.close();
        audit.stop(0);
    }

    @Test
    void shouldTakeARunFromItsFileToItsResult() {
        var attempt = new Attempt("whole", "a", 1);
        String answer = "é".repeat(1_000_000);
        stage.submit("whole", "metadata: {team: shop}, files: {./a.csv: x}, context: {n: 1}, " + ONE);

        Grant grant = stage.launch(attempt);
        modelCall(attempt, EventTypes.MODEL_REQUESTED, null);
        deny(attempt, "cdn.example.test", null);
        stage.answer(attempt, answer);
        stage.decide("whole", 1);
        modelCall(attempt, EventTypes.MODEL_COMPLETED, null);
        modelCall(attempt, EventTypes.MODEL_COMPLETED, null);
        JsonNode run = stage.ended("whole");

        assertThat(grant.getPolicy().getNetworkMode()).isEqualTo("allowlist");
        assertThat(grant.getAssignment())
                .extracting("files", "context", "model")
                .containsExactly("{\"a.csv\":\"x\"}", "{\"n\":1}", "claude-sonnet-5-6");
        assertThat(texts(
                        run,
                        "/status",
                        "/started_by",
                        "/cost_usd",
                        "/cost_complete",
                        "/metadata/team",
                        "/denied_hosts/0",
                        "/result/total_cost_usd"))
                .containsExactly("succeeded", "admin", "0.13", "true", "shop", "cdn.example.test", "0.13");
        assertThat(texts(run.at("/agents/0"), "/status", "/tokens/input", "/provider", "/backend", "/attempt"))
                .containsExactly("succeeded", "100", "anthropic", "bubblewrap", "1");
        assertThat(texts(run, "/agents/0/answer", "/result/final_answer")).allMatch(answer::equals);
        assertThat(stage.results
                        .await(result -> result.getId().equals("whole"))
                        .getResult()
                        .getFinalAnswer())
                .isInstanceOf(LargeValue.class);
        assertThat(stage.event("whole", EventTypes.RUN_FINISHED)
                        .getRunFinished()
                        .getCostUsd())
                .isEqualTo("0.13");
        assertThat(stage.grants.latest()).doesNotContainKey(grant.getTokenSha256());
        assertThat(stage.tasks.latest()).doesNotContainKey(attempt.key());
        assertThat(json(stage.get("/runs?metadata.team=shop"))
                        .at("/runs/0/agents/0/answer")
                        .asString())
                .hasSize(500);
    }

    @Test
    void shouldHandResultsOnAndRunAJudge() {
        stage.submit("chain", """
                max_cost_usd: 2, agents: [{name: a}, {name: b, after: [a]}],
                synthesis: {strategy: custom, agent: {driver: command, command: [./judge]}}""");

        assertThat(stage.launch(new Attempt("chain", "a", 1)).getSpendLimitUsd())
                .isEqualTo("1.8");
        stage.answer(new Attempt("chain", "a", 1), "first");
        assertThat(stage.launch(new Attempt("chain", "b", 1)).getAssignment().getPreviousResults())
                .isEqualTo("[{\"agent\":\"a\",\"status\":\"succeeded\",\"answer\":\"first\"}]");
        stage.answer(new Attempt("chain", "b", 1), "second");
        assertThat(stage.synthesisRequest("chain", 1).getJudgeAvailable()).isTrue();
        JudgeRequest request = JudgeRequest.newBuilder()
                .setName("judge")
                .setTask("Choose")
                .setOutputSchema("{}")
                .build();
        stage.synthesize("chain", SynthesisCompleted.newBuilder().setRound(1).setJudges(List.of(request)));
        Grant judge = stage.launch(new Attempt("chain", "judge", 1));
        stage.answer(new Attempt("chain", "judge", 1), "verdict");
        stage.decide("chain", 2);

        assertThat(judge.getSpendLimitUsd()).isEqualTo("2");
        assertThat(judge.getAssignment())
                .extracting("task", "command", "outputSchema")
                .containsExactly("Choose", "[\"./judge\"]", "{}");
        assertThat(stage.synthesisRequest("chain", 2).getJudges())
                .extracting(Candidate::getAnswer)
                .containsExactly("verdict");
        assertThat(texts(stage.ended("chain"), "/result/final_answer", "/synthesis_agents/0/answer"))
                .containsExactly("second", "verdict");
    }

    @Test
    void shouldGiveEachAgentOnlyWhatItsEnvironmentHasAPlaceFor() {
        stage.submit("mixed", """
                files: {a: b}, agents: [{name: a, env: {TZ: UTC}}],
                synthesis: {strategy: custom, agent: {name: mine, environment: local, output_schema: {type: object}}}""");
        Assignment sandboxed = stage.launch(new Attempt("mixed", "a", 1)).getAssignment();
        stage.answer(new Attempt("mixed", "a", 1), "42");
        stage.synthesisRequest("mixed", 1);

        JudgeRequest request = JudgeRequest.newBuilder()
                .setName("judge")
                .setTask("Choose")
                .setOutputSchema("{}")
                .build();
        stage.synthesize("mixed", SynthesisCompleted.newBuilder().setRound(1).setJudges(List.of(request)));

        assertThat(sandboxed)
                .extracting("env", "files", "command")
                .containsExactly("{\"TZ\":\"UTC\"}", "{\"a\":\"b\"}", null);
        assertThat(stage.launch(new Attempt("mixed", "mine", 1)).getAssignment())
                .extracting("environment", "files", "tools", "outputSchema")
                .containsExactly("local", null, List.of(), "{\"type\":\"object\"}");
    }

    @Test
    void shouldListTheHostsThatTheProxyOrAToolRefused() {
        var attempt = new Attempt("hosts", "a", 1);
        stage.submit("hosts", ONE);
        stage.launch(attempt);

        deny(attempt, "hurried.test", "rate_limit");
        deny(attempt, "proxied.test", "host");
        denyFetch(attempt, "early.test", "frozen");
        denyFetch(attempt, "fetched.test", "host");
        stage.answer(attempt, "42");
        stage.decide("hosts", 1);

        assertThat(stage.ended("hosts").path("denied_hosts"))
                .extracting(JsonNode::asString)
                .containsExactly("proxied.test", "fetched.test");
    }

    @Test
    void shouldFitTheResultOfManyWordyAgentsInOneRecord() {
        stage.submit("many", "max_concurrent: 20, agents: [{name: a, replicas: 20}]");
        List<Artifact> artifacts = IntStream.range(0, 500)
                .mapToObj(i -> new Artifact("file-" + i, "0".repeat(64), 1L))
                .toList();

        for (int i = 1; i <= 20; i++) {
            var attempt = new Attempt("many", "a-" + i, 1);
            stage.task(attempt, "running");
            Event failure = stage.source.failed(attempt, FailureKind.EXIT_CODE, "x".repeat(60_000));
            failure.getAgentFinished().setArtifacts(artifacts);
            stage.platform.publish(failure);
        }
        stage.decide("many", 1);

        assertThat(stage.results.await(result -> result.getId().equals("many")))
                .extracting("status", "artifactsOmitted")
                .containsExactly("failed", true);
        assertThat(stage.ended("many").at("/agents/19/artifacts")).hasSize(500);
    }

    @Test
    void shouldFailAnAgentWhoseBackendNobodyHas() {
        stage.submit("bare", "sandbox: {backend: docker}, " + ONE);

        Event end = stage.event("bare", EventTypes.AGENT_FINISHED);

        assertThat(end.getAgent()).isEqualTo("a");
        assertThat(end.getAgentFinished().getFailure().getKind()).isEqualTo("sandbox");
        assertThat(end.getAgentFinished().getFailure().getMessage()).contains("No engine answers.");
    }

    @Test
    void shouldWorkTheSwitchesAndNameWhoDid() {
        var a = new Attempt("switch", "a", 1);
        var b = new Attempt("switch", "b", 1);
        stage.submit("switch", "agents: [{name: a}, {name: b}]");
        stage.launch(a);
        stage.launch(b);

        assertThat(texts(
                        json(stage.post("/runs/switch/agents/a/pause", "")),
                        "/status",
                        "/agents/0/paused",
                        "/agents/1/paused"))
                .containsExactly("running", "true", "");
        assertThat(json(stage.post("/runs/switch/pause", "")).path("status").asString())
                .isEqualTo("paused");
        stage.task(b, "paused");
        assertThat(stage.post("/runs/switch/agents/a/resume", "").statusCode()).isEqualTo(409);
        stage.post("/runs/switch/resume", "");
        assertThat(stage.post("/runs/switch/agents/c/revoke", "").statusCode()).isEqualTo(404);
        stage.post("/runs/switch/agents/a/revoke", "");
        modelCall(b, EventTypes.MODEL_REQUESTED, "budget");
        assertThat(stage.task(b, "stopped").getStopReason()).isEqualTo("budget");
        stage.post("/runs/switch/cancel", "");
        stage.answer(a, "too late");
        stage.platform.publish(stage.source.failed(b, FailureKind.EXIT_CODE, "killed"));

        assertThat(texts(stage.ended("switch"), "/status", "/agents/0/failure/kind", "/agents/1/status"))
                .containsExactly("cancelled", "revoked", "cancelled");
        stage.event("switch", EventTypes.RUN_FINISHED);
        assertThat(stage.events.all().stream()
                        .filter(event -> event.getRunId().equals("switch") && event.getControl() != null))
                .extracting("control.action", "control.actor", "agent")
                .containsExactly(
                        tuple("pause", "admin", "a"),
                        tuple("pause", "admin", null),
                        tuple("resume", "admin", null),
                        tuple("revoke", "admin", "a"),
                        tuple("cancel", "admin", null));
    }

    @Test
    void shouldHoldOnlyTheFrozenProfile() {
        TopicProbe<ControlState> control = stage.platform.probe(Topics.CONTROL);
        assertThat(stage.post("/admin/freeze?profile=colt", "").statusCode()).isEqualTo(400);

        assertThat(texts(
                        json(stage.post("/admin/freeze", "{\"profile\": \"cold\"}")),
                        "/frozen/0/profile",
                        "/frozen/0/actor"))
                .containsExactly("cold", "admin");
        stage.submit("held", "profile: cold, " + ONE);
        stage.submit("free", ONE);
        stage.task(new Attempt("free", "a", 1), "running");
        assertThat(stage.tasks.latest()).doesNotContainKey("held/a/1");
        soon().until(() -> control.latest().containsKey("freeze/cold"));
        assertThat(json(stage.post("/admin/unfreeze?profile=cold", "")).path("frozen"))
                .isEmpty();

        stage.task(new Attempt("held", "a", 1), "running");
        soon().until(() -> control.latest().isEmpty());
        assertThat(stage.event("_system", EventTypes.CONTROL).getControl().getProfile())
                .isEqualTo("cold");
    }

    @Test
    void shouldRunTwinsOnceAndRefuseAConflict() {
        IntStream.range(0, 6).parallel().forEach(_ -> stage.submit("twin", ONE));

        assertThat(stage.post("/runs", "{\"task\": \"Count\", \"agents\": [{\"name\": \"a\"}], \"id\": \"twin\"}")
                        .statusCode())
                .isEqualTo(202);
        assertThat(stage.post("/runs", "{id: twin, task: Other, " + ONE + "}").statusCode())
                .isEqualTo(409);
        stage.post("/runs/twin/cancel", "");
        stage.event("twin", EventTypes.CONTROL);
        assertThat(stage.events.all())
                .filteredOn(event -> event.getRunId().equals("twin"))
                .extracting(Event::getType)
                .containsOnlyOnce(EventTypes.RUN_ACCEPTED);
    }

    @Test
    void shouldAnswerFaultsWithProblemDocuments() {
        HttpResponse<String> invalid = stage.post("/runs", "task: t\nagents: []\nmax_concurrent: -1");

        assertThat(invalid.headers().firstValue("Content-Type")).hasValue("application/problem+json");
        assertThat(texts(json(invalid), "/status", "/errors/0/field", "/errors/0/line", "/errors/1/field"))
                .containsExactly("400", "agents", "2", "max_concurrent");
        assertThat(stage.post("/runs", "{task: t, network: {mode: public}, " + ONE + "}")
                        .statusCode())
                .isEqualTo(403);
        assertThat(stage.post("/runs", "#".repeat(20_000_000)).statusCode()).isEqualTo(413);
        assertThat(json(stage.get("/runs?status=done&since=monday&limit=0&cursor=x&stauts=1"))
                        .path("errors"))
                .hasSize(5);
        assertThat(json(stage.send(stage.request("/runs").DELETE()))
                        .path("status")
                        .asInt())
                .isEqualTo(405);
        assertThat(Stream.of("/runs/none", "/runs/none/events", "/artifacts/abc", "/nothing", "/audit/%2e%2e/x"))
                .allSatisfy(path ->
                        assertThat(json(stage.get(path)).path("status").asInt()).isEqualTo(404));
    }

    @ParameterizedTest
    @CsvSource({
        "/health,200",
        "/api/v1/health,200",
        "/api/v1/runs,401",
        "/api/v1/status,401",
        "/api/v1/config,401",
        "/api/v1/audit/events,401",
        "/health/../api/v1/runs,401",
        "/unknown,401"
    })
    void shouldNeedTheTokenForAllButHealth(String path, int status) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(stage.server().url() + path));

        assertThat(stage.send(request).statusCode()).isEqualTo(status);
        assertThat(stage.send(request.header(
                                "Authorization",
                                "Bearer " + stage.platform.platform().serviceToken()))
                        .statusCode())
                .isEqualTo(status);
    }

    @Test
    void shouldListNewestFirstByPagesAndFilters() {
        List<String> ids = IntStream.range(0, 3)
                .mapToObj(_ -> json(stage.post(
                                "/runs",
                                "{\"task\": \"a\\u0000b\", \"metadata\": {\"k.é\": \"v,'\"}, \"agents\": [{}]}"))
                        .path("id")
                        .asString())
                .toList();
        String filter = "/runs?metadata.k.%C3%A9=v,'&";

        JsonNode first = json(
                stage.get(filter + "limit=2&status=queued,running&started_by=admin&since=2020-01-01T00:00:00+01:00"));
        JsonNode second = json(
                stage.get(filter + "limit=2&cursor=" + first.path("next_cursor").asString()));

        assertThat(texts(first, "/runs/0/id", "/runs/1/id", "/runs/2/id", "/runs/0/task"))
                .containsExactly(ids.get(2), ids.get(1), "", "a\uFFFDb");
        assertThat(second.at("/runs/0/id").asString()).isEqualTo(ids.getFirst());
        assertThat(second.get("next_cursor").isNull()).isTrue();
        assertThat(Stream.of("status=failed", "started_by=kafka", "until=2020-01-01T00:00:00Z"))
                .allSatisfy(other ->
                        assertThat(json(stage.get(filter + other)).get("runs")).isEmpty());
    }

    @Test
    void shouldServeAnArtifactAsADownload() {
        HttpResponse<String> response = stage.get("/artifacts/"
                + stage.platform.blobs().put("<p>hi</p>".getBytes(UTF_8)).sha256());

        assertThat(response.body()).isEqualTo("<p>hi</p>");
        assertThat(response.headers().firstValue("Content-Disposition").orElseThrow())
                .startsWith("attachment");
        assertThat(response.headers().firstValue("X-Content-Type-Options")).hasValue("nosniff");
    }

    @Test
    void shouldForwardTheStreamBeforeItEnds() throws Exception {
        String bearer = " Bearer " + stage.platform.platform().serviceToken();
        stage.submit("stream", ONE);
        HttpRequest request = stage.request("/runs/stream/events")
                .header("Last-Event-ID", "7")
                .build();

        try (Stream<String> lines =
                stage.http.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
            assertThat(lines.findFirst()).hasValue("/api/v1/runs/stream/events" + bearer + " 7");
        }
        STREAM_GOES_ON.countDown();
        assertThat(stage.get("/audit/events?q=a%26b").body()).startsWith("/api/v1/audit/events?q=a%26b" + bearer);
    }

    @Test
    void shouldNotPassHalfAnExportOffAsWhole() {
        assertThatThrownBy(() -> stage.get("/audit/export")).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void shouldShowTheStatusAndTheConfiguration() {
        assertThat(texts(
                        json(stage.get("/status")),
                        "/healthy",
                        "/managers/0/node",
                        "/managers/0/backends/1/ready",
                        "/providers/0/name"))
                .containsExactly("true", "one", "false", "anthropic");
        assertThat(texts(json(stage.get("/config")), "/providers/anthropic/api", "/providers/anthropic/api_key"))
                .containsExactly("anthropic", "***");
        assertThat(texts(json(stage.get("/config/domains")), "/profiles/default/allow/0", "/profiles/default/hosts/0"))
                .containsExactly("preset:pypi", "pypi.org");
        assertThat(stage.platform
                        .probe(Topics.HEARTBEATS)
                        .await(beat -> beat.getService().equals("run-api"))
                        .getUrl())
                .isEqualTo(stage.server().url().toString());
    }

    @Test
    void shouldServeRequestsFromKafka() {
        TopicProbe<String> deadLetters = stage.platform.probeDeadLetters();
        String file = "{\"task\": \"Count\", \"agents\": [{\"name\": \"a\"}]}";

        stage.platform.publish(Topics.RUN_REQUESTS, "other", new RunRequest("k-avro", file));
        bare("k-avro", file);
        bare("k-avro", file.replace("Count", "Other"));
        bare("k-text", "some text");
        stage.platform.publish(Topics.RUN_REQUESTS, "k-bad", new RunRequest(null, "task: Mine\nmetadata: {a: b}"));
        stage.platform.publish(Topics.RUN_REQUESTS, "k-broken", new RunRequest(null, "task: ["));
        stage.platform.publish(Topics.RUN_REQUESTS, "k", new RunRequest("k-two", "{id: three, task: t, agents: [{}]}"));
        bare("no name", file);
        bare(null, file);

        stage.event("kafka-0-8", EventTypes.RUN_ACCEPTED);
        stage.results.await(result -> result.getId().equals("kafka-0-7"));
        assertThat(stage.events.all())
                .filteredOn(event -> event.getRunId().equals("k-avro"))
                .extracting("runAccepted.startedBy")
                .containsExactly("kafka");
        assertThat(deadLetters.all())
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("other content"),
                        reason -> assertThat(reason).contains("neither"));
        assertThat(stage.results.all())
                .filteredOn(result -> result.getStatus().equals("rejected"))
                .extracting(RunResult::getId)
                .containsExactly("k-bad", "k-broken", "k-two", "kafka-0-7");
        assertThat(stage.event("k-bad", EventTypes.RUN_REJECTED)
                        .getRunRejected()
                        .getReason())
                .asString()
                .contains("agents: is required");
        assertThat(texts(stage.ended("k-bad"), "/status", "/task", "/metadata/a"))
                .containsExactly("rejected", "Mine", "b");
        assertThat(stage.ended("k-two").at("/result/summary").asString()).contains("its file says 'three'");
    }

    private static void bare(String key, String value) {
        stage.platform.send(new EncodedRecord(
                stage.platform.platform().kafka().nameOf(Topics.RUN_REQUESTS), key, value.getBytes(UTF_8), Map.of()));
    }

    private static void modelCall(Attempt attempt, String type, String denial) {
        Event event = stage.source.ofAttempt(attempt, type, "call");
        event.setModel(ModelCall.newBuilder()
                .setRequestId("call")
                .setName("m")
                .setProvider("anthropic")
                .setRoute("/v1/messages")
                .setDecision(denial == null ? "allowed" : "denied")
                .setDenial(denial)
                .setTokens(TokenCounts.newBuilder().setInput(100).build())
                .setCostUsd("0.130")
                .build());
        stage.platform.publish(event);
    }

    private static void denyFetch(Attempt attempt, String host, String denial) {
        Event event = stage.source.ofAttempt(attempt, EventTypes.TOOL, host);
        event.setTool(ToolCall.newBuilder()
                .setRequestId(host)
                .setName("web_fetch")
                .setPhase(RecordPhase.DECISION)
                .setTarget("https://" + host)
                .setHost(host)
                .setDecision("denied")
                .setDenial(denial)
                .setReason("r")
                .build());
        stage.platform.publish(event);
    }

    private static void deny(Attempt attempt, String host, String denial) {
        Event event = stage.source.ofAttempt(attempt, EventTypes.EGRESS, host);
        event.setEgress(Egress.newBuilder()
                .setRequestId(host)
                .setMethod("CONNECT")
                .setHost(host)
                .setPort(443)
                .setDecision("denied")
                .setDenial(denial)
                .setReason("r")
                .build());
        stage.platform.publish(event);
    }

    private static List<String> texts(JsonNode node, String... pointers) {
        return Stream.of(pointers).map(pointer -> node.at(pointer).asString("")).toList();
    }

    @Test
    void shouldStartOneRunForOneKeyAndFindItByItsWords() {
        Function<String, HttpResponse<String>> sent = task -> stage.send(stage.request("/runs")
                .header("Idempotency-Key", "first try")
                .POST(HttpRequest.BodyPublishers.ofString("{task: '%s', %s}".formatted(task, ONE))));
        String id = Stage.json(sent.apply("Tune the Oboe 100%")).path("id").asString();

        assertThat(Stage.json(sent.apply("Tune the Oboe 100%")).path("id").asString())
                .isEqualTo(id);
        assertThat(sent.apply("Another task").statusCode()).isEqualTo(409);
        assertThat(Stage.json(stage.get("/runs?q=100%25+oboe+" + id.substring(2, 8)))
                        .path("runs"))
                .hasSize(1);
        assertThat(Stage.json(stage.get("/runs?q=oboe+t_ne")).path("runs")).isEmpty();
        stage.post("/runs/" + id + "/cancel", "");
    }
}
