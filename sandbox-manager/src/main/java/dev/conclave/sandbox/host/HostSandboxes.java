package dev.conclave.sandbox.host;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Layout;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sandboxes of one backend on this machine: their folders, their launch, and the watch on their limits. */
final class HostSandboxes implements AutoCloseable {
    /** Without a control group these are watched, or not held at all. */
    static final List<String> UNENFORCED = List.of("memory_mb", "cpus", "processes", "workspace_bytes");

    private static final Logger LOG = LoggerFactory.getLogger(HostSandboxes.class);
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

    /** Fills the folder of a new sandbox, and says how to start it. */
    interface Setup {
        ProcessBuilder in(Path folder) throws IOException;
    }

    private final Path folders;
    private final boolean namespaced;
    private final Set<String> held = ConcurrentHashMap.newKeySet();
    private final Map<String, HostSandbox> live = new ConcurrentHashMap<>();
    private final Set<String> resting = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean watching = new AtomicBoolean();
    private final ScheduledExecutorService watcher;

    /** The kernel signals a child when the <em>thread</em> that started it ends, so one thread starts them all. */
    private final ExecutorService launcher;

    HostSandboxes(Path scratch, String alias, boolean namespaced) {
        this.folders = scratch.resolve(alias);
        this.namespaced = namespaced;
        launcher = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().daemon().name(alias + "-launcher").factory());
        watcher = Executors.newSingleThreadScheduledExecutor(
                Thread.ofPlatform().daemon().name(alias + "-limits").factory());
    }

    HostSandbox start(SandboxLaunch launch, Setup setup) {
        String id = Machine.newSandboxName();
        held.add(id);
        try {
            ProcessBuilder builder = setup.in(Files.createDirectories(folders.resolve(id)));
            // A session of its own has no terminal to type into, and is not reached by the server's Ctrl-C.
            builder.command().addFirst(SystemTools.path("setsid"));
            builder.environment().put("LANG", Layout.LANG);
            builder.environment().putAll(launch.environment());
            // Its input is a pipe that nothing is written to, and that the kernel closes however the server ends.
            builder.environment().put(WorkerVariables.ENDS_WITH_INPUT, "true");
            builder.redirectErrorStream(true);
            Process leader = launcher.submit(builder::start).get();
            var sandbox = new HostSandbox(
                    id, folders.resolve(id), leader, namespaced, launch.memoryBytes(), () -> release(id));
            live.put(id, sandbox);
            watchSoon();
            return sandbox;
        } catch (IOException | ExecutionException | InterruptedException | RuntimeException e) {
            release(id);
            throw new SandboxException("The sandbox could not be started: " + SandboxException.reason(e), e);
        }
    }

    Path folderOf(Sandbox sandbox) {
        return folders.resolve(sandbox.id());
    }

    /** A process with none of the server's variables. */
    static ProcessBuilder process(List<String> command, Map<String, String> variables, String path) {
        var builder = new ProcessBuilder(new ArrayList<>(command));
        builder.environment().clear();
        builder.environment().putAll(variables);
        builder.environment().put("PATH", path);
        return builder;
    }

    /** Nothing but a waiting worker runs in the sandbox, so it alone is no reason to keep watch. */
    void rest(String id) {
        resting.add(id);
    }

    void wake(String id) {
        resting.remove(id);
        watchSoon();
    }

    void sweep() {
        if (Files.isDirectory(folders)) {
            try (Stream<Path> all = Files.list(folders)) {
                all.filter(folder -> !held.contains(folder.getFileName().toString()))
                        .forEach(HostSandboxes::removeOrLog);
            } catch (IOException e) {
                throw new SandboxException("Could not list " + folders + ": " + e.getMessage(), e);
            }
        }
    }

    @Override
    public void close() {
        try {
            live.values().forEach(HostSandbox::remove);
        } finally {
            watcher.shutdownNow();
            launcher.shutdownNow();
        }
    }

    private void release(String id) {
        live.remove(id);
        resting.remove(id);
        removeOrLog(folders.resolve(id));
        held.remove(id);
    }

    static void removeOrLog(Path folder) {
        try {
            SystemTools.removeTree(folder);
        } catch (SandboxException e) {
            LOG.atWarn()
                    .addKeyValue("cause", e.getMessage())
                    .log("Could not remove a sandbox's files, and will try again");
        }
    }

    /** An idle server does not watch. */
    private void watchSoon() {
        if (!resting.containsAll(live.keySet()) && watching.compareAndSet(false, true)) {
            var _ = watcher.schedule(this::watch, WATCH_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private void watch() {
        try {
            ProcessTable table = ProcessTable.read();
            live.values().forEach(sandbox -> sandbox.enforceLimits(table));
        } catch (RuntimeException e) {
            LOG.warn("Could not check the limits of the sandboxes", e);
        }
        watching.set(false);
        watchSoon();
    }
}
