package dev.conclave.scheduler.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.protocol.Status;
import org.junit.jupiter.api.Test;

class ShellTransitionsTest {
    private final RunScenario scenario =
            new RunScenario(new TestPlan().shell("s").agent("a"));

    @Test
    void shouldLetOnlyACancelledShellHandOverItsPatch() {
        scenario.start("s");
        scenario.start("a");

        scenario.on(new Input.Cancel("admin"));

        assertThat(scenario.grants).containsOnlyKeys("s-token-1");
        assertThat(scenario.grants.get("s-token-1").reportsOnly()).isTrue();
        scenario.finish("s", OutcomeTransitions.of(Status.CANCELLED));
        assertThat(scenario.grants).isEmpty();
    }

    @Test
    void shouldLeaveARevokedShellNothing() {
        scenario.start("s");

        scenario.on(new Input.Revoke("s", "admin"));

        assertThat(scenario.grants).isEmpty();
    }
}
