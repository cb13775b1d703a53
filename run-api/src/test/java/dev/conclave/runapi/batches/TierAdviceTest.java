package dev.conclave.runapi.batches;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.runapi.Plans;
import dev.conclave.scheduler.plan.RunPlan;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TierAdviceTest {
    private static final String TEMPLATE =
            "agents: [{name: cheap, model: claude-small, replicas: 2, tier: 4}, {name: strong, model: claude-large}]";

    @Test
    void shouldPutTheCheapAgentFirstWhereACheckCatchesItsMistakes() {
        JsonNode advice =
                adviceOn(record("strong", true, 10, "++++", "0000"), record("cheap-2", true, 1, "+++-", "0000"));

        assertThat(advice.path("tiers")).hasToString("[[\"cheap-2\"],[\"strong\"]]");
        assertThat(advice.path("cost_usd_per_task").asDouble()).isEqualTo(3.5);
        RunPlan pasted = Plans.resolve("task: t\n" + advice.path("yaml").asString());
        assertThat(pasted.panel().tiers()).isEqualTo(Map.of("cheap-2", 1, "strong", 2));
        assertThat(pasted.agent("cheap-2").settings().model()).isEqualTo("claude-small");
    }

    @Test
    void shouldTrustAVotesFirstTierOnlyWhereItsAgentsAreNotWrongTogether() {
        AgentRecord strong = record("strong", false, 10, "++++", "0000");
        AgentRecord one = record("cheap-1", false, 1, "+++-", "0001");

        assertThat(adviceOn(strong, one, record("cheap-2", false, 1, "+++-", "0002"))
                        .path("tiers"))
                .hasToString("[[\"cheap-1\",\"cheap-2\"],[\"strong\"]]");
        assertThat(adviceOn(strong, one, record("cheap-2", false, 1, "+++-", "0001"))
                        .path("tiers"))
                .hasToString("[[\"strong\"]]");
    }

    private static JsonNode adviceOn(AgentRecord... records) {
        return Json.MAPPER.readTree(
                TierAdvice.of(TEMPLATE, List.of(records)).orElseThrow().toString());
    }

    private static AgentRecord record(String agent, boolean checked, double cost, String passes, String sides) {
        return new AgentRecord(
                agent,
                checked,
                passes.chars().mapToObj(mark -> mark == '+').toList(),
                Collections.nCopies(passes.length(), cost),
                sides.chars().mapToObj(side -> side - '0').toList());
    }
}
