package dev.conclave.sandbox.host;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.schemas.BackendState;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Plain processes of the server's user, with folders and an environment of their own. It isolates nothing. */
public final class ProcessBackend implements Backend {
    public static final String ALIAS = BackendKind.PROCESS.alias();

    private static final List<String> UNENFORCED = Stream.concat(
                    Stream.of("isolation", "network", "mounts", "user"), HostSandboxes.UNENFORCED.stream())
            .toList();

    private final Machine machine;
    private final HostSandboxes sandboxes;

    public ProcessBackend(Machine machine) {
        this.machine = machine;
        sandboxes = new HostSandboxes(machine.scratch(), ALIAS, false);
    }

    @Override
    public String alias() {
        return ALIAS;
    }

    @Override
    public BackendState probe() {
        var state = BackendState.newBuilder().setAlias(ALIAS).setUnenforced(UNENFORCED);
        try {
            List.of("setsid", "setpriv").forEach(SystemTools::path);
            return state.setReady(true)
                    .setDetail("plain processes, with no isolation")
                    .build();
        } catch (SandboxException e) {
            return state.setDetail(SandboxException.reason(e)).build();
        }
    }

    @Override
    public String runtimeFolder() {
        return machine.runtime().toString();
    }

    @Override
    public Sandbox start(SandboxLaunch launch) {
        // When the server dies, the worker gets SIGTERM and stops its agent.
        var command = new ArrayList<>(List.of(SystemTools.path("setpriv"), "--pdeathsig", "TERM", "--"));
        command.addAll(launch.command());
        return sandboxes.start(launch, folder -> {
            Files.createSymbolicLink(folder.resolve("sockets"), machine.sockets());
            var variables = new HashMap<>(Layout.variables(
                    // The path of a socket may have only 106 bytes, and this one is short wherever the home is.
                    "/proc/self/cwd/sockets",
                    Files.createDirectory(folder.resolve("workspace")).toString(),
                    Files.createDirectory(folder.resolve("state")).toString(),
                    Files.createDirectory(folder.resolve("home")).toString(),
                    Files.createDirectory(folder.resolve("tmp")).toString()));
            variables.put(WorkerVariables.PROGRAMS_ID, HostView.programsId(machine.searchPath()));
            return HostSandboxes.process(
                            command, variables, machine.searchPath().toString())
                    .directory(folder.toFile());
        });
    }

    @Override
    public Optional<Sandbox> adopt(String sandboxId) {
        return Optional.empty();
    }

    @Override
    public void sweep() {
        sandboxes.sweep();
    }

    @Override
    public void close() {
        sandboxes.close();
    }
}
