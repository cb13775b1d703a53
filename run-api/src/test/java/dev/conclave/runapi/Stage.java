package dev.conclave.runapi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.BudgetState;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.ProviderState;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TopicProbe;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;

/** The service on a real broker and database, with the test in the parts of its user and of the other services. */
final class Stage implements AutoCloseable {
    static final List<String> OTHERS =
            List.of("sandbox-manager", "worker-bridge", "gateway", "audit-service", "synthesis-service");

    final TestPlatform platform;
    final TopicProbe<Event> events;
    final TopicProbe<AgentTask> tasks;
    final TopicProbe<Grant> grants;
    final TopicProbe<RunResult> results;
    final EventFactory source = new EventFactory("test", Clock.systemUTC());
    final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    volatile String auditUrl;
    volatile int slots = 100;
    volatile List<BudgetState> budgets = List.of();
    ConfigurableApplicationContext context;

    private final ScheduledExecutorService pulse = Executors.newSingleThreadScheduledExecutor();

    Stage(String configuration, Clock clock) throws Exception {
        platform = TestPlatform.create(configuration, Map.of(), clock);
        events = platform.probe(Topics.EVENTS);
        tasks = platform.probe(Topics.AGENT_TASKS);
        grants = platform.probe(Topics.GRANTS);
        results = platform.probe(Topics.RESULTS);
    }

    static ConditionFactory soon() {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30));
    }

    static JsonNode json(HttpResponse<String> response) {
        return Json.MAPPER.readTree(response.body());
    }

    void start() {
        context = platform.start(RunApiApplication.SERVICE);
    }

    /** A further instance on the same broker and database. The caller closes it. */
    ConfigurableApplicationContext startOnNode(String node) {
        return startOnNode(node, platform.platform().configuration());
    }

    ConfigurableApplicationContext startOnNode(String node, Configuration configuration) {
        Platform first = platform.platform();
        return RunApiApplication.SERVICE.start(new Platform(
                configuration,
                first.home(),
                node,
                first.environment(),
                first.server(),
                first.serviceToken(),
                first.kafka(),
                first.database(),
                first.embeddedPorts(),
                first.blobFolder(),
                first.sockets(),
                first.limits(),
                first.clock()));
    }

    ServerState server() {
        return context.getBean(ServerState.class);
    }

    /** Sends the heartbeats of all the other services from now on. */
    void keepOthersAlive() {
        var _ = pulse.scheduleWithFixedDelay(
                () -> OTHERS.forEach(service -> beat(service, "one", Instant.now())), 0, 1, TimeUnit.SECONDS);
        soon().until(server()::isHealthy);
    }

    void beat(String service, String node, Instant time) {
        var backends = List.of(
                new BackendState("bubblewrap", true, "0.8", List.of()),
                new BackendState("docker", false, "No engine answers.", List.of()));
        platform.publish(
                Topics.HEARTBEATS,
                service + "/" + node,
                Heartbeat.newBuilder()
                        .setService(service)
                        .setNode(node)
                        .setTime(time)
                        .setUrl(auditUrl)
                        .setReload(
                                platform.platform().configuration().reloader().latest())
                        .setManager(ManagerState.newBuilder()
                                .setSlots(slots)
                                .setBackends(backends)
                                .build())
                        .setGateway(GatewayState.newBuilder()
                                .setBudgets(budgets)
                                .setProviders(List.of(new ProviderState("anthropic", "anthropic")))
                                .build())
                        .build());
    }

    HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(server().url().resolve("/api/v1" + path))
                .header("Authorization", "Bearer " + platform.platform().home().adminToken());
    }

    HttpResponse<String> send(HttpRequest.Builder request) {
        return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }

    HttpResponse<String> get(String path) {
        return send(request(path));
    }

    /** With the content type that curl gives a body by default. */
    HttpResponse<String> post(String path, String body) {
        return send(request(path)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    void submit(String id, String keys) {
        HttpResponse<String> response = post("/runs", "{id: " + id + ", task: Count, " + keys + "}");
        assertThat(response.statusCode()).as(response.body()).isEqualTo(202);
    }

    JsonNode ended(String id) {
        return json(get("/runs/" + id + "?wait=30"));
    }

    AgentTask task(Attempt attempt, String desired) {
        return tasks.await(
                task -> Attempt.of(task).equals(attempt) && task.getDesired().equals(desired));
    }

    Event event(String runId, String type) {
        return events.await(
                event -> event.getRunId().equals(runId) && event.getType().equals(type));
    }

    /** Waits for the task, reports its sandbox, and waits for the grant. */
    Grant launch(Attempt attempt) {
        AgentTask task = task(attempt, "running");
        Event event = source.ofAttempt(attempt, EventTypes.AGENT_STARTED, "");
        event.setAgentStarted(AgentStarted.newBuilder()
                .setDriver(task.getAssignment().getDriver())
                .setEnvironment(task.getAssignment().getEnvironment())
                .setPrompt("p")
                .setPolicy(Policy.newBuilder(task.getPolicy())
                        .setNetworkMode("public")
                        .build())
                .setTokenSha256(Tokens.sha256(attempt.key()))
                .setBackend("bubblewrap")
                .setSandboxId("box")
                .build());
        platform.publish(event);
        return grants.await(grant -> Attempt.of(grant).equals(attempt));
    }

    void answer(Attempt attempt, String answer) {
        platform.publish(source.finished(
                attempt,
                AgentFinished.newBuilder()
                        .setStatus("succeeded")
                        .setAnswer(answer)
                        .build()));
    }

    SynthesisRequested synthesisRequest(String runId, int round) {
        return events.await(event -> event.getRunId().equals(runId)
                        && event.getSynthesisRequested() != null
                        && event.getSynthesisRequested().getRound() == round)
                .getSynthesisRequested();
    }

    /** Answers a round of synthesis with its first candidate's answer. */
    void decide(String runId, int round) {
        Candidate first = synthesisRequest(runId, round).getCandidates().getFirst();
        Result.Builder result = Result.newBuilder()
                .setStrategy("voting")
                .setFinalAnswer(first.getAnswer())
                .setConsensusLevel("strong")
                .setSummary("Agreed.")
                .setAgentCount(1)
                .setAnswered(1);
        synthesize(
                runId,
                SynthesisCompleted.newBuilder()
                        .setRound(round)
                        .setSucceeded(first.getAnswer() != null)
                        .setResultBuilder(result));
    }

    void synthesize(String runId, SynthesisCompleted.Builder answer) {
        Event event = source.ofRun(runId, EventTypes.SYNTHESIS_COMPLETED, Integer.toString(answer.getRound()));
        event.setSynthesisCompleted(answer.build());
        platform.publish(event);
    }

    @Override
    public void close() throws Exception {
        pulse.close();
        http.shutdownNow();
        platform.close();
    }
}
