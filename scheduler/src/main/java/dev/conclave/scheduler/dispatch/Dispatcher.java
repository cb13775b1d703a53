package dev.conclave.scheduler.dispatch;

import dev.conclave.kit.database.Database;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.placement.Placement;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.SlotNeeds;
import dev.conclave.scheduler.store.FreezeStore;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.Freeze;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the decisions that span runs: who gets a free slot, whose manager is silent, whose deadline has passed. It
 * wakes when a run's needs change, and on heartbeats, which are its clock. It begins with the {@link TopicReconciler}.
 */
public final class Dispatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private final Database database;
    private final RunStore store;
    private final FreezeStore freezes;
    private final SettingsService settings;
    private final RunUpdater updater;
    private final TopicReconciler reconciler;
    private final ClusterView cluster;
    private final DispatcherWakeup wakeup;
    private final Clock clock;
    private final Thread thread;
    private volatile boolean closed;

    public Dispatcher(
            Database database,
            RunStore store,
            FreezeStore freezes,
            SettingsService settings,
            RunUpdater updater,
            TopicReconciler reconciler,
            ClusterView cluster,
            DispatcherWakeup wakeup,
            Clock clock) {
        this.database = database;
        this.store = store;
        this.freezes = freezes;
        this.settings = settings;
        this.updater = updater;
        this.reconciler = reconciler;
        this.cluster = cluster;
        this.wakeup = wakeup;
        this.clock = clock;
        thread = Thread.ofPlatform().daemon().name("dispatcher").start(this::dispatchUntilClosed);
    }

    @Override
    public void close() {
        closed = true;
        wakeup.signal();
        try {
            thread.join(Duration.ofSeconds(5));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void dispatchUntilClosed() {
        boolean reconciled = false;
        boolean failing = false;
        for (wakeup.await(); !closed; wakeup.await()) {
            try {
                if (!reconciled) {
                    reconciler.reconcile();
                    reconciled = true;
                }
                database.transactions().executeWithoutResult(_ -> dispatch());
                failing = false;
            } catch (RuntimeException e) {
                if (!failing) {
                    LOG.warn("Could not schedule, and will keep trying", e);
                }
                failing = true;
            }
        }
    }

    private void dispatch() {
        store.lockSlots();
        List<Freeze> frozen = freezes.all();
        var needs = new LinkedHashMap<String, SlotNeeds>();
        for (RunStore.Unfinished run : store.unfinished()) {
            boolean held = frozen.stream()
                    .map(Freeze::getProfile)
                    .anyMatch(profile -> profile == null || profile.equals(run.profile()));
            needs.put(run.id(), held ? run.needs().frozen() : run.needs());
        }
        Map<String, List<Input>> placements =
                Placement.decide(needs, cluster.managers(), settings.capacity(), cluster.heardAll());
        needs.forEach((id, need) -> {
            var inputs = new ArrayList<>(placements.getOrDefault(id, List.of()));
            need.nodes().stream()
                    .distinct()
                    .filter(cluster::isManagerSilent)
                    .forEach(node -> inputs.add(new Input.ManagerSilent(node)));
            if (need.deadline() != null && !clock.instant().isBefore(need.deadline())) {
                inputs.add(new Input.Tick());
            }
            if (!inputs.isEmpty()) {
                apply(id, inputs);
            }
        });
    }

    private void apply(String runId, List<Input> inputs) {
        try {
            updater.apply(runId, inputs);
        } catch (RuntimeException e) {
            LOG.atWarn().addKeyValue("run", runId).setCause(e).log("Could not schedule a run, and will try again");
        }
    }
}
