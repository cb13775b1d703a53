package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchedulerTest {
    private static final AgentFinished SUCCESS = Outcomes.of("succeeded");
    private static final AgentFinished CRASH = Outcomes.failed("exit_code", "exit 1");
    private static final AgentFinished LOST = Outcomes.lostWith("node");

    private final Table table = new Table("agents: [{name: a}], synthesis: {strategy: chairman}");

    @Test
    void shouldGrantOnlyOnceTheSandboxIsReady() {
        table.on(new Input.Placed("a", "node"));
        assertThat(table.grants).isEmpty();
        assertThat(table.run.status()).isEqualTo("queued");

        assertThat(table.on(table.started("a", 1, "token")))
                .containsExactly(
                        new Command.WriteGrant(
                                "a", "token", table.now.plusSeconds(600).plus(Orders.GRANT_MARGIN), false),
                        new Command.WriteTask("a", 1, "node", "running", null, true));
        assertThat(table.run.status()).isEqualTo("running");
    }

    @Test
    void shouldMoveTheGrantToASandboxThatWasStartedAgain() {
        table.start("a");

        table.on(table.started("a", 1, "second"));
        table.on(table.started("a", 1, "a-token-1"));

        assertThat(table.grants).containsOnlyKeys("second");
    }

    @Test
    void shouldKeepToMaxConcurrent() {
        var panel = new Table("max_concurrent: 2, agents: [{name: a, replicas: 3}]");

        Stream.of("a-1", "a-2", "a-3").forEach(agent -> panel.on(new Input.Placed(agent, "node")));

        assertThat(panel.tasks).containsOnlyKeys("a-1/1", "a-2/1");
    }

    @Test
    void shouldTryALostAgentThreeTimes() {
        for (int attempt = 1; attempt <= 3; attempt++) {
            assertThat(table.ready()).containsExactly("a");
            table.start("a");
            assertThat(table.on(new Input.ManagerSilent("other"))).isEmpty();
            assertThat(table.on(new Input.ManagerSilent("node")))
                    .containsExactly(new Command.ReportLost("a", attempt, LOST));
            table.finish("a", LOST);
        }

        assertThat(table.outcomes).containsEntry("a", LOST);
        assertThat(table.run.phase()).hasFieldOrPropertyWithValue("round", 1).isInstanceOf(Phase.Synthesizing.class);
    }

    @Test
    void shouldFollowTheGraphAndSkipThoseWhomNobodyHelped() {
        var graph = new Table(
                "agents: [{name: a}, {name: b}, {name: both, after: [a, b]}, {name: c, after: [a]}, {name: d, after: [c]}]");
        graph.start("a");
        graph.start("b");

        graph.finish("a", CRASH);
        assertThat(graph.ready()).isEmpty();
        graph.finish("b", SUCCESS);

        assertThat(graph.ready()).containsExactly("both");
        assertThat(graph.commands)
                .contains(
                        new Command.AnnounceEnd("c", Outcomes.of("skipped")),
                        new Command.AnnounceEnd("d", Outcomes.of("skipped")));
        assertThat(graph.run.candidates()).extracting(Agent::name).containsExactly("both", "d");
    }

    @Test
    void shouldEndACancelledRunOnlyWhenItsSandboxesHaveStopped() {
        var panel = new Table("agents: [{name: a, replicas: 3}]");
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
        assertThat(panel.run.agents()).extracting(Agent::status).containsExactly("cancelled", "succeeded", "cancelled");
    }

    @Test
    void shouldGiveNoGrantToASandboxThatIsReadyAfterACancel() {
        table.on(new Input.Placed("a", "node"));
        table.on(new Input.Cancel("admin"));

        table.on(table.started("a", 1, "token"));

        assertThat(table.grants).isEmpty();
    }

    @Test
    void shouldFailAnAgentWithBudgetWhateverItSaysItself() {
        table.start("a");

        table.on(new Input.CallRequested("a", 1, Table.call("1", "rate_limit", null)));
        assertThat(table.tasks.get("a/1").desired()).isEqualTo("running");
        table.on(new Input.CallRequested("a", 1, Table.call("2", "budget", null)));
        assertThat(table.tasks.get("a/1").stopReason()).isEqualTo("budget");
        assertThat(table.grants).hasSize(1);
        table.finish("a", CRASH);

        assertThat(table.outcomes.get("a").getFailure().getKind()).isEqualTo("budget");
        assertThat(table.run.openCalls()).isEmpty();
    }

    @Test
    void shouldDiscardTheAnswerOfARevokedAgent() {
        var panel = new Table("agents: [{name: a}, {name: b}]");
        panel.start("a");

        panel.on(new Input.Revoke("a", "admin"));
        panel.on(new Input.Revoke("b", "admin"));
        assertThat(panel.grants).isEmpty();
        panel.finish("a", SUCCESS);

        assertThat(panel.outcomes.values()).containsExactly(Outcomes.revoked(), Outcomes.revoked());
    }

    @Test
    void shouldStartNothingAndLetNoGrantLapseDuringAPause() {
        var panel = new Table("agents: [{name: a}, {name: b}]");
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
        table.start("a");
        table.finish("a", SUCCESS);

        table.on(Table.judge(1, "a"));
        table.start("a-2");
        assertThat(table.run.status()).isEqualTo("synthesizing");
        table.finish("a-2", SUCCESS);
        table.on(Table.result(1));
        assertThat(table.run.phase()).hasFieldOrPropertyWithValue("round", 2).isInstanceOf(Phase.Synthesizing.class);
        table.on(Table.result(2));

        assertThat(table.run.status()).isEqualTo("succeeded");
        assertThat(table.run.judges()).extracting(Agent::name).containsExactly("a-2");
    }

    @ParameterizedTest
    @CsvSource({"0.25,0.25,true", ",0,false", "much,0,false"})
    void shouldWaitForAnOpenModelCall(String reported, String cost, boolean complete) {
        decideWithAnOpenCall();

        table.on(new Input.CallCompleted("a", Table.call("1", null, reported)));

        assertThat(table.run.status()).isEqualTo("succeeded");
        assertThat(table.run.costUsd()).isEqualByComparingTo(cost);
        assertThat(table.run.costComplete()).isEqualTo(complete);
    }

    @Test
    void shouldNotWaitForAModelCallWithoutEnd() {
        decideWithAnOpenCall();

        table.now = table.run.needs().deadline().minusMillis(1);
        assertThat(table.on(new Input.Tick())).isEmpty();
        table.now = table.now.plusMillis(1);

        assertThat(table.on(new Input.Tick())).containsExactly(new Command.PublishResult());
        assertThat(table.run.costComplete()).isFalse();
    }

    @Test
    void shouldBoundTheDeniedHosts() {
        IntStream.range(0, 400).forEach(i -> table.on(new Input.HostDenied("h" + i / 2)));

        assertThat(table.run.deniedHosts()).hasSize(Scheduler.MAX_DENIED_HOSTS).startsWith("h0", "h1");
    }

    private void decideWithAnOpenCall() {
        table.start("a");
        table.on(new Input.CallRequested("a", 1, Table.call("1", null, null)));
        table.finish("a", SUCCESS);
        table.on(Table.result(1));
        assertThat(table.run.status()).isEqualTo("synthesizing");
    }
}
