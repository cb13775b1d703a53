package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.runapi.Plans;
import dev.conclave.runapi.settings.TestSettings;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.SandboxCharge;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetersTest {
    private final Table table = new Table("agents: [{name: a}]");

    @BeforeEach
    void priceDocker() {
        table.run = Run.accepted(Plans.resolve(
                "{task: t, agents: [{name: a}]}",
                "",
                new TestSettings().backend("docker", "{cost_per_minute: 6}").choices()));
    }

    @Test
    void shouldMeterNothingOnAFreeBackend() {
        start("bubblewrap");

        assertThat(table.run.meters()).isEmpty();
        assertThat(table.run.needs().backends()).containsExactly("bubblewrap");
    }

    @Test
    void shouldLeavePausesOutOfTheTime() {
        start("docker");
        after(3, new Input.Pause(null, true, "admin"));
        after(100, new Input.Pause(null, false, "admin"));
        // The news of the end comes late.
        List<Command> commands =
                after(60, new Input.Finished("a", 1, table.now.plusSeconds(2), Outcomes.of("succeeded")));

        assertThat(commands).contains(new Command.WriteMeter(table.run.meters().getFirst()));
        assertThat(table.run.meters().getFirst().reading()).isEqualTo(new Meter.Reading(4, 5000, null, true));
    }

    @Test
    void shouldEndTheRunOnlyWhenEveryAttemptIsPaidAndCountEachChargeOnce() {
        Input first = start("docker");
        table.finish("a", Outcomes.lostWith("node"));
        start("docker");
        table.finish("a", Outcomes.of("succeeded"));
        table.on(Table.result(1));

        List.of(
                        charge(1, 2, "2", false),
                        charge(1, 1, "1", false),
                        charge(1, 3, "1.5", true),
                        charge(1, 3, "1.5", true),
                        first)
                .forEach(table::on);
        assertThat(table.run.finishedAt()).isEmpty();
        table.on(charge(2, 1, "0.25", true));

        assertThat(table.run.status()).isEqualTo("succeeded");
        assertThat(table.run.costUsd()).isEqualByComparingTo("1.75");
        assertThat(table.run.costComplete()).isTrue();
        assertThat(table.commands).containsOnlyOnce(new Command.RemoveMeter("a", 1), new Command.RemoveMeter("a", 2));
    }

    @Test
    void shouldSayThatTheCostIsIncompleteWhenNoGatewayCharges() {
        start("docker");
        table.finish("a", Outcomes.of("succeeded"));
        table.on(Table.result(1));

        assertThat(after(Scheduler.SETTLING_TIME.toSeconds(), new Input.Tick()))
                .contains(new Command.RemoveMeter("a", 1));
        assertThat(table.run.costComplete()).isFalse();
    }

    @Test
    void shouldStopTheAgentWhoseTimeSpentTheBudget() {
        start("docker");
        Input.Charged charged = charge(1, 1, "1", false);
        charged.charge().setBudgetSpent(true);

        table.on(charged);

        assertThat(table.tasks.get("a/1").stopReason()).isEqualTo("budget");
    }

    private Input start(String backend) {
        table.on(new Input.Placed("a", "node"));
        var report = new AgentStarted();
        report.setTokenSha256("token-" + table.attemptOf("a"));
        report.setBackend(backend);
        var started = new Input.Started("a", table.attemptOf("a"), table.now, report);
        table.on(started);
        return started;
    }

    private List<Command> after(long seconds, Input input) {
        table.now = table.now.plusSeconds(seconds);
        return table.on(input);
    }

    private static Input.Charged charge(int attempt, int number, String total, boolean last) {
        var charge = new SandboxCharge();
        charge.setNumber(number);
        charge.setTotalCostUsd(total);
        charge.setLast(last);
        return new Input.Charged("a", attempt, charge);
    }
}
