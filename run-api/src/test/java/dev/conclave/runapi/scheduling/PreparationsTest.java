package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PreparationsTest {
    private static final String KEYS =
            "repository: {name: acme/shop}, setup: [make], synthesis: {check: [make, test]}, agents: [{name: a}]";

    @Test
    void shouldStartNoAgentUntilTheWorkspaceIsPrepared() {
        var table = new Table(KEYS);
        assertThat(table.ready()).containsExactly("setup");
        table.start("setup");
        assertThat(table.ready()).isEmpty();

        table.finish("setup", baseCheck(1, "expected 3"));

        assertThat(table.ready()).containsExactly("a");
    }

    @Test
    void shouldSkipEveryAgentAndNameTheFlagWhenSetupLacksAHost() {
        var table = new Table(KEYS);
        table.start("setup");
        table.on(new Input.HostDenied("registry.example.test", 8443));

        table.finish("setup", Outcomes.failed("exit_code", "The setup exited with status 1."));

        assertThat(table.outcomes.get("a").getStatus()).isEqualTo("skipped");
        assertThat(table.outcomes.get("setup").getFailure().getMessage())
                .contains("--allow registry.example.test:8443");
        assertThat(table.commands).contains(new Command.RequestSynthesis(1));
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
        assertThat(Preparations.judged(baseCheck(code, output), List.of("cdn.test"), ranSetup)
                        .getStatus())
                .isEqualTo(status);
    }

    @Test
    void shouldNameBranchesByRunAgentAndAttempt() {
        var table =
                new Table("repository: {name: acme/shop, branch: conclave/fix}, agents: [{name: setup}, {name: b}]");
        table.start("setup-2");
        table.finish("setup-2", Outcomes.of("succeeded"));
        table.start("setup");
        table.start("b");
        table.finish("b", Outcomes.lostWith("node"));
        table.start("b");

        assertThat(table.run.agents())
                .map(agent -> table.run.branchOf("r", agent).orElse(""))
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
