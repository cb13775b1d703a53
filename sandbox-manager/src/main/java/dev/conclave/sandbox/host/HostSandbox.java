package dev.conclave.sandbox.host;

import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.OutputTail;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/** A sandbox that is a session of processes on this machine. */
final class HostSandbox implements Sandbox {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** The number of the main process in a new PID namespace, after bubblewrap's own init. */
    private static final int FIRST_AFTER_INIT = 2;

    private final String id;
    private final Path folder;
    private final Process leader;
    private final boolean namespaced;
    private final long memoryBytes;
    private final Runnable onRemoval;
    private final OutputTail output = new OutputTail();
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();
    private volatile boolean outOfMemory;
    private volatile String remark = "";

    /** The leader is the main process or, when {@code namespaced}, the bubblewrap that runs it. */
    HostSandbox(String id, Path folder, Process leader, boolean namespaced, long memoryBytes, Runnable onRemoval) {
        this.id = id;
        this.folder = folder;
        this.leader = leader;
        this.namespaced = namespaced;
        this.memoryBytes = memoryBytes;
        this.onRemoval = onRemoval;
        Thread reader = Thread.ofPlatform().daemon().name("output-" + id).start(this::readOutput);
        Thread.ofVirtual().name("exit-" + id).start(() -> awaitExit(reader));
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Optional<Image> image() {
        return Optional.empty();
    }

    @Override
    public CompletableFuture<Exit> exit() {
        return exit;
    }

    @Override
    public long diskBytes() throws InterruptedException {
        return DiskUsage.of(folder);
    }

    /** A process may fork just before its signal, so this goes on until a look finds none that could. */
    @Override
    public void pause() {
        var signalled = new HashSet<Long>();
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (deadline - System.nanoTime() > 0) {
            List<Long> awake = members().stream()
                    .filter(member -> signalled.add(member.pid()) || member.state() == 'R' || member.state() == 'S')
                    .map(ProcessTable.Entry::pid)
                    .toList();
            if (awake.isEmpty()) {
                return;
            }
            SystemTools.signal("STOP", awake);
        }
        throw new SandboxException("The processes of " + id + " would not stop for a pause.");
    }

    /** Children first, or a shell with job control would find its command stopped, and put it in the background. */
    @Override
    public void resume() {
        SystemTools.signal(
                "CONT",
                members().reversed().stream().map(ProcessTable.Entry::pid).toList());
    }

    @Override
    public void terminate() {
        // With no main process yet, there is nothing to be gentle with.
        main(members())
                .flatMap(main -> ProcessHandle.of(main.pid()))
                .ifPresentOrElse(ProcessHandle::destroy, this::kill);
    }

    @Override
    public void kill() {
        killMembers();
        if (exit.thenApply(_ -> false)
                .completeOnTimeout(true, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join()) {
            throw new SandboxException("The processes of " + id + " are stuck in the kernel and cannot be killed.");
        }
    }

    @Override
    public void remove() {
        try {
            kill();
        } finally {
            onRemoval.run();
        }
    }

    /**
     * Does what a control group would. Past the memory limit the largest process dies, as it does under the kernel. If
     * that is the worker or the agent itself, the whole sandbox ends, since the worker could not tell why it died.
     */
    void enforceLimits(ProcessTable table) {
        List<ProcessTable.Entry> members = exit.isDone() ? List.of() : table.family(leader.pid());
        if (members.stream().mapToInt(ProcessTable.Entry::threads).sum() > Backend.MAX_PROCESSES) {
            remark = "\nIt was killed for having more than " + Backend.MAX_PROCESSES + " processes and threads.";
            killMembers();
            return;
        }
        Map<ProcessTable.Entry, Long> memory =
                members.stream().collect(Collectors.toMap(member -> member, ProcessTable.Entry::privateBytes));
        if (memory.values().stream().mapToLong(Long::longValue).sum() <= memoryBytes) {
            return;
        }
        ProcessTable.Entry largest =
                Collections.max(memory.entrySet(), Map.Entry.comparingByValue()).getKey();
        long main = main(members).map(ProcessTable.Entry::pid).orElse(largest.pid());
        if (largest.pid() == main || largest.parent() == main) {
            outOfMemory = true;
            killMembers();
        } else {
            ProcessHandle.of(largest.pid()).ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    private Optional<ProcessTable.Entry> main(List<ProcessTable.Entry> members) {
        if (!namespaced) {
            return members.stream()
                    .filter(member -> member.pid() == leader.pid())
                    .findFirst();
        }
        Set<Long> init = members.stream()
                .filter(member -> member.parent() == leader.pid())
                .map(ProcessTable.Entry::pid)
                .collect(Collectors.toSet());
        return members.stream()
                .filter(member -> init.contains(member.parent()) && member.innerPid() == FIRST_AFTER_INIT)
                .findFirst();
    }

    /** None after the exit, when the leader's number may be another process's. */
    private List<ProcessTable.Entry> members() {
        return exit.isDone() ? List.of() : ProcessTable.read().family(leader.pid());
    }

    private synchronized void killMembers() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (var left = members(); !left.isEmpty() && deadline - System.nanoTime() > 0; left = members()) {
            // All are looked up first, which leaves the worker no time to take the kill for its agent's own end.
            left.stream()
                    .flatMap(member -> ProcessHandle.of(member.pid()).stream())
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
            LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
        }
    }

    private void readOutput() {
        try (InputStream in = leader.getInputStream()) {
            in.transferTo(output);
        } catch (IOException e) {
            remark = "\nIts output could not be read: " + e.getMessage();
        }
    }

    private void awaitExit(Thread reader) {
        int code = leader.onExit().join().exitValue();
        try {
            killMembers();
            reader.join(Duration.ofSeconds(1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            exit.complete(new Exit(code, outOfMemory, (output.text() + remark).strip()));
        }
    }
}
