package dev.conclave.sandbox.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendContract;
import dev.conclave.sandbox.backend.TestMachine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class ProcessBackendTest extends BackendContract {
    @Override
    protected Backend newBackend(TestMachine on) throws IOException {
        return new ProcessBackend(on.machine(Map.of()));
    }

    @Override
    protected List<String> remains() throws IOException {
        return folders();
    }

    @Test
    void shouldSayThatItIsolatesNothing() {
        assertThat(backend.probe().getUnenforced()).contains("isolation", "network");
    }

    @Test
    void shouldEndASandboxThatPassesTheLimitOnProcesses() throws IOException {
        var sandbox = (HostSandbox) start("printf $$ > $SHARED/pid; touch $SHARED/ready; exec sleep 600");
        awaitFile("ready");
        long pid = Long.parseLong(Files.readString(shared.resolve("pid")));

        sandbox.enforceLimits(
                new ProcessTable(List.of(new ProcessTable.Entry(pid, 'S', 1, pid, Backend.MAX_PROCESSES))));
        assertThat(ProcessTable.read().family(pid)).hasSize(1);
        sandbox.enforceLimits(
                new ProcessTable(List.of(new ProcessTable.Entry(pid, 'S', 1, pid, Backend.MAX_PROCESSES + 1))));

        assertThat(exitOf(sandbox).output()).contains("more than 4096 processes");
    }

    @Test
    void shouldReadTheStateOfAProcessWhateverItsName() {
        var entry = ProcessTable.Entry.parse("41 (a) Z 1 (b) S 7 41 40 0 -1 4 1 0 0 0 0 0 0 0 20 0 3 0 9 8 7\n");

        assertThat(entry).isEqualTo(new ProcessTable.Entry(41, 'S', 7, 40, 3));
    }
}
