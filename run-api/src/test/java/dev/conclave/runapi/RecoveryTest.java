package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ModelCall;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One server's life, in order: a cold start, a manager that dies, a restart, and the loss of its database. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("server")
class RecoveryTest {
    private static final AtomicLong SECONDS_AHEAD = new AtomicLong();
    private static final Clock CLOCK =
            ((InstantSource) () -> Instant.now().plusSeconds(SECONDS_AHEAD.get())).withZone(ZoneOffset.UTC);

    private static Stage stage;

    @BeforeAll
    static void start() throws Exception {
        stage = new Stage("", CLOCK);
        // As a process would leave them that was killed just before this one started.
        Instant processStart =
                Instant.ofEpochMilli(ManagementFactory.getRuntimeMXBean().getStartTime());
        Stage.OTHERS.forEach(service -> stage.beat(service, "killed", processStart.minusMillis(1)));
        SECONDS_AHEAD.set(Duration.between(Instant.now(), processStart).toSeconds());
        stage.start();
    }

    @AfterAll
    static void stop() throws Exception {
        stage.close();
    }

    @Test
    @Order(1)
    void shouldNotBelieveTheHeartbeatsOfAKilledProcess() {
        HttpResponse<String> health = stage.get("/health");

        assertThat(health.statusCode()).isEqualTo(503);
        assertThat(health.body()).contains(Stage.OTHERS);
        assertThat(stage.post("/runs", "{task: t, agents: [{}]}").statusCode()).isEqualTo(503);
        assertThat(stage.get("/audit/events").statusCode()).isEqualTo(503);
        soon().until(() -> stage.server().idleFor().isPositive());
    }

    @Test
    @Order(2)
    void shouldRunTheAgentOfASilentManagerElsewhere() {
        stage.submit("lost", "agents: [{name: a, model: m}]");
        stage.beat("sandbox-manager", "doomed", Instant.now());
        Grant first = stage.launch(new Attempt("lost", "a", 1));
        assertThat(stage.server().idleFor()).isZero();

        soon().pollInterval(Duration.ofMillis(50)).until(() -> {
            SECONDS_AHEAD.incrementAndGet();
            stage.context.getBean(HeartbeatSender.class).beatNow();
            return !stage.grants.latest().containsKey(first.getTokenSha256());
        });
        stage.slots = 1;
        stage.keepOthersAlive();

        assertThat(stage.event("lost", EventTypes.AGENT_FINISHED)
                        .getAgentFinished()
                        .getFailure()
                        .getKind())
                .isEqualTo("lost");
        assertThat(stage.task(new Attempt("lost", "a", 2), "running").getManager())
                .isEqualTo("one");
    }

    @Test
    @Order(3)
    void shouldKeepRunsSlotsAndAFreezeOverARestart() {
        var attempt = new Attempt("lost", "a", 2);
        stage.launch(attempt);
        stage.submit("next", "agents: [{name: a}]");
        stage.post("/admin/freeze", "");

        stage.context.close();
        stage.answer(attempt, "42");
        stage.start();
        stage.decide("lost", 1);

        assertThat(stage.ended("lost").at("/result/final_answer").asString()).isEqualTo("42");
        assertThat(json(stage.get("/runs/next?wait=1")).at("/agents/0/attempt").asInt(-1))
                .isZero();
        assertThat(json(stage.get("/status")).path("frozen")).hasSize(1);
        stage.post("/admin/unfreeze", "");
        stage.task(new Attempt("next", "a", 1), "running");
    }

    @Test
    @Order(4)
    void shouldRefuseWhileTheDatabaseIsAwayAndCatchUpAfterwards() throws SQLException {
        var attempt = new Attempt("next", "a", 1);
        stage.launch(attempt);

        admitConnections(false);
        stage.answer(attempt, "kept");
        HttpResponse<String> refused = stage.post("/runs", "{task: t, agents: [{}]}");
        admitConnections(true);
        stage.decide("next", 1);

        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.body()).contains("database");
        assertThat(stage.ended("next").at("/result/final_answer").asString()).isEqualTo("kept");
    }

    @Test
    @Order(5)
    void shouldEndARunWhoseGatewayNeverSettlesACall() {
        var attempt = new Attempt("open", "a", 1);
        stage.submit("open", "agents: [{name: a, model: m}]");
        stage.launch(attempt);
        Event call = stage.source.ofAttempt(attempt, EventTypes.MODEL_REQUESTED, "1");
        call.setModel(ModelCall.newBuilder()
                .setRequestId("1")
                .setName("m")
                .setRoute("/v1/messages")
                .setDecision("allowed")
                .build());
        stage.platform.publish(call);
        stage.answer(attempt, "42");
        stage.decide("open", 1);

        soon().until(() -> {
            SECONDS_AHEAD.addAndGet(20);
            return json(stage.get("/runs/open")).has("finished_at");
        });

        assertThat(stage.results.await(result -> result.getId().equals("open")))
                .extracting("status", "costComplete")
                .containsExactly("succeeded", false);
    }

    private static void admitConnections(boolean admit) throws SQLException {
        DatabaseSettings own = stage.platform.platform().database().get();
        String name =
                URI.create(own.url().substring("jdbc:".length())).getPath().substring(1);
        try (Connection connection = DriverManager.getConnection(
                        own.url().replace("/" + name, "/postgres"), own.user(), own.password());
                Statement statement = connection.createStatement()) {
            statement.execute("alter database " + name + " allow_connections " + admit);
            if (!admit) {
                statement.execute(
                        "select pg_terminate_backend(pid, 1000) from pg_stat_activity where datname = '" + name + "'");
            }
        }
    }
}
