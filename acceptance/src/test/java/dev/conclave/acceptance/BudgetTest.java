package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Real agents that would never stop, under a budget. */
@ExtendWith(SharedServer.Resolver.class)
class BudgetTest {
    @ParameterizedTest
    @ValueSource(strings = {"{name: spender, driver: claude-code, replicas: 2}", "{name: spender, driver: codex}", """
        {name: spender, driver: command, command: [sh, -c, 'while :; do curl -so /dev/null $CONCLAVE_GATEWAY/v1/messages -H content-type:application/json \
        -d "{\\"model\\": \\"claude-x\\", \\"max_tokens\\": 9000, \\"messages\\": []}"; done']}"""})
    void shouldStopASpenderWithinTheBudgetAndUseTheAnswersThatExist(String spender, SharedServer server) {
        server.provider.script(BudgetTest::anotherToolCall);

        JsonNode run = server.api.run("""
            task: Keep going
            profile: bubblewrap
            max_cost_usd: 0.25
            agents:
              - {name: thrifty, driver: command, command: [echo, enough]}
              - %s
            """.formatted(spender));

        assertThat(run.at("/agents/1/failure/kind").asString()).as("%s", run).isEqualTo("budget");
        assertThat(run.at("/result/final_answer").asString()).isEqualTo("enough");
        assertThat(run.path("cost_usd").decimalValue()).isBetween(new BigDecimal("0.20"), new BigDecimal("0.25"));
        assertThat(run.path("cost_complete").asBoolean()).isTrue();
    }

    @Test
    void shouldKeepThePatchOfAnAgentThatRanOutOfMoney(SharedServer server) {
        server.provider.script(BudgetTest::anotherToolCall);
        String spend = """
                echo hi > note
                while :; do
                  curl -so /dev/null $CONCLAVE_GATEWAY/v1/messages -d '{"model": "claude-x", "max_tokens": 9000}'
                done""";

        JsonNode run = server.api.run(SharedServer.script("bubblewrap", spend)
                + "max_cost_usd: 0.1\nfiles: {readme: text}\nsynthesis: {check: [test, -f, note]}");

        assertThat(run.at("/agents/0/failure/kind").asString()).isEqualTo("budget");
        assertThat(Api.texts(run.at("/agents/0/files_changed"), "")).containsExactly("note");
    }

    /** Uses $0.05 of output, or as much of that as the request's limit allows. */
    private static Reply anotherToolCall(ModelRequest request) {
        boolean anthropic = request.path().endsWith("/messages");
        long limit = request.body()
                .path(anthropic ? "max_tokens" : "max_output_tokens")
                .asLong(Long.MAX_VALUE);
        return (anthropic
                        ? Reply.toolCall("Bash", "{\"command\": \"true\"}")
                        : Reply.toolCall("exec", "text('again');"))
                .using(10, Math.min(5000, limit), 0);
    }
}
