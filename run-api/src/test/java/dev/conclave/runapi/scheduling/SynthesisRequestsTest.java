package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SynthesisRequestsTest {
    private final Table table = new Table("agents: [{name: a}]");

    SynthesisRequestsTest() {
        table.start("a");
        table.finish("a", Outcomes.of("succeeded"));
    }

    @Test
    void shouldAskThreeTimesAndThenFailTheRunWithTheReason() {
        assertThat(table.run.needs().deadline()).isEqualTo(table.now.plus(SynthesisRequests.PATIENCE));
        assertThat(after(SynthesisRequests.PATIENCE.minusMillis(1))).isEmpty();
        assertThat(after(Duration.ofMillis(1))).containsExactly(new Command.RequestSynthesis(1));
        assertThat(after(SynthesisRequests.PATIENCE)).containsExactly(new Command.RequestSynthesis(1));

        List<Command> last = after(SynthesisRequests.PATIENCE);

        assertThat(table.run.status()).isEqualTo("failed");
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

        table.on(Table.result(1));

        assertThat(table.run.status()).isEqualTo("succeeded");
    }

    private List<Command> after(Duration time) {
        table.now = table.now.plus(time);
        return table.on(new Input.Tick());
    }
}
