package dev.conclave.runapi.runfile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.runapi.Plans;
import dev.conclave.scheduler.plan.RunPlan;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PanelKeysTest {
    @Test
    void shouldWeighAnAgentByItsNameThenItsEntryThenItsModel() {
        RunPlan plan = Plans.resolve("""
                task: t
                agents: [{name: a, model: claude-x, replicas: 2}, {name: b, model: claude-x}, {name: c, model: gpt-y}]
                synthesis: {weights: {claude-x: 2, a: 3, a-2: 0.5}}""");

        assertThat(plan.panel().weights()).isEqualTo(Map.of("a-1", 3.0, "a-2", 0.5, "b", 2.0, "c", 1.0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {name: b, tier: 0}             | synthesis: {}                                   | from 1 to 10
            {name: b, tier: 2, after: [a]} | synthesis: {}                                   | another tier
            {name: b, tier: 2}             | synthesis: {strategy: chairman}                 | needs a vote or a check
            {name: b}                      | synthesis: {strategy: none, stop_early: true}   | needs a vote or a check
            {name: b}                      | synthesis: {weights: learned}                   | learnt
            {name: b}                      | synthesis: {weights: {bb: 2}}                   | no agent or model
            {name: b}                      | synthesis: {strategy: summary, weights: learnt} | has no effect
            {name: b}                      | notify: [other]                                 | profiles.default.notify
            {name: b}                      | synthesis: {open_pull_request: {labels: [Auto-Merge]}} | left to people
            """)
    void shouldNameTheFault(String agent, String keys, String fault) {
        assertThatThrownBy(() -> Plans.resolve("task: t\nagents: [{name: a}, " + agent + "]\n" + keys))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(fault);
    }
}
