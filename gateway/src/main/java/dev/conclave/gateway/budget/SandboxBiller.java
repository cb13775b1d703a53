package dev.conclave.gateway.budget;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.SandboxMeter;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the meters on the control topic. Every gateway charges all of them, so none depends on one being alive. */
public final class SandboxBiller implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxBiller.class);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(2);

    private final SandboxBillStore bills;
    private final CompactedView<ControlState> control;
    private final Clock clock;
    /** The meters of each run as they were last charged. While none of them runs or changes, nothing is owed. */
    private final Map<String, List<SandboxMeter>> charged = new HashMap<>();

    private final Semaphore changed = new Semaphore(1);
    private final Thread thread;
    private boolean failing;
    private volatile boolean closed;

    public SandboxBiller(
            Database database, Outbox outbox, EventFactory events, CompactedView<ControlState> control, Clock clock) {
        this.bills = new SandboxBillStore(database, outbox, events);
        this.control = control;
        this.clock = clock;
        control.addListener((_, _) -> changed.release());
        thread = Thread.ofPlatform().daemon().name("gateway-meters").start(this::chargeUntilClosed);
    }

    @Override
    public void close() {
        closed = true;
        changed.release();
        try {
            thread.join(CLOSING_PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void chargeUntilClosed() {
        try {
            while (!closed) {
                boolean _ = changed.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
                changed.drainPermits();
                Map<String, List<SandboxMeter>> byRun = control.all().values().stream()
                        .flatMap(state -> Stream.ofNullable(state.getMeter()))
                        .collect(Collectors.groupingBy(SandboxMeter::getRunId));
                charged.keySet().retainAll(byRun.keySet());
                byRun.forEach(this::charge);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void charge(String runId, List<SandboxMeter> meters) {
        if (meters.equals(charged.get(runId)) && meters.stream().allMatch(meter -> meter.getRunningSince() == null)) {
            return;
        }
        try {
            bills.charge(runId, meters, clock.instant());
            charged.put(runId, meters);
            failing = false;
        } catch (RuntimeException e) {
            if (!failing) {
                LOG.atWarn()
                        .addKeyValue("run", runId)
                        .addKeyValue("cause", e.toString())
                        .log("Could not charge sandbox time, and will keep trying");
            }
            failing = true;
        }
    }
}
