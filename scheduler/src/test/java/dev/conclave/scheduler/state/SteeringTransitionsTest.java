package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.AgentFinished;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SteeringTransitionsTest {
    private static final AgentFinished DONE = OutcomeTransitions.of("succeeded");

    private final RunScenario scenario = new RunScenario(TestPlan.of("a", "b").shell("person"));

    @Test
    void shouldGiveAMessageToEachAttemptInOneWayOnly() {
        scenario.start("a");

        assertThat(scenario.on(new Input.Tell("m", null, "Hello", "ann")))
                .hasExactlyElementsOfTypes(Command.KeepMessage.class, Command.WriteGrant.class);
        scenario.start("b");

        assertThat(steering("a"))
                .extracting(Steering::earlyMessages, Steering::liveMessages)
                .containsExactly(List.of(), List.of("m"));
        assertThat(steering("b"))
                .extracting(Steering::earlyMessages, Steering::liveMessages)
                .containsExactly(List.of("m"), List.of());
        assertThat(steering("person").earlyMessages()).isEmpty();
        scenario.finish("a", OutcomeTransitions.lostWith("node"));
        scenario.start("a");
        assertThat(steering("a"))
                .extracting(Steering::earlyMessages, Steering::liveMessages)
                .containsExactly(List.of("m"), List.of());
    }

    @Test
    void shouldKeepNoMessageForAnAgentThatHasEndedOrPastTheLimit() {
        scenario.start("a");
        scenario.finish("a", DONE);
        assertThat(scenario.on(new Input.Tell("late", "a", "Hello", "ann"))).isEmpty();

        IntStream.rangeClosed(0, MessageTransitions.MAX_MESSAGES)
                .forEach(n -> scenario.on(new Input.Tell("m" + n, "b", "Hello", "ann")));

        assertThat(scenario.run.messages()).hasSize(MessageTransitions.MAX_MESSAGES);
    }

    @Test
    void shouldAskOnceForAHostAndCountOverlappingWaitsOnce() {
        scenario.start("a");
        scenario.start("b");
        hold("a", "cdn.example.test", 443);
        pass(10);
        hold("a", "cdn.example.test", 80);
        hold("b", "cdn.example.test", 443);
        hold("a", "other.example.test", 443);
        assertThat(scenario.commands)
                .filteredOn(Command.AnnounceQuestion.class::isInstance)
                .hasSize(2);
        assertThat(steering("a").waitedSeconds())
                .as("the most that it may wait")
                .isEqualTo(130);
        pass(5);

        List<Command> commands = rule("*.example.test", true);

        assertThat(scenario.run.questions()).noneMatch(HostQuestion::isOpen);
        assertThat(List.of(steering("a").waitedSeconds(), steering("b").waitedSeconds()))
                .containsExactly(15, 5);
        assertThat(commands).filteredOn(Command.WriteTask.class::isInstance).hasSize(2);
        assertThat(commands).filteredOn(Command.WriteGrant.class::isInstance).hasSize(2);
    }

    @Test
    void shouldDenyAHostThatNobodyAnswersForAndStillLetItBeAllowed() {
        scenario.start("a");
        hold("a", "cdn.example.test", 443);
        assertThat(scenario.run.needs().deadline()).isEqualTo(scenario.now.plusSeconds(120));
        pass(125);

        assertThat(scenario.on(new Input.Tick()))
                .contains(new Command.AnnounceRuling(new HostRuling("cdn.example.test", false), "conclave:timeout"));

        assertThat(steering("a").waitedSeconds()).isEqualTo(120);
        assertThat(scenario.run.needs().deadline()).isNull();
        assertThat(hold("a", "cdn.example.test", 443)).isEmpty();
        rule("cdn.example.test:443", true);
        assertThat(steering("a").entries(false)).isEmpty();
        assertThat(rule("cdn.example.test:443", true)).isEmpty();
    }

    @Test
    void shouldStopAskingForAnAgentThatTriesHostAfterHost() {
        scenario.start("a");

        IntStream.range(0, 50).forEach(n -> hold("a", "host" + n + ".example.test", 443));
        rule("host0.example.test", false);

        assertThat(scenario.run.questions()).hasSize(ApprovalTransitions.MAX_QUESTIONS);
        assertThat(steering("a").onlyAskable())
                .hasSize(ApprovalTransitions.MAX_QUESTIONS - 1)
                .doesNotContain("host0.example.test", "host49.example.test");
    }

    private List<Command> hold(String agent, String host, int port) {
        return scenario.on(new Input.HostHeld(agent, scenario.attemptOf(agent), host, port));
    }

    private List<Command> rule(String entry, boolean allowed) {
        return scenario.on(new Input.RuleOnHost(new HostRuling(entry, allowed), "ann"));
    }

    private void pass(int seconds) {
        scenario.now = scenario.now.plusSeconds(seconds);
    }

    private Steering steering(String agent) {
        return Steering.of(scenario.run, scenario.run.agent(agent).orElseThrow());
    }
}
