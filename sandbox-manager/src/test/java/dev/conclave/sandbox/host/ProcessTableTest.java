package dev.conclave.sandbox.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.sandbox.host.ProcessTable.Entry;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProcessTableTest {
    private static final long LEADER = 32_000;

    @Test
    void shouldListParentsBeforeTheirChildrenAfterTheNumbersHaveWrapped() {
        var init = new Entry(1, 'S', 0, 1, 1);
        var command = new Entry(300, 'S', 400, LEADER, 1);
        var detached = new Entry(400, 'S', 500, 400, 1);
        var script = new Entry(500, 'S', LEADER, LEADER, 1);
        var orphan = new Entry(600, 'S', 1, LEADER, 1);
        var zombie = new Entry(700, 'Z', LEADER, LEADER, 1);
        var leader = new Entry(LEADER, 'S', 1, LEADER, 1);

        List<Entry> family =
                new ProcessTable(List.of(init, command, detached, script, orphan, zombie, leader)).family(LEADER);

        assertThat(family)
                .containsExactlyInAnyOrder(leader, script, detached, command, orphan)
                .containsSubsequence(leader, script, detached, command);
    }
}
