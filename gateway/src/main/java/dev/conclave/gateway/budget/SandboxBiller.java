package dev.conclave.gateway.budget;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.SandboxMeter;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the meters on the control topic, and charges them while this gateway has the lease. Another takes over a second
 * after the holder has stopped. A charge may be made twice without harm, so in doubt a gateway charges.
 */
public final class SandboxBiller extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxBiller.class);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration LEASE = TICK.multipliedBy(2);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(2);

    private final SandboxBillStore bills;
    private final CompactedView<ControlState> control;
    private final BudgetMonitor monitor;
    private final Clock clock;
    private final String node;
    /** The meters of each run as they were last charged. While none of them runs or changes, nothing is owed. */
    private final Map<String, List<SandboxMeter>> charged = new HashMap<>();

    private boolean failing;

    public SandboxBiller(
            Database database,
            Outbox outbox,
            EventFactory events,
            NamedBudgetStore named,
            BudgetMonitor monitor,
            CompactedView<ControlState> control,
            String node,
            Clock clock) {
        super("gateway-meters", TICK, CLOSING_PATIENCE);
        this.bills = new SandboxBillStore(database, outbox, events, named);
        this.monitor = monitor;
        this.control = control;
        this.clock = clock;
        this.node = node;
        control.addListener((_, _) -> wake());
    }

    @Override
    protected void pass() {
        Map<String, List<SandboxMeter>> byRun = control.all().values().stream()
                .flatMap(state -> Stream.ofNullable(state.getMeter()))
                .collect(Collectors.groupingBy(SandboxMeter::getRunId));
        charged.keySet().retainAll(byRun.keySet());
        long lookedAt = System.nanoTime() - 2 * TICK.toNanos();
        for (Map.Entry<String, List<SandboxMeter>> run : byRun.entrySet()) {
            if (System.nanoTime() - lookedAt > TICK.toNanos()) {
                // One that is cut off from Kafka misses new meters, and must leave the lease to a gateway that sees
                // them.
                if (control.isCurrent(TICK) && !bills.holdLease(node, LEASE)) {
                    return;
                }
                lookedAt = System.nanoTime();
            }
            charge(run.getKey(), run.getValue());
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.warn("Could not look at the meters, and will keep trying", cause);
    }

    private void charge(String runId, List<SandboxMeter> meters) {
        if (meters.equals(charged.get(runId)) && meters.stream().allMatch(meter -> meter.getRunningSince() == null)) {
            return;
        }
        try {
            bills.charge(runId, meters, monitor.budgets(), clock.instant());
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
