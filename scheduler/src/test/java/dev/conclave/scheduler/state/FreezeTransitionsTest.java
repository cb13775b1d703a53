package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FreezeTransitionsTest {
    private final RunScenario panel = new RunScenario(TestPlan.of("a", "b", "c"));

    @BeforeEach
    void freezeWithTwoRunning() {
        panel.start("a");
        panel.start("b");
        panel.on(new Input.Freeze(true));
    }

    @Test
    void shouldPauseLiveAgentsAndLetNoGrantLapse() {
        assertThat(panel.tasks.values()).extracting(Command.WriteTask::desired).containsExactly("paused", "paused");
        assertThat(panel.grants.get("a-token-1").expiresAt()).isNull();
        assertThat(panel.on(new Input.Freeze(true))).isEmpty();

        panel.now = panel.now.plusSeconds(9000);
        panel.on(new Input.Freeze(false));

        assertThat(panel.tasks.values()).extracting(Command.WriteTask::desired).containsExactly("running", "running");
        assertThat(panel.grants.get("a-token-1").expiresAt()).isAfter(panel.now);
    }

    @Test
    void shouldKeepAFreezeAndAPauseApart() {
        panel.on(new Input.Pause(null, false, "ann"));
        assertThat(panel.tasks.get("a/1").desired()).isEqualTo("paused");

        panel.on(new Input.Pause("a", true, "ann"));
        panel.on(new Input.Freeze(false));

        assertThat(panel.tasks.get("a/1").desired()).isEqualTo("paused");
        assertThat(panel.tasks.get("b/1").desired()).isEqualTo("running");
    }

    @Test
    void shouldStillCancel() {
        panel.on(new Input.Cancel("ann"));

        assertThat(panel.tasks.values()).extracting(Command.WriteTask::desired).containsExactly("stopped", "stopped");
    }

    @Test
    void shouldTakeANewSlotForTheEndOfTheFreeze() {
        assertThat(panel.ready()).containsExactly("c");

        panel.start("c");

        assertThat(panel.tasks.values()).extracting(Command.WriteTask::desired).containsOnly("running");
    }
}
