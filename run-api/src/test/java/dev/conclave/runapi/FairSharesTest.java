package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.Topics;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Several teams on one server. The test sends the manager's heartbeats itself, to change its slots and its backend. */
@Tag("server")
class FairSharesTest {
    private static final String ONE = "agents: [{name: a}]";

    private static final ScheduledExecutorService PULSE = Executors.newSingleThreadScheduledExecutor();
    private static Stage stage;
    private static volatile int slots;
    private static volatile boolean ready = true;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("""
                profiles:
                  default: {}
                  shop: {limits: {max_concurrent: 1, max_queued_runs: 3}}
                """, Clock.systemUTC());
        stage.start();
        var _ = PULSE.scheduleWithFixedDelay(FairSharesTest::beat, 0, 200, TimeUnit.MILLISECONDS);
        soon().until(stage.server()::isHealthy);
    }

    @AfterAll
    static void stop() throws Exception {
        PULSE.close();
        stage.close();
    }

    @BeforeEach
    void clearTheSlots() {
        ready = true;
        offer(0);
        json(stage.get("/runs?status=queued,running")).path("runs").forEach(run -> {
            String id = run.path("id").asString();
            stage.post("/runs/" + id + "/cancel", "");
            stage.answer(new Attempt(id, "a", 1), "done");
            stage.ended(id);
        });
    }

    @Test
    void shouldGiveTheOnlySlotToTheOtherOwnerNext() {
        String bob = token("bob", "default");
        offer(1);
        IntStream.range(0, 5).forEach(i -> stage.submit("flood-" + i, ONE));
        stage.launch(new Attempt("flood-0", "a", 1));
        assertThat(submitAs(bob, "{id: single, task: t, " + ONE + "}").statusCode())
                .isEqualTo(202);

        stage.answer(new Attempt("flood-0", "a", 1), "done");

        stage.task(new Attempt("single", "a", 1), "running");
        assertThat(stage.tasks.latest()).containsOnlyKeys("single/a/1");
    }

    @Test
    void shouldKeepAProfileToItsLimitsHoweverManySubmitAtOnce() {
        offer(10);
        stage.submit("first", "profile: shop, " + ONE);
        stage.launch(new Attempt("first", "a", 1));

        List<CompletableFuture<HttpResponse<String>>> sent = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> stage.post("/runs", "{id: q" + i + ", task: t, profile: shop, " + ONE + "}"),
                        Thread::startVirtualThread))
                .toList();
        List<HttpResponse<String>> replies =
                sent.stream().map(CompletableFuture::join).toList();
        stage.submit("elsewhere", ONE);
        stage.task(new Attempt("elsewhere", "a", 1), "running");

        assertThat(replies)
                .filteredOn(reply -> reply.statusCode() != 202)
                .hasSize(5)
                .allSatisfy(reply -> {
                    assertThat(reply.statusCode()).isEqualTo(429);
                    assertThat(reply.body()).contains("3 queued runs", "profiles.shop.limits.max_queued_runs");
                    assertThat(reply.headers().firstValue("Retry-After")).isPresent();
                });
        assertThat(stage.tasks.latest()).containsOnlyKeys("first/a/1", "elsewhere/a/1");
        stage.submit("first", "profile: shop, " + ONE);
    }

    @Test
    void shouldLetAgentsWaitOutAMissedProbeAndSaySoInHealth() {
        soon().until(stage.context.getBean(ClusterView.class)::heardAll);
        stage.submit("patient", ONE);

        ready = false;
        offer(1);
        stage.submit("local", "agents: [{name: a, environment: local}]");
        stage.task(new Attempt("local", "a", 1), "running");
        HttpResponse<String> health = stage.get("/health");
        ready = true;
        offer(2);

        stage.task(new Attempt("patient", "a", 1), "running");
        assertThat(health.statusCode()).isEqualTo(503);
        assertThat(health.body()).contains("No backend that a profile allows is ready");
        assertThat(stage.get("/health").statusCode()).isEqualTo(200);
    }

    @Test
    void shouldGiveATokenItsOnlyProfileButNotGuessAmongSeveral() {
        String file = "{task: t, " + ONE + "}";

        assertThat(json(submitAs(token("one", "shop"), file)).path("profile").asString())
                .isEqualTo("shop");
        assertThat(json(submitAs(token("two", "shop, default"), file))
                        .path("profile")
                        .asString())
                .isEqualTo("default");
    }

    @ParameterizedTest
    @CsvSource({"managers/one/drain,managers/one/undrain,is drained", "freeze,unfreeze,is frozen"})
    void shouldNotBeHealthyWhileASwitchKeepsEveryRunFromStarting(String on, String off, String problem) {
        offer(1);

        stage.post("/admin/" + on, "");
        JsonNode status = json(stage.get("/status"));
        stage.post("/admin/" + off, "");

        assertThat(status.path("healthy").asBoolean()).isFalse();
        assertThat(status.at("/problems/0").asString()).contains(problem);
        assertThat(json(stage.get("/status")).path("healthy").asBoolean()).isTrue();
    }

    private static String token(String name, String profile) {
        return json(stage.post("/tokens", "{name: " + name + ", role: runner, profiles: [" + profile + "]}"))
                .path("token")
                .asString();
    }

    private static HttpResponse<String> submitAs(String token, String runFile) {
        return stage.send(stage.request("/runs")
                .setHeader("Authorization", "Bearer " + token)
                .POST(HttpRequest.BodyPublishers.ofString(runFile)));
    }

    private static void offer(int count) {
        slots = count;
        soon().until(() ->
                stage.context.getBean(ClusterView.class).managers().get("one").getSlots() == count);
    }

    private static void beat() {
        Stage.OTHERS.stream()
                .filter(service -> !service.equals("sandbox-manager"))
                .forEach(service -> stage.beat(service, "one", Instant.now()));
        stage.platform.publish(
                Topics.HEARTBEATS,
                "sandbox-manager/one",
                Heartbeat.newBuilder()
                        .setService("sandbox-manager")
                        .setNode("one")
                        .setTime(Instant.now())
                        .setManager(ManagerState.newBuilder()
                                .setSlots(slots)
                                .setBackends(List.of(BackendState.newBuilder()
                                        .setAlias("bubblewrap")
                                        .setReady(ready)
                                        .setDetail("probed")
                                        .build()))
                                .build())
                        .build());
    }
}
