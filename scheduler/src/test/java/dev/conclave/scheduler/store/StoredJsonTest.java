package dev.conclave.scheduler.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.SlotNeeds;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredJsonTest {
    @Test
    void shouldReadAStateOfTheFirstFormatWithFieldsAbsentAndUnknown() {
        RunState run = StoredJson.read(1, """
                {"terms": {"max_concurrent": 3}, "phase": {"is": "working"}, "later": 1, "agents": [
                  {"name": "a", "outline": {"backend": "auto", "timeout_seconds": 600}, "attempt": 1,
                   "progress": {"is": "live", "node": "n", "started_at": "2026-01-01T00:00:00Z"}, "usage": {"cost_usd": 0.10}},
                  {"name": "b", "outline": {}, "progress": {"is": "waiting"}, "usage": {"cost_usd": 0}}]}""", RunState.class);

        assertThat(run.agents()).extracting(AgentState::status).containsExactly("running", "queued");
        assertThat(run.needs())
                .isEqualTo(
                        new SlotNeeds(List.of(new SlotNeeds.Ready("b", null)), 2, List.of("n"), List.of("auto"), null));
        assertThat(run.costUsd()).hasToString("0.10");
        assertThat(run.deniedHosts()).isEmpty();
    }

    @Test
    void shouldReadAPlanOfTheFirstFormat() {
        RunPlan plan = StoredJson.read(1, """
                {"task": "t", "access": {"profile": "default", "network_mode": "private"}, "max_concurrent": 3, "strategy": "none",
                 "agents": [{"names": ["a"], "timeout_seconds": 5, "settings": {"driver": "command", "command": ["ls"]},
                   "sandbox": {"backend": "auto", "image": "i", "memory_mb": 64, "cpus": 1.0, "user": "agent"}}]}""", RunPlan.class);

        assertThat(plan.access().toPolicy().getToolAllow()).isEmpty();
        assertThat(plan.agent("a").sandbox().toSpec().getMemoryMb()).isEqualTo(64);
        assertThat(plan.agent("a").settings().command()).containsExactly("ls");
    }

    @Test
    void shouldRefuseALaterFormat() {
        assertThatThrownBy(() -> StoredJson.read(StoredJson.FORMAT + 1, "{}", RunState.class))
                .hasMessageContaining("Upgrade");
    }
}
