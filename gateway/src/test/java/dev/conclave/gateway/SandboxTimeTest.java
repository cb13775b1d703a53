package dev.conclave.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.database.Database;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.SandboxCharge;
import dev.conclave.schemas.SandboxMeter;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Two gateways charge the same meters, at a cent a second. */
@Tag("server")
class SandboxTimeTest {
    private static final String CALL = "{'model':'claude-test','max_tokens':1000}";

    private static ScriptedProvider provider;
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("ok").using(0, 1000, 0));
        gateway = new TestGateway("""
                providers: {anthropic: {base_url: "%s"}}
                models: {claude-test: {usd_per_mtok: {input: 0, output: 10}}}
                """.formatted(provider.url()));
        gateway.addNode();
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        provider.close();
    }

    @Test
    void shouldChargeEachSecondOnceAcrossGatewaysAndRestarts() {
        SandboxMeter.Builder meter = runningFor("once", 30);
        publish(meter);
        awaitCharge("once", _ -> true);

        gateway.restart();
        publish(meter.setRevision(2).setRunningSince(null).setUsedMs(123_456).setEnded(true));
        awaitCharge("once", SandboxCharge::getLast);
        gateway.restart();
        publish(runningFor("later", 30));
        awaitCharge("later", _ -> true);

        List<SandboxCharge> charges = gateway.events.all().stream()
                .filter(event -> event.getRunId().equals("once"))
                .map(Event::getSandbox)
                .distinct()
                .toList();
        assertThat(charges).filteredOn(SandboxCharge::getLast).hasSize(1);
        assertThat(charges.stream()
                        .map(charge -> new BigDecimal(charge.getCostUsd()))
                        .reduce(BigDecimal.ZERO, BigDecimal::add))
                .isEqualByComparingTo("1.23456");
        assertThat(gateway.bean(Database.class)
                        .jdbc()
                        .sql("select spent_usd from run_spend where run_id = 'once'")
                        .query(BigDecimal.class)
                        .single())
                .isEqualByComparingTo("1.23456");
    }

    @Test
    void shouldShareOneBudgetWithModelCalls() throws Exception {
        Agent agent =
                gateway.agent(TestGateway.grant(TestGateway.policy("private")).setSpendLimitUsd("1"));
        assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(200);

        publish(runningFor(agent.runId(), 100).setSpendLimitUsd("1"));

        awaitCharge(agent.runId(), SandboxCharge::getBudgetSpent);
        assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(402);
    }

    private static SandboxMeter.Builder runningFor(String run, int seconds) {
        return SandboxMeter.newBuilder()
                .setRunId(run)
                .setAgent("a")
                .setAttempt(1)
                .setRevision(1)
                .setBackend("e2b")
                .setUsdPerMinute("0.6")
                .setUsedMs(0)
                .setRunningSince(Instant.now().minusSeconds(seconds))
                .setMaxMs(600_000);
    }

    private static void publish(SandboxMeter.Builder meter) {
        gateway.platform.publish(
                Topics.CONTROL,
                "meter/" + meter.getRunId() + "/a/1",
                ControlState.newBuilder().setMeter(meter.build()).build());
    }

    private static void awaitCharge(String run, Predicate<SandboxCharge> wanted) {
        gateway.events.await(
                event -> event.getRunId().equals(run) && event.getSandbox() != null && wanted.test(event.getSandbox()));
    }

    @Test
    void shouldLeaveTheMetersToTheHolderOfTheLeaseUntilItLapses() {
        JdbcClient jdbc = gateway.bean(Database.class).jdbc();
        jdbc.sql("update biller_lease set holder = 'elsewhere', held_until = now() + interval '1 hour'")
                .update();
        publish(runningFor("leased", 30));

        try {
            await().during(Duration.ofMillis(1500))
                    .until(() -> jdbc.sql("select from sandbox_time where run_id = 'leased'")
                            .query()
                            .listOfRows()
                            .isEmpty());
        } finally {
            jdbc.sql("update biller_lease set held_until = now()").update();
        }

        awaitCharge("leased", _ -> true);
    }
}
