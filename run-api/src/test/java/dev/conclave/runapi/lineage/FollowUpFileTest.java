package dev.conclave.runapi.lineage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.document.Document;
import dev.conclave.runapi.Plans;
import dev.conclave.scheduler.lineage.FollowUp;
import dev.conclave.scheduler.lineage.ParentRun;
import dev.conclave.scheduler.lineage.Rerun;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FollowUpFileTest {
    private static final String PARENT = """
            task: Mend it
            max_cost_usd: 5
            network: {allow: [cdn.example.test], ask: true}
            repository: {bundle: uploaded}
            setup: [npm, ci]
            agents:
              - {name: plan, driver: claude-code}
              - {name: fix, driver: codex, replicas: 2, after: [plan], max_turns: 7, options: {args: [1.10]}}
            synthesis: {check: [npm, test]}
            """;

    @Test
    void shouldForkTheWinnerAsOftenAsTheRunHadCandidates() {
        RunPlan plan = followUp("", null);

        assertThat(plan.agentNames()).containsExactly("fix-1", "fix-2");
        assertThat(plan.agent("fix-1").after()).isEmpty();
        assertThat(plan.agent("fix-1").settings().options()).contains("1.10");
        assertThat(plan.maxCostUsd()).isEqualByComparingTo("5");
        assertThat(plan.workspace().check()).containsExactly("npm", "test");
        assertThat(plan.forkOf("fix-1").orElseThrow())
                .extracting(Inheritance.Fork::patch, Inheritance.Fork::transcript)
                .containsExactly("patch-of-fix-2", "talk-of-fix-2");
    }

    @Test
    void shouldMakeOneForkOfANamedAgent() {
        assertThat(followUp("", "plan").agentNames()).containsExactly("plan");
    }

    @Test
    void shouldGiveAnotherDriverNeitherTheKeysNorTheConversation() {
        RunPlan plan = followUp("agents: [{name: same}, {name: other, driver: builtin}]", null);

        assertThat(plan.agents())
                .extracting(agent -> agent.settings().maxTurns())
                .containsExactly(7, 50);
        assertThat(plan.forkOf("other").orElseThrow())
                .extracting(Inheritance.Fork::patch, Inheritance.Fork::transcript)
                .containsExactly("patch-of-fix-2", null);
        assertThat(plan.inheritance().link().note()).contains("other").doesNotContain("same,");
    }

    @Test
    void shouldDropWhatANewStrategyOrModeWouldContradict() {
        RunPlan plan = followUp("synthesis: {strategy: none}\nnetwork: {mode: private}", null);

        assertThat(plan.workspace().check()).isEmpty();
        assertThat(plan.access().allow()).isEmpty();
        assertThat(plan.ask()).isNull();
    }

    @Test
    void shouldCheckWhatItInheritsAgainstTheProfileAsItIsNow() {
        FollowUp followUp = FollowUp.of(parent(), null);
        Document whole = FollowUpFile.merge(
                Plans.parse("task: More").document(), Plans.parse(PARENT).document(), followUp, false);

        assertThatThrownBy(() -> Plans.resolve(whole.toText(), "default: {limits: {max_cost_usd: 1}}"))
                .hasMessageContainingAll("cdn.example.test", "more than $1", "any further host");
    }

    @ParameterizedTest
    @ValueSource(strings = {"setup: [make]", "files: {a: b}", "repository: {name: acme/shop}"})
    void shouldRefuseAnotherWorkspace(String key) {
        assertThatThrownBy(() -> FollowUpFile.originOf(Plans.parse("from: {run: first}\n" + key)))
                .hasMessageContaining("cannot go with from");
    }

    @Test
    void shouldRetryTheAgentsThatComeAfterOneToo() {
        assertThat(Rerun.retry(parent(), List.of("plan")).again()).containsExactlyInAnyOrder("plan", "fix-1", "fix-2");
        assertThat(Rerun.retry(parent(), List.of("fix-1"))
                        .complete(parent().plan())
                        .inheritance()
                        .link()
                        .kept())
                .containsOnlyKeys("plan", "fix-2");
        assertThatThrownBy(() -> Rerun.retry(parent(), List.of("setup"))).hasMessageContaining("has no agent 'setup'");
    }

    private static RunPlan followUp(String keys, String agent) {
        FollowUp followUp = FollowUp.of(parent(), agent);
        Document own = Plans.parse("task: More\nfrom: {run: first}\n" + keys).document();
        return followUp.complete(
                Plans.resolve(FollowUpFile.merge(own, Plans.parse(PARENT).document(), followUp, agent != null)
                        .toText()));
    }

    private static ParentRun parent() {
        RunPlan plan = Plans.resolve(PARENT);
        var outcomes = new HashMap<>(Map.of("setup", ended(new Artifact("snapshot.zip", "snapshot", 1L))));
        plan.agentNames()
                .forEach(name -> outcomes.put(
                        name,
                        ended(
                                new Artifact("changes.patch", "patch-of-" + name, 1L),
                                new Artifact("conclave-transcript.zip", "talk-of-" + name, 1L))));
        var result = new Result();
        result.setWinner("fix-2");
        return new ParentRun("first", plan, RunState.accepted(plan), outcomes, result, false);
    }

    private static AgentFinished ended(Artifact... artifacts) {
        return AgentFinished.newBuilder()
                .setStatus("succeeded")
                .setChanges(new Changes())
                .setArtifacts(List.of(artifacts))
                .build();
    }
}
