package dev.conclave.runapi.scheduling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ShellsTest {
    private final Table table =
            new Table("agents: [{name: s, driver: shell}, {name: a, driver: command, command: [x]}]");

    @Test
    void shouldLetOnlyACancelledShellHandOverItsPatch() {
        table.start("s");
        table.start("a");

        table.on(new Input.Cancel("admin"));

        assertThat(table.grants).containsOnlyKeys("s-token-1");
        assertThat(table.grants.get("s-token-1").reportsOnly()).isTrue();
        table.finish("s", Outcomes.of(Status.CANCELLED));
        assertThat(table.grants).isEmpty();
    }

    @Test
    void shouldLeaveARevokedShellNothing() {
        table.start("s");

        table.on(new Input.Revoke("s", "admin"));

        assertThat(table.grants).isEmpty();
    }

    @Test
    void shouldGiveAShellAnHourAndNeedNoModel() {
        Outline shell = table.run.agent("s").orElseThrow().outline();

        assertThat(shell.timeoutSeconds()).isEqualTo(3600);
        assertThat(shell.model()).isNull();
    }

    @Test
    void shouldRefuseAnotherDriversOption() {
        assertThatThrownBy(() -> new Table("agents: [{driver: shell, options: {args: [a]}}]"))
                .hasMessageContaining("is not an option of the shell driver");
        assertThatThrownBy(() -> new Table("agents: [{driver: codex, model: m, options: {detach: true}}]"))
                .hasMessageContaining("is not an option of the codex driver");
    }
}
