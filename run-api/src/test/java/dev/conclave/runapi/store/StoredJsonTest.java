package dev.conclave.runapi.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.runapi.plan.RunPlan;
import dev.conclave.runapi.scheduling.Agent;
import dev.conclave.runapi.scheduling.Needs;
import dev.conclave.runapi.scheduling.Run;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredJsonTest {
    @Test
    void shouldReadAStateOfTheFirstFormatWithFieldsAbsentAndUnknown() {
        Run run = StoredJson.read(1, """
                {"terms": {"max_concurrent": 3}, "phase": {"is": "working"}, "later": 1, "agents": [
                  {"name": "a", "outline": {"backend": "auto", "timeout_seconds": 600}, "attempt": 1,
                   "progress": {"is": "live", "node": "n", "started_at": "2026-01-01T00:00:00Z"}, "usage": {"cost_usd": 0.10}},
                  {"name": "b", "outline": {}, "progress": {"is": "waiting"}, "usage": {"cost_usd": 0}}]}""", Run.class);

        assertThat(run.agents()).extracting(Agent::status).containsExactly("running", "queued");
        assertThat(run.needs())
                .isEqualTo(new Needs(List.of(new Needs.Ready("b", null)), 2, List.of("n"), List.of("auto"), null));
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
        assertThatThrownBy(() -> StoredJson.read(StoredJson.FORMAT + 1, "{}", Run.class))
                .hasMessageContaining("Upgrade");
    }
}
