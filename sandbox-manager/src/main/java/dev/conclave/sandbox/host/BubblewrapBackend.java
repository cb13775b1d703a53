package dev.conclave.sandbox.host;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SearchPath;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.sandbox.backend.Warmable;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sandboxes made of the kernel's namespaces, with the machine's own programs in them. They die with the server. */
public final class BubblewrapBackend implements Warmable, SnapshotHost {
    public static final String ALIAS = BackendKind.BUBBLEWRAP.alias();

    private static final Logger LOG = LoggerFactory.getLogger(BubblewrapBackend.class);
    private static final Duration PROBE_PATIENCE = Duration.ofSeconds(10);
    private static final SandboxLaunch TRIAL = new SandboxLaunch(
            List.of("/bin/sh", "-c", ": > /tmp/trial"),
            Map.of(),
            SandboxSpec.newBuilder()
                    .setBackend(ALIAS)
                    .setImage("")
                    .setMemoryMb(64)
                    .setCpus(1)
                    .setUser("agent")
                    .build());

    private final Machine machine;
    private final HostSandboxes sandboxes;
    private final KeptFolders keptFolders;

    /** Finding it reads every folder on the PATH, so that is done at each probe and not at each start. */
    private volatile @Nullable HostView view;

    public BubblewrapBackend(Machine machine) {
        this.machine = machine;
        sandboxes = new HostSandboxes(machine.scratch(), ALIAS, true);
        keptFolders = new KeptFolders(machine);
    }

    @Override
    public String alias() {
        return ALIAS;
    }

    @Override
    public BackendState probe() {
        var state = BackendState.newBuilder().setAlias(ALIAS).setUnenforced(HostSandboxes.UNENFORCED);
        try {
            view = HostView.of(machine);
            Sandbox.Exit trial = outcome(start(TRIAL));
            if (trial.code() != 0) {
                return state.setDetail(diagnosis(trial.output())).build();
            }
            return state.setReady(true).setDetail(version()).build();
        } catch (RuntimeException e) {
            return state.setDetail(SandboxException.reason(e)).build();
        }
    }

    @Override
    public String runtimeFolder() {
        return Layout.RUNTIME;
    }

    @Override
    public Sandbox start(SandboxLaunch launch) {
        return startWith(launch, List.of());
    }

    @Override
    public Sandbox startWith(SandboxLaunch launch, List<GivenFile> files) {
        requireSupported(launch);
        return sandboxes.start(launch, folder -> processIn(folder, launch, files));
    }

    @Override
    public String programsId(SandboxSpec spec) {
        return requireNonNull(host().variables().get(WorkerVariables.PROGRAMS_ID));
    }

    /** An overlay needs Linux 5.11, a file system that can carry one, and for a user other than root the leave to mount. */
    @Override
    public KeptFiles keep(Sandbox ended) {
        Path kept = keptFolders.keep(sandboxes.folderOf(ended));
        boolean overlays = overlays(kept);
        return new KeptFiles() {
            @Override
            public Sandbox start(SandboxLaunch launch) {
                requireSupported(launch);
                return overlays ? startOnOverlay(kept, launch) : startOnCopy(kept, launch);
            }

            @Override
            public void remove() {
                keptFolders.remove(kept);
            }
        };
    }

    @Override
    public Makeup makeup(SandboxSpec spec) {
        HostView host = host();
        return Makeup.of(host, host.clis(), spec);
    }

    @Override
    public Sandbox startAhead(SandboxLaunch launch) {
        Sandbox sandbox = start(launch);
        sandboxes.rest(sandbox.id());
        return sandbox;
    }

    @Override
    public void onAssigned(Sandbox sandbox) {
        sandboxes.wake(sandbox.id());
    }

    @Override
    public Optional<Sandbox> adopt(String sandboxId) {
        return Optional.empty();
    }

    @Override
    public void sweep() {
        sandboxes.sweep();
        keptFolders.sweep();
    }

    @Override
    public void close() {
        sandboxes.close();
    }

    /** Why bubblewrap printed that, and what to do. */
    static String diagnosis(String output) {
        String failure = "bubblewrap cannot make a sandbox here (" + output + ").";
        if (Stream.of("namespace", "uid map", "RTM_NEWADDR").noneMatch(output::contains)) {
            return failure;
        }
        return failure + " This system forbids the namespaces that it needs. On Ubuntu, give bwrap an AppArmor profile"
                + " or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere, set"
                + " kernel.unprivileged_userns_clone=1 and user.max_user_namespaces above 0.";
    }

    private static void requireSupported(SandboxLaunch launch) {
        if (launch.asRoot()) {
            throw new SandboxException("The profile has `user: root`, which needs the docker backend: under bubblewrap"
                    + " the system's folders are read-only. Start a container engine, or set `user: agent`.");
        }
    }

    private boolean overlays(Path kept) {
        String obstacle;
        try {
            Sandbox.Exit trial = outcome(startOnOverlay(kept, TRIAL));
            if (trial.code() == 0) {
                return true;
            }
            obstacle = trial.output();
        } catch (SandboxException e) {
            obstacle = SandboxException.reason(e);
        }
        LOG.atInfo().addKeyValue("cause", obstacle).log("No overlay can be mounted, so each sandbox gets a copy");
        return false;
    }

    private Sandbox startOnOverlay(Path kept, SandboxLaunch launch) {
        return sandboxes.start(launch, folder -> {
            Path changes = Files.createDirectory(folder.resolve("changes"));
            Path work = Files.createDirectory(folder.resolve("work"));
            ProcessBuilder process = processIn(changes, launch, List.of());
            process.command().addAll(0, keptFolders.overlay(kept, changes, work));
            return process;
        });
    }

    Sandbox startOnCopy(Path kept, SandboxLaunch launch) {
        return sandboxes.start(launch, folder -> {
            SystemTools.copyTree(kept, folder);
            return processIn(folder, launch, List.of());
        });
    }

    private ProcessBuilder processIn(Path folder, SandboxLaunch launch, List<GivenFile> files) throws IOException {
        HostView host = host();
        var command = new BubblewrapCommand(machine, host, folder);
        command.fillFolder();
        for (GivenFile file : files) {
            command.give(file);
        }
        return HostSandboxes.process(command.line(program(), launch), host.variables(), host.path());
    }

    private HostView host() {
        HostView known = view;
        return known == null ? HostView.of(machine) : known;
    }

    private Path program() {
        return machine.searchPath()
                .find("bwrap")
                .orElseThrow(() -> new SandboxException(
                        "bwrap is not on the server's PATH. Install it, for instance with `apt install bubblewrap`."));
    }

    private String version() {
        List<String> command = List.of(program().toString(), "--version");
        return outcome(sandboxes.start(TRIAL, _ -> HostSandboxes.process(command, Map.of(), SearchPath.USUAL)))
                .output();
    }

    private static Sandbox.Exit outcome(Sandbox sandbox) {
        try {
            return sandbox.exit()
                    .copy()
                    .completeOnTimeout(
                            new Sandbox.Exit(1, false, "it hangs"), PROBE_PATIENCE.toSeconds(), TimeUnit.SECONDS)
                    .join();
        } finally {
            sandbox.remove();
        }
    }
}
