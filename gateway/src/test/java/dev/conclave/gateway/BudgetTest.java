package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.grant;
import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.budget.BudgetClaim;
import dev.conclave.gateway.budget.BudgetMonitor;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.budget.NamedBudgetStore;
import dev.conclave.gateway.budget.SpendLimits;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ModelCall;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.BufferedReader;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
class BudgetTest {
    /** An output token costs $0.00001, so this call could cost $0.60. */
    private static final String CALL = "{'model':'claude-test','max_tokens':60000,'stream':true}";

    private static ScriptedProvider provider;
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        provider = ScriptedProvider.start(_ -> Reply.text("ok"));
        gateway = new TestGateway("""
                providers:
                  anthropic: {base_url: "URL"}
                  local: {api: openai, base_url: "URL"}
                models:
                  "*-test": {usd_per_mtok: {input: 1, output: 10}, multipliers: {fast: 2}}
                  free: {usd_per_mtok: {input: 0, output: 0}}
                gateway: {lease_seconds: 2}
                """.replace("URL", provider.url()));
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
    void shouldLetEightAgentsOnTwoGatewaysNearlySpendADollarAndNeverMore() throws Exception {
        List<SocketFolder> nodes = List.of(gateway.platform.platform().sockets(), gateway.addNode());
        var agents = new ArrayList<Agent>();
        for (int i = 0; i < 8; i++) {
            agents.add(gateway.agent(limitedTo("1.00").setRunId("panel"), nodes.get(i % 2)));
        }

        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var lastStatuses = threads.invokeAll(agents.stream()
                    .<Callable<Integer>>map(agent -> () -> callUntilRefused(agent))
                    .toList());
            assertThat(lastStatuses).extracting(Future::resultNow).containsOnly(402);
        }

        BigDecimal spent = agents.stream()
                .flatMap(agent -> agent.events(EventTypes.MODEL_COMPLETED).stream())
                .map(event -> new BigDecimal(event.getModel().getCostUsd()))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        assertThat(spent).isBetween(new BigDecimal("0.99"), BigDecimal.ONE);
    }

    @Test
    void shouldAnswerEachApiAsItsCliNeedsToStop() throws Exception {
        Agent agent = gateway.agent(limitedTo("0.0001"));

        var anthropic = agent.post("/v1/messages", CALL);
        var openAi = agent.post("/v1/responses", "{'model':'gpt-6-test'}");

        assertThat(anthropic.statusCode()).isEqualTo(402);
        assertThat(anthropic.headers().firstValue("x-should-retry")).hasValue("false");
        assertThat(anthropic.body()).contains("Run budget exhausted");
        assertThat(openAi.statusCode()).isEqualTo(429);
        assertThat(openAi.body()).contains("Run budget exhausted", "\"code\":\"insufficient_quota\"");
        assertThat(agent.events(EventTypes.MODEL_REQUESTED))
                .extracting(event ->
                        event.getModel().getDecision() + " " + event.getModel().getDenial())
                .containsExactly("denied budget", "denied budget");
        assertThat(provider.requests()).isEmpty();
    }

    @Test
    void shouldKeepAShareForAGrantWithAHigherLimit() throws Exception {
        Agent panel = gateway.agent(limitedTo("0.10"));
        Agent chairman = gateway.agent(limitedTo("0.20").setRunId(panel.runId()));

        assertThat(callUntilRefused(panel)).isEqualTo(402);

        assertThat(chairman.post("/v1/messages", CALL).statusCode()).isEqualTo(200);
        assertThat(provider.requests().getLast().body().path("max_tokens").asLong())
                .isBetween(9_900L, 10_300L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /v1/messages         | 'model':'claude-test','max_tokens':300                  | /max_tokens            | 300
            /v1/messages         | 'model':'claude-test','max_tokens':9000                 | /max_tokens            | 4998
            /v1/messages         | 'model':'claude-test','max_tokens':9000,'speed':'fast'  | /max_tokens            | 2497
            /v1/messages         | 'model':'claude-test','thinking':{'budget_tokens':8000} | /thinking/budget_tokens | 2498
            /v1/chat/completions | 'model':'gpt-6-test'                                    | /max_completion_tokens | 4999
            /v1/chat/completions | 'model':'llama-test','n':2                              | /max_tokens            | 2499
            /v1/chat/completions | 'model':'gpt-6-test','max_tokens':0                     | /max_tokens            | 4998
            /v1/chat/completions | 'model':'free'                                          | /max_tokens            | -1
            /v1/responses        | 'model':'gpt-6-test'                                    | /max_output_tokens     | 4999
            """)
    void shouldLowerTheOutputLimitToWhatFiveCentsCanPay(String route, String fields, String pointer, long limit)
            throws Exception {
        gateway.agent(limitedTo("0.05")).post(route, "{" + fields + "}");

        assertThat(provider.requests().getFirst().body().at(pointer).asLong(-1)).isEqualTo(limit);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            /v1/messages  | 'model':'claude-new'                              | 402 | no_price | .usd_per_mtok
            /v1/responses | 'model':'gpt-6-test','service_tier':'priority'    | 400 | no_price | .multipliers for priority
            /v1/responses | 'model':'gpt-6-test','previous_response_id':'r1'  | 400 | policy   | previous_response_id
            """)
    void shouldRefuseACallWhoseCostCannotBeKnown(String route, String fields, int status, String denial, String hint)
            throws Exception {
        Agent agent = gateway.agent(limitedTo("5"));

        var response = agent.post(route, "{" + fields + "}");

        assertThat(response.statusCode()).isEqualTo(status);
        assertThat(response.body()).contains(hint);
        assertThat(agent.await(EventTypes.MODEL_REQUESTED).getModel().getDenial())
                .isEqualTo(denial);
    }

    @Test
    void shouldRenewTheLeaseOfALongCallAndGiveItAnOutcomeWhenTheGatewayStops() throws Exception {
        provider.script(_ -> Reply.text("never").using(100, 1, 0).heldBy(Origin.until(new CountDownLatch(1))));
        Agent agent = gateway.agent(policy("private"));
        assertThat(agent.stream("/v1/messages", CALL).readLine()).contains("message_start");
        Instant firstExpiry = expiryOf(agent.runId()).orElseThrow();

        await().until(() -> expiryOf(agent.runId()).orElseThrow().isAfter(firstExpiry.plusSeconds(2)));
        gateway.restart();

        assertThat(agent.events(EventTypes.MODEL_COMPLETED))
                .singleElement()
                .returns("the gateway stopped", event -> event.getModel().getReason());
        assertThat(expiryOf(agent.runId())).isEmpty();
    }

    @Test
    void shouldWaitForTheReservationOfADeadGatewayAndChargeItInFull() throws Exception {
        Agent agent = gateway.agent(limitedTo("0.70"));
        var attempt = new Attempt(agent.runId(), "lost", 1);
        var worstCase = new WorstCaseCost(new BigDecimal("0.05"), new BigDecimal("0.00001"), 60_000, 256);
        try (var dead = new BudgetService(
                gateway.bean(Database.class),
                gateway.bean(Outbox.class),
                gateway.bean(AuditTrail.class),
                gateway.bean(NamedBudgetStore.class),
                gateway.bean(BudgetMonitor.class),
                "dead",
                Duration.ofSeconds(1),
                Clock.systemUTC())) {
            dead.reserve(
                    new BudgetClaim(
                            "r1", attempt, "claude-test", "anthropic", "/v1/messages", 50_000, 60_000, worstCase),
                    SpendLimits.NONE,
                    new ConnectionScope());
        }

        assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(200);

        assertThat(provider.requests().getFirst().body().path("max_tokens").asLong())
                .isBetween(4_900L, 5_000L);
        assertThat(gateway.events.await(event -> "lost".equals(event.getAgent())))
                .returns(EventTypes.MODEL_COMPLETED, Event::getType)
                .extracting(Event::getModel)
                .returns("r1", ModelCall::getRequestId)
                .returns("0.65", ModelCall::getCostUsd)
                .returns(true, ModelCall::getEstimated);
    }

    @Test
    void shouldPassNoCallAndLoseNoCostWhileItsTablesCannotBeUsed() throws Exception {
        var release = new CountDownLatch(1);
        provider.script(_ -> Reply.text("ok").using(0, 5000, 0).heldBy(Origin.until(release)));
        Agent agent = gateway.agent(limitedTo("1"));
        BufferedReader stream = agent.stream("/v1/messages", CALL);
        var jdbc = gateway.bean(Database.class).jdbc();

        jdbc.sql("alter table run_spend rename to away").update();
        try {
            release.countDown();
            assertThat(stream.readAllAsString()).contains("message_stop");
            assertThat(agent.post("/v1/messages", CALL).statusCode()).isEqualTo(503);
        } finally {
            jdbc.sql("alter table away rename to run_spend").update();
        }

        await().until(() -> expiryOf(agent.runId()).isEmpty());
        assertThat(provider.requests()).hasSize(1);
        assertThat(jdbc.sql("select spent_usd from run_spend where run_id = ?")
                        .param(agent.runId())
                        .query(BigDecimal.class)
                        .single())
                .isEqualByComparingTo("0.05");
    }

    private static Optional<Instant> expiryOf(String run) {
        return gateway.bean(Database.class)
                .jdbc()
                .sql("select expires_at from reservation where run_id = ?")
                .param(run)
                .query((row, _) -> row.getTimestamp(1).toInstant())
                .optional();
    }

    private static int callUntilRefused(Agent agent) throws Exception {
        int status = 200;
        for (int calls = 0; status == 200 && calls < 100; calls++) {
            status = agent.post("/v1/messages", CALL).statusCode();
        }
        return status;
    }

    private static Grant.Builder limitedTo(String usd) {
        return grant(policy("private")).setSpendLimitUsd(usd);
    }
}
