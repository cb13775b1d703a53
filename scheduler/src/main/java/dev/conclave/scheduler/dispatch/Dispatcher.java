package dev.conclave.scheduler.dispatch;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.placement.BackendPatience;
import dev.conclave.scheduler.placement.Demand;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.placement.Placement;
import dev.conclave.scheduler.placement.Shares;
import dev.conclave.scheduler.plan.ProfileView;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.SlotNeeds;
import dev.conclave.scheduler.store.FreezeStore;
import dev.conclave.scheduler.store.NeedsCache;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.scheduler.store.StepMarks;
import dev.conclave.schemas.ManagerState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the decisions that span runs: who gets a free slot, whose manager is silent, whose deadline has passed. It
 * wakes when a run's needs or a manager's capacity change, and every two seconds. It begins with the {@link TopicReconciler}.
 */
public final class Dispatcher extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    /** After this long it looks again, so that a great many placements keep neither a newcomer nor the lock waiting. */
    private static final Duration LONGEST_PASS = Duration.ofMillis(500);

    private final Database database;
    private final RunStore store;
    private final FreezeStore freezes;
    private final SettingsService settings;
    private final RunUpdater updater;
    private final TopicReconciler reconciler;
    private final ClusterView cluster;
    private final ProfileView profiles;
    private final StepMarks marks;
    private final Clock clock;
    private final NeedsCache needs;
    private final BackendPatience patience = new BackendPatience();
    private final Map<String, Long> lastServed = new HashMap<>();
    private long served;
    private boolean reconciled;

    public Dispatcher(
            Database database,
            RunStore store,
            FreezeStore freezes,
            SettingsService settings,
            RunUpdater updater,
            TopicReconciler reconciler,
            ClusterView cluster,
            DispatcherWakeup wakeup,
            ProfileView profiles,
            StepMarks marks,
            Clock clock) {
        super("dispatcher", HeartbeatSender.INTERVAL, Duration.ofSeconds(5));
        this.database = database;
        needs = new NeedsCache(database);
        this.store = store;
        this.freezes = freezes;
        this.settings = settings;
        this.updater = updater;
        this.reconciler = reconciler;
        this.cluster = cluster;
        this.profiles = profiles;
        this.marks = marks;
        this.clock = clock;
        wakeup.passTo(this::wake);
    }

    @Override
    protected void pass() {
        if (!reconciled) {
            reconciler.reconcile();
            reconciled = true;
        }
        database.transactions().executeWithoutResult(_ -> dispatch());
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.warn("Could not schedule, and will keep trying", cause);
    }

    private void dispatch() {
        store.lockSlots();
        List<Demand> runs = demands();
        Map<String, List<Input>> decisions = place(runs);
        lastServed.keySet().retainAll(runs.stream().map(Demand::owner).collect(Collectors.toSet()));
        Instant now = clock.instant();
        var silent = new HashMap<String, Boolean>();
        var concerned = new HashMap<String, Demand>();
        for (Demand run : runs) {
            SlotNeeds need = run.needs();
            var inputs = new LinkedHashSet<Input>();
            for (String node : need.nodes()) {
                if (silent.computeIfAbsent(node, cluster::isManagerSilent)) {
                    inputs.add(new Input.ManagerSilent(node));
                }
            }
            if (need.deadline() != null && !now.isBefore(need.deadline())) {
                inputs.add(new Input.Tick());
            }
            if (!inputs.isEmpty()) {
                decisions.computeIfAbsent(run.runId(), _ -> new ArrayList<>()).addAll(inputs);
            }
            if (decisions.containsKey(run.runId())) {
                concerned.put(run.runId(), run);
            }
        }
        carryOut(decisions, concerned);
    }

    /** In the order in which they were made, which is the fair one. */
    private void carryOut(Map<String, List<Input>> decisions, Map<String, Demand> runs) {
        long start = System.nanoTime();
        for (Map.Entry<String, List<Input>> decision : decisions.entrySet()) {
            if (System.nanoTime() - start > LONGEST_PASS.toNanos()) {
                wake();
                return;
            }
            if (decision.getValue().stream().anyMatch(Input.Placed.class::isInstance)) {
                lastServed.put(requireNonNull(runs.get(decision.getKey())).owner(), ++served);
            }
            apply(decision.getKey(), decision.getValue());
        }
    }

    private List<Demand> demands() {
        List<@Nullable String> frozen = new ArrayList<>();
        freezes.all().forEach(freeze -> frozen.add(freeze.getProfile()));
        return needs.current().stream()
                .map(run -> new Demand(
                        run.id(),
                        run.owner(),
                        run.profile(),
                        frozen.contains(null) || frozen.contains(run.profile())
                                ? run.needs().frozen()
                                : run.needs()))
                .toList();
    }

    private Map<String, List<Input>> place(List<Demand> runs) {
        Instant now = clock.instant();
        Map<String, ManagerState> managers = cluster.managers();
        if (!managers.isEmpty()) {
            patience.note(ClusterView.readyAmong(managers.values()), now);
        }
        // Until every live manager has had the time to speak, no agent fails for want of one.
        boolean heardAll = cluster.heardAll();
        return Placement.decide(
                runs,
                managers,
                settings.capacity(),
                new Shares(profiles.concurrencyLimits(), lastServed),
                (run, backend) -> !heardAll || patience.awaits(backend, marks.isInherited(run.runId()), now));
    }

    private void apply(String runId, List<Input> inputs) {
        try {
            updater.apply(runId, inputs);
        } catch (RuntimeException e) {
            LOG.atWarn().addKeyValue("run", runId).setCause(e).log("Could not schedule a run, and will try again");
        }
    }
}
