package dev.conclave.sandbox.supervision;

import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.Warmable;
import dev.conclave.sandbox.supervision.WarmPoolInventory.Shape;
import dev.conclave.schemas.SandboxSpec;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands out sandboxes, and keeps a few started for each shape that is in use. One that waits is no attempt: it has no
 * slot, no entry in the journal and no grant. So after a crash, the next manager's sweep removes it like any stray.
 */
final class WarmPool implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WarmPool.class);

    /** A start takes the cores from the agent that caused it. By this time a quick one has ended. */
    private static final Duration REFILL_DELAY = Duration.ofMillis(250);

    private static final Duration REVIEW_INTERVAL = Duration.ofSeconds(30);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(10);

    private final int size;
    private final Clock clock;
    private final WarmPoolInventory inventory;
    private final ExecutorService removers = Executors.newVirtualThreadPerTaskExecutor();

    /** One thread, so that refills never take more than one start's share of the machine. */
    private final ScheduledThreadPoolExecutor filler = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("warm-pool").factory());

    WarmPool(int size, Clock clock) {
        this.size = size;
        this.clock = clock;
        inventory = new WarmPoolInventory(size, this::discard);
        filler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        var _ = filler.scheduleWithFixedDelay(
                this::review, REVIEW_INTERVAL.toSeconds(), REVIEW_INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    /** A sandbox that no one has had: one that was waiting, or else a new one. The caller removes it. */
    IdleSandbox take(String profile, Backend backend, SandboxSpec spec) {
        if (size == 0 || !(backend instanceof Warmable warmable)) {
            return IdleSandbox.open(backend, spec, backend::start);
        }
        var shape = new Shape(profile, warmable, spec, warmable.makeup(spec));
        Optional<IdleSandbox> warm = inventory.take(shape, clock.instant());
        warm.ifPresent(idleSandbox -> warmable.onAssigned(idleSandbox.sandbox()));
        try {
            IdleSandbox idleSandbox = warm.orElseGet(() -> IdleSandbox.open(backend, spec, backend::start));
            refillSoon(shape);
            return idleSandbox;
        } catch (RuntimeException e) {
            inventory.drop(shape);
            throw e;
        }
    }

    /** Drops the sandboxes that are no longer wanted, and replaces those that have died or are out of date. */
    void review() {
        for (Shape was : inventory.inUse(clock.instant())) {
            try {
                var is = new Shape(
                        was.profile(), was.backend(), was.spec(), was.backend().makeup(was.spec()));
                inventory.renew(was, is);
                refillSoon(is);
            } catch (RuntimeException e) {
                giveUp(was, e);
            }
        }
    }

    /** Returns once no sandbox waits, not even one that was being started. */
    @Override
    public void close() {
        inventory.close();
        finish(filler);
        finish(removers);
    }

    private void refillSoon(Shape shape) {
        try {
            var _ = filler.schedule(() -> refill(shape), REFILL_DELAY.toMillis(), TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException e) {
            LOG.debug("The warm pool has closed, and is not refilled");
        }
    }

    /** Starts one and then gives way, so that a busy shape starves no other. */
    private void refill(Shape shape) {
        try {
            if (inventory.isShort(shape)) {
                inventory.put(shape, IdleSandbox.open(shape.backend(), shape.spec(), shape.backend()::startAhead));
            }
            if (inventory.isShort(shape)) {
                filler.execute(() -> refill(shape));
            }
        } catch (RuntimeException e) {
            giveUp(shape, e);
        }
    }

    /** The next agent of that shape starts its own sandbox, and is told if that fails too. */
    private void giveUp(Shape shape, RuntimeException cause) {
        LOG.atWarn()
                .addKeyValue("profile", shape.profile())
                .addKeyValue("backend", shape.backend().alias())
                .addKeyValue("cause", SandboxException.reason(cause))
                .log("Could not keep sandboxes warm");
        inventory.drop(shape);
    }

    private void discard(IdleSandbox idleSandbox) {
        removers.execute(() -> {
            try {
                idleSandbox.sandbox().remove();
            } catch (RuntimeException e) {
                LOG.atWarn().addKeyValue("cause", SandboxException.reason(e)).log("Could not remove a warm sandbox");
            }
        });
    }

    private static void finish(ExecutorService work) {
        work.shutdown();
        try {
            if (!work.awaitTermination(CLOSING_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                LOG.warn("Stopping before the warm sandboxes are gone; the next start removes them");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
