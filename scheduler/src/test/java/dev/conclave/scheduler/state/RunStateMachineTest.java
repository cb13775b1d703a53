package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunStateMachineTest {
    private static final AgentFinished SUCCESS = OutcomeTransitions.of("succeeded");
    private static final AgentFinished CRASH = OutcomeTransitions.failed("exit_code", "exit 1");
    private static final AgentFinished LOST = OutcomeTransitions.lostWith("node");

    private final RunScenario scenario = new RunScenario(TestPlan.of("a").withChairman());

    @Test
    void shouldGrantOnlyOnceTheSandboxIsReady() {
        scenario.on(new Input.Placed("a", "node"));
        assertThat(scenario.grants).isEmpty();
        assertThat(scenario.run.status()).isEqualTo("queued");

        assertThat(scenario.on(scenario.started("a", 1, "token")))
                .containsExactly(
                        new Command.WriteGrant(
                                "a", "token", scenario.now.plusSeconds(600).plus(DesiredRecords.GRANT_MARGIN), false),
                        new Command.WriteTask("a", 1, "node", "running", null, true));
        assertThat(scenario.run.status()).isEqualTo("running");
    }

    @Test
    void shouldMoveTheGrantToASandboxThatWasStartedAgain() {
        scenario.start("a");

        scenario.on(scenario.started("a", 1, "second"));
        scenario.on(scenario.started("a", 1, "a-token-1"));

        assertThat(scenario.grants).containsOnlyKeys("second");
    }

    @Test
    void shouldKeepToMaxConcurrent() {
        var panel = new RunScenario(TestPlan.of("a-1", "a-2", "a-3").maxConcurrent(2));

        Stream.of("a-1", "a-2", "a-3").forEach(agent -> panel.on(new Input.Placed(agent, "node")));

        assertThat(panel.tasks).containsOnlyKeys("a-1/1", "a-2/1");
    }

    @Test
    void shouldTryALostAgentThreeTimes() {
        for (int attempt = 1; attempt <= 3; attempt++) {
            assertThat(scenario.ready()).containsExactly("a");
            scenario.start("a");
            assertThat(scenario.on(new Input.ManagerSilent("other"))).isEmpty();
            assertThat(scenario.on(new Input.ManagerSilent("node")))
                    .containsExactly(new Command.ReportLost("a", attempt, LOST));
            scenario.finish("a", LOST);
        }

        assertThat(scenario.outcomes).containsEntry("a", LOST);
        assertThat(scenario.run.phase())
                .hasFieldOrPropertyWithValue("round", 1)
                .isInstanceOf(RunPhase.Synthesizing.class);
    }

    @Test
    void shouldFollowTheGraphAndSkipThoseWhomNobodyHelped() {
        var graph = new RunScenario(
                TestPlan.of("a", "b").agent("both", "a", "b").agent("c", "a").agent("d", "c"));
        graph.start("a");
        graph.start("b");

        graph.finish("a", CRASH);
        assertThat(graph.ready()).isEmpty();
        graph.finish("b", SUCCESS);

        assertThat(graph.ready()).containsExactly("both");
        assertThat(graph.commands)
                .contains(
                        new Command.AnnounceEnd("c", OutcomeTransitions.of("skipped")),
                        new Command.AnnounceEnd("d", OutcomeTransitions.of("skipped")));
        assertThat(graph.run.candidates()).extracting(AgentState::name).containsExactly("both", "d");
    }

    @Test
    void shouldEndACancelledRunOnlyWhenItsSandboxesHaveStopped() {
        var panel = new RunScenario(TestPlan.of("a-1", "a-2", "a-3"));
        panel.start("a-1");
        panel.start("a-2");

        panel.on(new Input.Cancel("admin"));
        assertThat(panel.grants).isEmpty();
        assertThat(panel.tasks.values())
                .extracting(Command.WriteTask::stopReason)
                .containsExactly("cancelled", "cancelled");
        assertThat(panel.on(new Input.Cancel("admin"))).isEmpty();
        panel.finish("a-1", LOST);
        assertThat(panel.run.status()).isEqualTo("running");
        panel.finish("a-2", SUCCESS);

        assertThat(panel.run.status()).isEqualTo("cancelled");
        assertThat(panel.run.agents())
                .extracting(AgentState::status)
                .containsExactly("cancelled", "succeeded", "cancelled");
    }

    @Test
    void shouldGiveNoGrantToASandboxThatIsReadyAfterACancel() {
        scenario.on(new Input.Placed("a", "node"));
        scenario.on(new Input.Cancel("admin"));

        scenario.on(scenario.started("a", 1, "token"));

        assertThat(scenario.grants).isEmpty();
    }

    @Test
    void shouldFailAnAgentWithBudgetWhateverItSaysItself() {
        scenario.start("a");

        scenario.on(new Input.CallRequested("a", 1, RunScenario.call("1", "rate_limit", null)));
        assertThat(scenario.tasks.get("a/1").desired()).isEqualTo("running");
        scenario.on(new Input.CallRequested("a", 1, RunScenario.call("2", "budget", null)));
        assertThat(scenario.tasks.get("a/1").stopReason()).isEqualTo("budget");
        assertThat(scenario.grants).hasSize(1);
        scenario.finish("a", CRASH);

        assertThat(scenario.outcomes.get("a").getFailure().getKind()).isEqualTo("budget");
        assertThat(scenario.run.openCalls()).isEmpty();
    }

    @Test
    void shouldDiscardTheAnswerOfARevokedAgent() {
        var panel = new RunScenario(TestPlan.of("a", "b"));
        panel.start("a");

        panel.on(new Input.Revoke("a", "admin"));
        panel.on(new Input.Revoke("b", "admin"));
        assertThat(panel.grants).isEmpty();
        panel.finish("a", SUCCESS);

        assertThat(panel.outcomes.values()).containsExactly(OutcomeTransitions.revoked(), OutcomeTransitions.revoked());
    }

    @Test
    void shouldStartNothingAndLetNoGrantLapseDuringAPause() {
        var panel = new RunScenario(TestPlan.of("a", "b"));
        panel.start("a");

        panel.on(new Input.Pause("a", true, "admin"));
        assertThat(panel.ready()).containsExactly("b");
        panel.on(new Input.Pause(null, true, "admin"));
        assertThat(panel.on(new Input.Pause(null, true, "admin"))).isEmpty();
        assertThat(panel.ready()).isEmpty();
        assertThat(panel.run.status()).isEqualTo("paused");
        assertThat(panel.grants.get("a-token-1").expiresAt()).isNull();
        panel.now = panel.now.plusSeconds(9000);
        panel.on(new Input.Pause(null, false, "admin"));

        assertThat(panel.tasks.get("a/1").desired()).isEqualTo("running");
        assertThat(panel.grants.get("a-token-1").expiresAt()).isAfter(panel.now);
    }

    @Test
    void shouldRunAJudgeUnderANameOfItsOwn() {
        scenario.start("a");
        scenario.finish("a", SUCCESS);

        scenario.on(RunScenario.judge(1, "a"));
        scenario.start("a-2");
        assertThat(scenario.run.status()).isEqualTo("synthesizing");
        scenario.finish("a-2", SUCCESS);
        scenario.on(RunScenario.result(1));
        assertThat(scenario.run.phase())
                .hasFieldOrPropertyWithValue("round", 2)
                .isInstanceOf(RunPhase.Synthesizing.class);
        scenario.on(RunScenario.result(2));

        assertThat(scenario.run.status()).isEqualTo("succeeded");
        assertThat(scenario.run.judges()).extracting(AgentState::name).containsExactly("a-2");
    }

    @ParameterizedTest
    @CsvSource({"0.25,0.25,true", ",0,false", "much,0,false"})
    void shouldWaitForAnOpenModelCall(String reported, String cost, boolean complete) {
        decideWithAnOpenCall();

        scenario.on(new Input.CallCompleted("a", RunScenario.call("1", null, reported)));

        assertThat(scenario.run.status()).isEqualTo("succeeded");
        assertThat(scenario.run.costUsd()).isEqualByComparingTo(cost);
        assertThat(scenario.run.costComplete()).isEqualTo(complete);
    }

    @Test
    void shouldNotWaitForAModelCallWithoutEnd() {
        decideWithAnOpenCall();

        scenario.now = scenario.run.needs().deadline().minusMillis(1);
        assertThat(scenario.on(new Input.Tick())).isEmpty();
        scenario.now = scenario.now.plusMillis(1);

        assertThat(scenario.on(new Input.Tick())).containsExactly(new Command.PublishResult());
        assertThat(scenario.run.costComplete()).isFalse();
    }

    @Test
    void shouldBoundTheDeniedHosts() {
        IntStream.range(0, 400).forEach(i -> scenario.on(new Input.HostDenied("h" + i / 2, 443)));

        assertThat(scenario.run.deniedHosts())
                .hasSize(RunStateMachine.MAX_DENIED_HOSTS)
                .startsWith("h0", "h1");
    }

    private void decideWithAnOpenCall() {
        scenario.start("a");
        scenario.on(new Input.CallRequested("a", 1, RunScenario.call("1", null, null)));
        scenario.finish("a", SUCCESS);
        scenario.on(RunScenario.result(1));
        assertThat(scenario.run.status()).isEqualTo("synthesizing");
    }
}
