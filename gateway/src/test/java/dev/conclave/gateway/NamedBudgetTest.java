package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.grant;
import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.budget.BudgetMonitor;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.schemas.BudgetState;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.SandboxMeter;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class NamedBudgetTest {
    /** An output token costs $0.00001, so this call could cost $0.60. It uses at most $0.05. */
    private static final String CALL = "{'model':'claude-test','max_tokens':60000,'stream':true}";

    private static final String CONFIGURATION = """
            providers: {anthropic: {base_url: "URL"}}
            models: {"*-test": {usd_per_mtok: {input: 1, output: 10}}}
            profiles: {default: {}, shop: {}, hosted: {}}
            budgets:
              shop: {max_cost_usd: 1, period: month, profiles: [shop]}
              hosted: {max_cost_usd: 0.5, period: month, profiles: [hosted]}
              ci: {max_cost_usd: 0.12, period: month, owners: [ci]}
              roomy: {max_cost_usd: 5, period: week, owners: [roomy]}
            """;

    private static ScriptedProvider provider;
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("ok"));
        gateway = new TestGateway(CONFIGURATION.replace("URL", provider.url()));
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        provider.close();
    }

    @BeforeEach
    void script() {
        provider.script(request -> Reply.text("ok")
                .using(10, Math.min(4999, request.body().path("max_tokens").asLong(1)), 0));
    }

    @Test
    void shouldLetEightRunsOnTwoGatewaysNearlySpendADollarAndNeverMoreEvenAfterARestart() throws Exception {
        List<SocketFolder> nodes = List.of(gateway.platform.platform().sockets(), gateway.addNode());
        var agents = new ArrayList<Agent>();
        for (int i = 0; i < 8; i++) {
            agents.add(gateway.agent(of("shop", "owner-" + i), nodes.get(i % 2)));
        }

        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var refusals = threads.invokeAll(agents.stream()
                    .<Callable<HttpResponse<String>>>map(agent -> () -> callUntilRefused(agent))
                    .toList());
            assertThat(refusals).extracting(Future::resultNow).allSatisfy(refusal -> {
                assertThat(refusal.statusCode()).isEqualTo(402);
                assertThat(refusal.body()).contains("the budget 'shop' ($1 a month)");
            });
        }
        gateway.restart();

        BigDecimal spent = agents.stream()
                .flatMap(agent -> agent.events(EventTypes.MODEL_COMPLETED).stream())
                .map(event -> new BigDecimal(event.getModel().getCostUsd()))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        assertThat(spent).isBetween(new BigDecimal("0.99"), BigDecimal.ONE);
        assertThat(new BigDecimal(stateOf("shop").getSpentUsd())).isEqualByComparingTo(spent);
        assertThat(stateOf("shop").getExhausted()).isTrue();
        assertThat(gateway.agent(of("shop", "late")).post("/v1/messages", CALL).statusCode())
                .isEqualTo(402);
        assertThat(gateway.agent(of("default", "late"))
                        .post("/v1/messages", CALL)
                        .statusCode())
                .isEqualTo(200);
        await().untilAsserted(() -> assertThat(gateway.events.all().stream()
                        .filter(event -> event.getControl() != null
                                && "shop".equals(event.getControl().getSubject()))
                        .collect(Collectors.toMap(
                                Event::getId, event -> event.getControl().getAction(), (same, _) -> same))
                        .values())
                .containsExactlyInAnyOrder("budget.warning", "budget.spent"));
    }

    @Test
    void shouldFollowAnOwnerWhoseTokenIsMadeAgainAndForgetEarlierPeriods() throws Exception {
        assertThat(callUntilRefused(gateway.agent(of("default", "ci"))).statusCode())
                .isEqualTo(402);
        Agent reissued = gateway.agent(of("default", "ci.2"));
        assertThat(reissued.post("/v1/messages", CALL).statusCode()).isEqualTo(402);

        gateway.bean(Database.class)
                .jdbc()
                .sql("update daily_spend set day = day - 31 where owner = 'ci'")
                .update();

        assertThat(reissued.post("/v1/messages", CALL).statusCode()).isEqualTo(200);
    }

    @Test
    void shouldBlameTheRunsOwnBudgetAndAnOversizedCallWithoutClosingTheTeams() throws Exception {
        HttpResponse<String> ofRun =
                gateway.agent(of("default", "roomy").setSpendLimitUsd("0.0001")).post("/v1/messages", CALL);
        HttpResponse<String> oversized = gateway.agent(of("default", "roomy"))
                .post(
                        "/v1/messages",
                        "{'model':'claude-test','max_tokens':300,'system':'" + "x".repeat(16_000_000) + "'}");
        HttpResponse<String> unpriced =
                gateway.agent(of("default", "roomy")).post("/v1/messages", "{'model':'unheard-of','max_tokens':300}");
        gateway.restart();

        assertThat(ofRun.body()).contains("Raise max_cost_usd");
        assertThat(oversized.body()).contains("the budget 'roomy'");
        assertThat(unpriced.body()).contains("has no price");
        assertThat(stateOf("roomy").getExhausted()).isFalse();
    }

    @Test
    void shouldChargeSandboxTimeAndStopTheSandboxOfASpentBudget() {
        SandboxMeter meter = SandboxMeter.newBuilder()
                .setRunId("metered")
                .setAgent("a")
                .setAttempt(1)
                .setRevision(1)
                .setBackend("e2b")
                .setUsdPerMinute("0.6")
                .setUsedMs(0)
                .setRunningSince(Instant.now().minusSeconds(50))
                .setMaxMs(50_000)
                .setProfile("hosted")
                .setOwner("admin")
                .build();

        gateway.platform.publish(
                Topics.CONTROL,
                "meter/metered/a/1",
                ControlState.newBuilder().setMeter(meter).build());

        gateway.events.await(
                event -> event.getSandbox() != null && event.getSandbox().getBudgetSpent());
        await().until(() -> stateOf("hosted").getExhausted());
        assertThat(stateOf("hosted").getSpentUsd()).isEqualTo("0.5");
    }

    private static BudgetState stateOf(String name) {
        return gateway.bean(BudgetMonitor.class).states().stream()
                .filter(state -> state.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static HttpResponse<String> callUntilRefused(Agent agent) throws Exception {
        HttpResponse<String> reply = agent.post("/v1/messages", CALL);
        for (int calls = 1; reply.statusCode() == 200 && calls < 100; calls++) {
            reply = agent.post("/v1/messages", CALL);
        }
        return reply;
    }

    private static Grant.Builder of(String profile, String owner) {
        return grant(policy("private").setProfile(profile)).setOwner(owner);
    }
}
