package dev.conclave.sandbox.e2b;

import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox that is a micro-VM. It is paid for by the second, so it is killed as soon as its main process has ended. */
final class E2bSandbox implements Sandbox {
    static final int KILLED = 137;

    private static final Logger LOG = LoggerFactory.getLogger(E2bSandbox.class);
    private static final Duration LONGEST_ROUND = Duration.ofSeconds(30);
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);

    private final ControlPlane api;
    private final LauncherScript keeper;
    private final String id;
    private final @Nullable Image image;
    private final Duration lease;
    private final BooleanSupplier abandoned;
    private final Runnable onRemoval;
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();
    private final Semaphore changed = new Semaphore(0);
    private volatile boolean killing;
    private volatile boolean gone;

    /** Watches the sandbox and renews its lease until it has ended, or its backend has abandoned it. */
    E2bSandbox(
            ControlPlane api,
            LauncherScript keeper,
            String id,
            @Nullable Image image,
            Duration lease,
            BooleanSupplier abandoned,
            Runnable onRemoval) {
        this.api = api;
        this.keeper = keeper;
        this.id = id;
        this.image = image;
        this.lease = lease;
        this.abandoned = abandoned;
        this.onRemoval = onRemoval;
        Thread.ofVirtual().name("exit-" + id).start(this::watch);
    }

    /** False if it is left to a sweep, and failing that to E2B's time-out. */
    static boolean killOrLog(ControlPlane api, String id) {
        try {
            api.kill(id);
            return true;
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("id", id)
                    .addKeyValue("cause", e.getMessage())
                    .log("Could not kill a sandbox, and will try again");
            return false;
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Optional<Image> image() {
        return Optional.ofNullable(image);
    }

    @Override
    public CompletableFuture<Exit> exit() {
        return exit;
    }

    @Override
    public void pause() {
        if (!exit.isDone()) {
            api.pause(id);
        }
    }

    @Override
    public void resume() {
        if (!exit.isDone()) {
            api.resume(id);
            changed.release();
        }
    }

    /** A sandbox that is paused or out of reach gets no signal, which the kill that follows makes up for. */
    @Override
    public void terminate() {
        try {
            if (!exit.isDone()) {
                keeper.terminate();
            }
        } catch (SandboxException e) {
            LOG.atInfo()
                    .addKeyValue("id", id)
                    .addKeyValue("cause", e.getMessage())
                    .log("Could not signal a sandbox");
        }
    }

    @Override
    public void kill() {
        killing = true;
        if (!gone) {
            api.kill(id);
            gone = true;
        }
        end(new Exit(KILLED, false, ""));
    }

    @Override
    public void remove() {
        killing = true;
        killAndEnd(new Exit(KILLED, false, ""));
        onRemoval.run();
    }

    /** A call that fails proves nothing until a whole lease has passed with no renewal: then E2B has killed it. */
    private void watch() {
        Duration round = shorter(lease.dividedBy(4), LONGEST_ROUND);
        long lapses = System.nanoTime() + lease.toNanos();
        boolean paused = false;
        Duration retry = FIRST_RETRY;
        try {
            while (!exit.isDone() && !abandoned.getAsBoolean()) {
                try {
                    Optional<Vm> vm = api.find(id);
                    if (vm.isEmpty()) {
                        gone = true;
                        end(vanished());
                        return;
                    }
                    paused = vm.get().paused();
                    if (paused) {
                        rest(round);
                        retry = FIRST_RETRY;
                        lapses = System.nanoTime() + lease.toNanos();
                        continue;
                    }
                    api.renew(id);
                    long renewed = System.nanoTime();
                    lapses = renewed + lease.toNanos();
                    keeper.await(round).ifPresent(this::killAndEnd);
                    // An agent can make its daemon answer at once, and must not so use up the account's rate limit.
                    rest(round.minusNanos(System.nanoTime() - renewed));
                    retry = FIRST_RETRY;
                } catch (RuntimeException e) {
                    LOG.atDebug()
                            .addKeyValue("id", id)
                            .addKeyValue("cause", e.toString())
                            .log("Could not watch a sandbox");
                    if (!paused && lapses - System.nanoTime() < 0 && !abandoned.getAsBoolean()) {
                        end(new Exit(KILLED, false, "Its lease could not be renewed. " + SandboxException.reason(e)));
                    }
                    rest(retry);
                    retry = shorter(retry.multipliedBy(2), round);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Duration shorter(Duration one, Duration other) {
        return one.compareTo(other) < 0 ? one : other;
    }

    private Exit vanished() {
        return new Exit(
                KILLED,
                false,
                killing
                        ? ""
                        : "E2B no longer has the sandbox. Someone killed it, or it ran as long as your E2B plan allows.");
    }

    private void killAndEnd(Exit how) {
        if (!gone && killOrLog(api, id)) {
            gone = true;
        }
        end(how);
    }

    private void end(Exit how) {
        exit.complete(how);
        changed.release();
    }

    private void rest(Duration atMost) throws InterruptedException {
        boolean _ = changed.tryAcquire(atMost.toMillis(), TimeUnit.MILLISECONDS);
    }
}
