package dev.conclave.sandbox.supervision;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.Status;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.LiveAttempt;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sees one attempt through, on a thread of its own: waits for a slot and a backend, starts the sandbox, keeps it in the
 * state that the task asks for, reports its end if the worker cannot, and removes it when the task is withdrawn.
 */
final class AttemptSupervisor {
    private static final Logger LOG = LoggerFactory.getLogger(AttemptSupervisor.class);
    private static final Duration FLUSH_GRACE = Duration.ofSeconds(10);

    /** A worker exits by itself just after its verdict. A kill would cost more, and come before the run's result. */
    private static final Duration EXIT_GRACE = Duration.ofMillis(300);

    /** What all supervisors share. {@code onChange} is told when {@link #describe} has something new. */
    record Shared(
            NodeBackends backends,
            BackendSelector placement,
            Slots slots,
            WarmPool pool,
            SnapshotCache snapshots,
            SandboxJournal journal,
            AttemptEventPublisher reports,
            long workspaceBytes,
            Clock clock,
            Runnable onChange) {}

    private final Shared shared;
    private final Attempt attempt;
    private final Semaphore changed = new Semaphore(0);
    private volatile AgentTask task;
    private volatile boolean withdrawn;
    private volatile boolean leaving;
    private volatile SandboxJournal.@Nullable Entry entry;
    private volatile @Nullable Sandbox sandbox;
    private SnapshotCache.@Nullable Lease snapshot;

    AttemptSupervisor(Shared shared, AgentTask task) {
        this.shared = shared;
        this.task = task;
        attempt = Attempt.of(task);
    }

    /** Takes over the sandbox that an earlier manager started for this attempt, if it is still there. */
    void recover() {
        shared.journal().read(attempt).ifPresent(found -> {
            entry = found;
            try {
                Backend backend = shared.backends().named(found.backend());
                if (shared.backends().state(backend).getReady()) {
                    backend.adopt(found.sandboxId()).ifPresent(adopted -> {
                        sandbox = adopted;
                        shared.slots().take(attempt);
                        // The last manager may have died between a pause, or a resume, and its note of it.
                        if (found.stopwatch().runningSince() == null) {
                            adopted.pause();
                        } else {
                            adopted.resume();
                        }
                    });
                }
            } catch (SandboxException e) {
                LOG.atWarn()
                        .addKeyValue("attempt", attempt.key())
                        .addKeyValue("cause", e.getMessage())
                        .log("Could not adopt a sandbox");
            }
        });
    }

    /** Null withdraws the task for good. */
    void update(@Nullable AgentTask wanted) {
        if (wanted == null) {
            withdrawn = true;
        } else {
            task = wanted;
        }
        wake();
    }

    /** The manager is stopping: the sandbox is left to its backend, and nothing more is reported. */
    void leave() {
        leaving = true;
        wake();
    }

    void wake() {
        changed.release();
    }

    LiveAttempt describe() {
        var live = LiveAttempt.newBuilder()
                .setRunId(attempt.runId())
                .setAgent(attempt.agent())
                .setAttempt(attempt.number());
        SandboxJournal.Entry known = entry;
        if (known != null && !BackendSelector.isLocal(task)) {
            live.setBackend(known.backend()).setSandboxId(known.sandboxId());
        }
        return live.build();
    }

    void run() {
        try {
            AgentFinished outcome = outcome();
            if (outcome != null && !withdrawn) {
                shared.reports().finished(attempt, outcome);
            }
            shared.slots().release(attempt);
            while (isWanted()) {
                awaitChange();
            }
            Sandbox ending = sandbox;
            if (withdrawn && ending != null) {
                awaitExit(ending, EXIT_GRACE);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (withdrawn) {
                removeSandbox();
                shared.journal().remove(attempt);
                if (snapshot != null) {
                    snapshot.release();
                }
            }
        }
    }

    /** How the attempt ended, with its processes dead. Null if it was withdrawn or left first. */
    private @Nullable AgentFinished outcome() throws InterruptedException {
        try {
            if (entry == null && !task.getStarted()) {
                startWhenPossible();
            }
            Sandbox started = sandbox;
            if (started != null) {
                try (var watchdog = new ResourceWatchdog(started, shared.workspaceBytes(), this::wake)) {
                    return watch(started, requireNonNull(entry), watchdog);
                }
            }
            if (!isWanted()) {
                return null;
            }
            return isStopped() ? ManagerOutcomes.stopped(task.getStopReason()) : ManagerOutcomes.lost();
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("attempt", attempt.key())
                    .addKeyValue("cause", SandboxException.reason(e))
                    .log("A sandbox failed");
            LOG.debug("The failure in full", e);
            removeSandbox();
            return isStopped() ? ManagerOutcomes.stopped(task.getStopReason()) : ManagerOutcomes.broken(e);
        }
    }

    /** Returns with no sandbox if the task is stopped or withdrawn first. It waits for no pull or unpacking to do so. */
    private void startWhenPossible() throws InterruptedException {
        var placing = new FutureTask<>(() -> shared.placement().place(BackendSelector.specOf(task), this::notice)) {
            @Override
            protected void done() {
                wake();
            }
        };
        Thread.ofVirtual().name("place-" + attempt.key()).start(placing);
        try {
            BackendSelector.Place place = null;
            while (isWanted() && !isStopped()) {
                if (place == null && placing.isDone()) {
                    place = placing.get();
                    snapshot = shared.snapshots().lease(task, place, this::wake);
                }
                if (place != null
                        && (snapshot == null || snapshot.isSettled())
                        && task.getDesired().equals(Status.RUNNING)
                        && shared.slots().tryTake(attempt)) {
                    start(place);
                    return;
                }
                awaitChange();
            }
        } catch (ExecutionException e) {
            throw new SandboxException(SandboxException.reason(e), e);
        } finally {
            placing.cancel(true);
        }
    }

    private void start(BackendSelector.Place place) throws InterruptedException, ExecutionException {
        Backend backend = place.backend();
        IdleSandbox idleSandbox = Optional.ofNullable(snapshot)
                .flatMap(lease -> lease.start(place))
                .orElseGet(() -> shared.pool().take(task.getPolicy().getProfile(), backend, place.spec()));
        Sandbox started = idleSandbox.sandbox();
        sandbox = started;
        if (!awaitRunning(started)) {
            removeSandbox();
            return;
        }
        note(new SandboxJournal.Entry(
                backend.alias(),
                started.id(),
                idleSandbox.tokenSha256(),
                started.image().orElse(null),
                place.unenforced(),
                Stopwatch.startedAt(shared.clock().instant())));
        shared.onChange().run();
    }

    /** False if the task is stopped or withdrawn first. The agent's time begins only afterwards. */
    private boolean awaitRunning(Sandbox started) throws InterruptedException, ExecutionException {
        CompletableFuture<Void> running = started.running(line -> notice("progress", line));
        var _ = running.whenComplete((_, _) -> wake());
        while (!running.isDone()) {
            if (!isWanted() || isStopped()) {
                return false;
            }
            awaitChange();
        }
        running.get();
        return true;
    }

    private @Nullable AgentFinished watch(Sandbox watched, SandboxJournal.Entry first, ResourceWatchdog watchdog)
            throws InterruptedException {
        if (!task.getStarted()) {
            shared.reports().started(task, first);
        }
        var _ = watched.exit().thenRun(this::wake);
        Instant exitSeen = null;
        while (isWanted()) {
            SandboxJournal.Entry current = requireNonNull(entry);
            Instant now = shared.clock().instant();
            SupervisionStep.Ended ended = null;
            if (watched.exit().isDone()) {
                exitSeen = exitSeen == null ? now : exitSeen;
                ended = new SupervisionStep.Ended(watched.exit().join(), Duration.between(exitSeen, now));
            }
            SupervisionStep usual = SupervisionStep.next(task, current.stopwatch(), ended, now);
            switch (watchdog.excess()
                    .<SupervisionStep>map(outcome -> new SupervisionStep.End(outcome, false))
                    .orElse(usual)) {
                case SupervisionStep.Wait(Duration atMost) -> {
                    boolean _ = changed.tryAcquire(atMost.toNanos(), TimeUnit.NANOSECONDS);
                }
                case SupervisionStep.Pause() -> {
                    watched.pause();
                    note(current.with(current.stopwatch().pausedAt(now)));
                }
                case SupervisionStep.Resume() -> {
                    watched.resume();
                    note(current.with(current.stopwatch().resumedAt(now)));
                }
                case SupervisionStep.End(AgentFinished outcome, boolean flush) -> {
                    end(watched, flush);
                    return outcome;
                }
            }
        }
        return null;
    }

    private void end(Sandbox ending, boolean flush) throws InterruptedException {
        if (flush) {
            ending.terminate();
            awaitExit(ending, FLUSH_GRACE);
        }
        ending.kill();
    }

    private static void awaitExit(Sandbox ending, Duration patience) throws InterruptedException {
        var exited = new CountDownLatch(1);
        var _ = ending.exit().thenRun(exited::countDown);
        boolean _ = exited.await(patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void removeSandbox() {
        Sandbox removed = sandbox;
        sandbox = null;
        try {
            if (removed != null) {
                removed.remove();
            }
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("attempt", attempt.key())
                    .addKeyValue("cause", SandboxException.reason(e))
                    .log("Could not remove a sandbox");
        }
    }

    private void note(SandboxJournal.Entry changedEntry) {
        shared.journal().write(attempt, changedEntry);
        entry = changedEntry;
    }

    private void notice(String level, String text) {
        if (isWanted() && !isStopped()) {
            shared.reports().notice(attempt, level, text);
        }
    }

    private void awaitChange() throws InterruptedException {
        changed.acquire();
        changed.drainPermits();
    }

    private boolean isWanted() {
        return !withdrawn && !leaving;
    }

    private boolean isStopped() {
        return task.getDesired().equals(Status.STOPPED);
    }
}
