package dev.conclave.scheduler.store;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.database.NotificationListener;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hears from Postgres when a run ends, whichever instance ended it. */
public final class RunEndListener extends NotificationListener {
    static final String CHANNEL = "conclave_run_ended";

    private static final Logger LOG = LoggerFactory.getLogger(RunEndListener.class);

    public RunEndListener(DatabaseSettings database) {
        super("run-endings", database, CHANNEL);
    }

    /** Returns once the run is no longer going, the time is up, or this has stopped. */
    public void await(String runId, Duration timeout, BooleanSupplier isGoing) throws InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        try (Watch watch = watch(runId)) {
            while (deadline - System.nanoTime() > 0 && !hasStopped() && isGoing.getAsBoolean()) {
                boolean _ = watch.await(Duration.ofNanos(deadline - System.nanoTime()));
            }
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.debug("Lost the connection that hears of ended runs", cause);
    }
}
