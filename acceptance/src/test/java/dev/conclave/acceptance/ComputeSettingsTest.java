package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What the settings do to real sandboxes. */
@ExtendWith(SharedServer.Resolver.class)
class ComputeSettingsTest {
    private static final String BACKENDS = "/settings/compute-backends/";

    private final SharedServer server;
    private final Api api;
    private JsonNode before;

    ComputeSettingsTest(SharedServer server) {
        this.server = server;
        this.api = server.api;
    }

    @BeforeEach
    void remember() {
        before = api.get("/settings/compute-backends").path("backends");
    }

    @AfterEach
    void restore() {
        before.forEach(backend -> set(backend.path("alias").asString(), backend.toString()));
    }

    @Test
    void shouldChargeASandboxForItsTimeAndStopItWhenTheBudgetIsSpent() {
        set("bubblewrap", "{cost_per_minute: 60}");

        JsonNode run = api.run(SharedServer.script("bubblewrap", "sleep 600") + "max_cost_usd: 2.5");

        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("budget");
        assertThat(run.path("cost_complete").asBoolean()).isTrue();
        BigDecimal seconds = BigDecimal.valueOf(run.at("/agents/0/duration_ms").asLong(), 3);
        assertThat(run.path("cost_usd").decimalValue())
                .isEqualByComparingTo(seconds)
                .isGreaterThan(BigDecimal.ONE);
        JsonNode audited =
                api.get("/audit/costs?run_id=" + run.path("id").asString()).path("total");
        assertThat(audited.path("cost_usd").decimalValue()).isEqualByComparingTo(seconds);
        assertThat(audited.path("calls").asInt()).isZero();
    }

    @Test
    void shouldRunAutoOnTheDefaultBackendWithinItsLimits() {
        set("bubblewrap", "{is_default: true, max_concurrent: 1, default_timeout_seconds: 1}");
        String file = "{task: Wait, agents: [{driver: command, command: [sleep, '600']}]}";

        List<JsonNode> runs = List.of(api.submit(file), api.submit(file)).stream()
                .map(api::await)
                .toList();

        assertThat(Api.texts(runs, "/agents/0/backend")).containsOnly("bubblewrap");
        assertThat(Api.texts(runs, "/agents/0/failure/kind")).containsOnly("timeout");
        assertThat(runs.stream()
                        .flatMap(run ->
                                api.events(run.path("id").asString(), "type=agent.started,agent.finished").stream())
                        .sorted(Comparator.comparing(
                                event -> Instant.parse(event.path("time").asString())))
                        .map(event -> event.path("type").asString()))
                .containsExactly("agent.started", "agent.finished", "agent.started", "agent.finished");
    }

    @Test
    void shouldDrainAManagerFromTheCommandLine() {
        String node = api.get("/status").at("/managers/0/node").asString();
        String held = api.submit(SharedServer.script("bubblewrap", "sleep 2; echo done"));
        api.awaitEvent(held, "type=agent.started");
        String waiting;
        try {
            assertThat(server.user.conclave("drain", node, "--wait").succeeded().out())
                    .contains("It is empty.");
            assertThat(api.get("/runs/" + held).at("/agents/0/answer").asString())
                    .isEqualTo("done");
            waiting = api.submit(SharedServer.script("bubblewrap", "echo later"));
            assertThat(server.user.conclave("status").out()).contains("Manager " + node + " is drained, by admin");
            assertThat(api.get("/runs/" + waiting).at("/agents/0/attempt").asInt())
                    .isZero();
        } finally {
            server.user.conclave("undrain", node).succeeded();
        }
        assertThat(api.await(waiting).at("/result/final_answer").asString()).isEqualTo("later");
    }

    private void set(String alias, String body) {
        HttpResponse<String> response = api.send("PUT", BACKENDS + alias, body);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }
}
