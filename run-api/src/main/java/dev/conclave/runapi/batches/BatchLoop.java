package dev.conclave.runapi.batches;

import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.scheduler.RunService;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Steps every running batch whenever one of its runs ends. Any number of instances may do so at once. */
final class BatchLoop extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(BatchLoop.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);
    private static final Duration WATCH = Duration.ofMinutes(1);

    private final BatchStore store;
    private final BatchStepper stepper;
    private final RunService runs;
    private final Set<String> watched = ConcurrentHashMap.newKeySet();

    BatchLoop(BatchStore store, BatchStepper stepper, RunService runs) {
        super("batches", INTERVAL, INTERVAL);
        this.store = store;
        this.stepper = stepper;
        this.runs = runs;
    }

    /** One batch that fails does not hold up the others. */
    @Override
    protected void pass() {
        RuntimeException failure = null;
        for (String id : store.runningIds()) {
            try {
                stepper.step(id).stream()
                        .filter(watched::add)
                        .forEach(runId -> Thread.startVirtualThread(() -> watch(runId)));
            } catch (RuntimeException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("in_a_row", inARow).setCause(cause).log("A batch could not be moved on");
    }

    private void watch(String runId) {
        try {
            runs.awaitEnd(runId, WATCH);
            wake();
        } catch (InterruptedException | RuntimeException e) {
            LOG.atDebug().addKeyValue("run", runId).setCause(e).log("The next pass will find the run's end");
        } finally {
            watched.remove(runId);
        }
    }
}
