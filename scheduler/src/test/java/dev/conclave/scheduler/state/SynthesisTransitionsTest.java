package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SynthesisTransitionsTest {
    private final RunScenario scenario = new RunScenario(TestPlan.of("a"));

    SynthesisTransitionsTest() {
        scenario.start("a");
        scenario.finish("a", OutcomeTransitions.of("succeeded"));
    }

    @Test
    void shouldAskThreeTimesAndThenFailTheRunWithTheReason() {
        assertThat(scenario.run.needs().deadline()).isEqualTo(scenario.now.plus(SynthesisTransitions.PATIENCE));
        assertThat(after(SynthesisTransitions.PATIENCE.minusMillis(1))).isEmpty();
        assertThat(after(Duration.ofMillis(1))).containsExactly(new Command.RequestSynthesis(1));
        assertThat(after(SynthesisTransitions.PATIENCE)).containsExactly(new Command.RequestSynthesis(1));

        List<Command> last = after(SynthesisTransitions.PATIENCE);

        assertThat(scenario.run.status()).isEqualTo("failed");
        assertThat(last).endsWith(new Command.PublishResult());
        assertThat(((Command.KeepSynthesis) last.getFirst()).answer().getResult())
                .hasFieldOrPropertyWithValue("answered", 1)
                .extracting("summary")
                .asString()
                .contains("No synthesis-service answered in 30 minutes");
    }

    @Test
    void shouldTakeAnAnswerAfterAnOutageOfAnyLength() {
        after(Duration.ofDays(7));

        scenario.on(RunScenario.result(1));

        assertThat(scenario.run.status()).isEqualTo("succeeded");
    }

    private List<Command> after(Duration time) {
        scenario.now = scenario.now.plus(time);
        return scenario.on(new Input.Tick());
    }
}
