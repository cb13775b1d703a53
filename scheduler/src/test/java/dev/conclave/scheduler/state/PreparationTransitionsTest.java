package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreparationTransitionsTest {
    private static final TestPlan PLAN = TestPlan.of("a").onRepository(null, List.of("make"), List.of("make", "test"));

    @Test
    void shouldStartNoAgentUntilTheWorkspaceIsPrepared() {
        var scenario = new RunScenario(PLAN);
        assertThat(scenario.ready()).containsExactly("setup");
        scenario.start("setup");
        assertThat(scenario.ready()).isEmpty();

        scenario.finish("setup", baseCheck(1, "expected 3"));

        assertThat(scenario.ready()).containsExactly("a");
    }

    @Test
    void shouldSkipEveryAgentAndNameTheFlagWhenSetupLacksAHost() {
        var scenario = new RunScenario(PLAN);
        scenario.start("setup");
        scenario.on(new Input.HostDenied("registry.example.test", 8443));

        scenario.finish("setup", OutcomeTransitions.failed("exit_code", "The setup exited with status 1."));

        assertThat(scenario.outcomes.get("a").getStatus()).isEqualTo("skipped");
        assertThat(scenario.outcomes.get("setup").getFailure().getMessage())
                .contains("--allow registry.example.test:8443");
        assertThat(scenario.commands).contains(new Command.RequestSynthesis(1));
    }

    @ParameterizedTest
    @CsvSource({
        "1, expected 3, true, succeeded",
        "1, cannot reach cdn.test, true, failed",
        "1, response 403, true, failed",
        "1, expected 3, false, failed",
        "0, cannot reach cdn.test, false, succeeded"
    })
    void shouldStopOnlyForADenialThatTheFailingCheckMet(int code, String output, boolean ranSetup, String status) {
        assertThat(PreparationTransitions.judged(baseCheck(code, output), List.of("cdn.test"), ranSetup)
                        .getStatus())
                .isEqualTo(status);
    }

    @Test
    void shouldNameBranchesByRunAgentAndAttempt() {
        var scenario = new RunScenario(TestPlan.of("setup", "b").onRepository("conclave/fix", List.of(), List.of()));
        scenario.start("setup-2");
        scenario.finish("setup-2", OutcomeTransitions.of("succeeded"));
        scenario.start("setup");
        scenario.start("b");
        scenario.finish("b", OutcomeTransitions.lostWith("node"));
        scenario.start("b");

        assertThat(scenario.run.agents())
                .map(agent -> scenario.run.branchOf("r", agent).orElse(""))
                .containsExactly("conclave/fix-fork-1", "conclave/fix-fork-2-a2", "");
    }

    private static AgentFinished baseCheck(int code, String output) {
        return AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setExitCode(code)
                .setAnswer(output)
                .build();
    }
}
