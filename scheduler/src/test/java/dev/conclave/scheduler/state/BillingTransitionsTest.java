package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.SandboxCharge;
import java.util.List;
import org.junit.jupiter.api.Test;

class BillingTransitionsTest {
    private final RunScenario scenario = new RunScenario(TestPlan.of("a").dockerCosts(6));

    @Test
    void shouldMeterNothingOnAFreeBackend() {
        start("bubblewrap");

        assertThat(scenario.run.meters()).isEmpty();
        assertThat(scenario.run.needs().backends()).containsExactly("bubblewrap");
    }

    @Test
    void shouldLeavePausesOutOfTheTime() {
        start("docker");
        after(3, new Input.Pause(null, true, "admin"));
        after(100, new Input.Pause(null, false, "admin"));
        // The news of the end comes late.
        List<Command> commands =
                after(60, new Input.Finished("a", 1, scenario.now.plusSeconds(2), OutcomeTransitions.of("succeeded")));

        assertThat(commands)
                .contains(new Command.WriteMeter(scenario.run.meters().getFirst()));
        assertThat(scenario.run.meters().getFirst().reading()).isEqualTo(new BilledTime.Reading(4, 5000, null, true));
    }

    @Test
    void shouldEndTheRunOnlyWhenEveryAttemptIsPaidAndCountEachChargeOnce() {
        Input first = start("docker");
        scenario.finish("a", OutcomeTransitions.lostWith("node"));
        start("docker");
        scenario.finish("a", OutcomeTransitions.of("succeeded"));
        scenario.on(RunScenario.result(1));

        List.of(
                        charge(1, 2, "2", false),
                        charge(1, 1, "1", false),
                        charge(1, 3, "1.5", true),
                        charge(1, 3, "1.5", true),
                        first)
                .forEach(scenario::on);
        assertThat(scenario.run.finishedAt()).isEmpty();
        scenario.on(charge(2, 1, "0.25", true));

        assertThat(scenario.run.status()).isEqualTo("succeeded");
        assertThat(scenario.run.costUsd()).isEqualByComparingTo("1.75");
        assertThat(scenario.run.costComplete()).isTrue();
        assertThat(scenario.commands)
                .containsOnlyOnce(new Command.RemoveMeter("a", 1), new Command.RemoveMeter("a", 2));
    }

    @Test
    void shouldSayThatTheCostIsIncompleteWhenNoGatewayCharges() {
        start("docker");
        scenario.finish("a", OutcomeTransitions.of("succeeded"));
        scenario.on(RunScenario.result(1));

        assertThat(after(RunStateMachine.SETTLING_TIME.toSeconds(), new Input.Tick()))
                .contains(new Command.RemoveMeter("a", 1));
        assertThat(scenario.run.costComplete()).isFalse();
    }

    @Test
    void shouldStopTheAgentWhoseTimeSpentTheBudget() {
        start("docker");
        Input.Charged charged = charge(1, 1, "1", false);
        charged.charge().setBudgetSpent(true);

        scenario.on(charged);

        assertThat(scenario.tasks.get("a/1").stopReason()).isEqualTo("budget");
    }

    private Input start(String backend) {
        scenario.on(new Input.Placed("a", "node"));
        var report = new AgentStarted();
        report.setTokenSha256("token-" + scenario.attemptOf("a"));
        report.setBackend(backend);
        var started = new Input.Started("a", scenario.attemptOf("a"), scenario.now, report);
        scenario.on(started);
        return started;
    }

    private List<Command> after(long seconds, Input input) {
        scenario.now = scenario.now.plusSeconds(seconds);
        return scenario.on(input);
    }

    private static Input.Charged charge(int attempt, int number, String total, boolean last) {
        var charge = new SandboxCharge();
        charge.setNumber(number);
        charge.setTotalCostUsd(total);
        charge.setLast(last);
        return new Input.Charged("a", attempt, charge);
    }
}
