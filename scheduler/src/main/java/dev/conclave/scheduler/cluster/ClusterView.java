package dev.conclave.scheduler.cluster;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.BudgetState;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.ProviderState;
import dev.conclave.schemas.Topics;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Follows the heartbeats. */
public final class ClusterView implements AutoCloseable {
    public static final String RUN_API = "run-api";

    private static final String MANAGER = "sandbox-manager";
    public static final String GATEWAY = "gateway";
    private static final String AUDIT = "audit-service";
    private static final List<String> OTHERS = List.of(MANAGER, "worker-bridge", GATEWAY, AUDIT, "synthesis-service");
    private static final Duration PROBE = Duration.ofSeconds(2);

    private final Clock clock;
    private final CompactedView<Heartbeat> view;
    private final AtomicReference<HeartbeatLog> presence;

    /** The listener is run when a manager has come or gone, or offers something else. It must not block. */
    public ClusterView(Platform platform, Runnable listener) {
        clock = platform.clock();
        view = CompactedView.open(platform.kafka(), Topics.HEARTBEATS);
        presence = new AtomicReference<>(HeartbeatLog.startingAt(RUN_API + "/" + platform.node(), clock.instant()));
        view.addListener((key, beat) -> {
            HeartbeatLog.Heard before = known().heard().get(key);
            presence.updateAndGet(known -> known.with(key, beat, clock.instant()));
            if (key.startsWith(MANAGER)
                    && (before == null || !offerIn(before.beat()).equals(offerIn(beat)))) {
                listener.run();
            }
        });
        // What the topic held from before this process may be the last word of one that was killed.
        Instant processStart =
                Instant.ofEpochMilli(ManagementFactory.getRuntimeMXBean().getStartTime());
        Instant now = clock.instant();
        view.all().forEach((key, beat) -> {
            Instant sent = beat.getTime().isAfter(now) ? now : beat.getTime();
            if (sent.isAfter(processStart) && !beat.getService().equals(RUN_API)) {
                presence.updateAndGet(known -> known.heard().containsKey(key) ? known : known.with(key, beat, sent));
            }
        });
    }

    /** The listener is told of each later heartbeat, and must not block. */
    public void addListener(CompactedView.Listener<Heartbeat> listener) {
        view.addListener(listener);
    }

    public List<Heartbeat> live() {
        return known().live(clock.instant());
    }

    /** The other services of which no instance is alive. */
    public List<String> missingServices() {
        return OTHERS.stream().filter(service -> instancesOf(service).isEmpty()).toList();
    }

    /** A late heartbeat may only mean a busy machine, so then the broker is asked. */
    public boolean brokerAnswers() {
        return known().hears(clock.instant()) || view.catchUp(PROBE);
    }

    /** The live managers, by node. */
    public Map<String, ManagerState> managers() {
        var managers = new TreeMap<String, ManagerState>();
        instancesOf(MANAGER)
                .forEach(beat ->
                        Optional.ofNullable(beat.getManager()).ifPresent(state -> managers.put(beat.getNode(), state)));
        return managers;
    }

    /** The aliases of the backends that some live manager has tried, and found ready. */
    public Set<String> readyBackends() {
        return readyAmong(managers().values());
    }

    public static Set<String> readyAmong(Collection<ManagerState> managers) {
        return managers.stream()
                .flatMap(manager -> manager.getBackends().stream())
                .filter(BackendState::getReady)
                .map(BackendState::getAlias)
                .collect(Collectors.toSet());
    }

    /** Whether a manager that is alive would have been heard by now. */
    public boolean heardAll() {
        return known().heardAll(clock.instant());
    }

    public boolean isManagerSilent(String node) {
        return known().isSilent(MANAGER + "/" + node, clock.instant());
    }

    public List<ProviderState> providers() {
        return instancesOf(GATEWAY).stream()
                .flatMap(beat -> Optional.ofNullable(beat.getGateway()).stream())
                .flatMap(gateway -> gateway.getProviders().stream())
                .distinct()
                .toList();
    }

    /** The named budgets. Of what several gateways say of one, the latest word is that with the most spent. */
    public List<BudgetState> budgets() {
        Comparator<BudgetState> age = Comparator.comparing(BudgetState::getResetsAt)
                .thenComparing(budget -> new BigDecimal(budget.getSpentUsd()))
                .thenComparing(BudgetState::getExhausted);
        var byName = new TreeMap<String, BudgetState>();
        instancesOf(GATEWAY).stream()
                .flatMap(beat -> Optional.ofNullable(beat.getGateway()).stream())
                .flatMap(gateway -> gateway.getBudgets().stream())
                .forEach(budget -> byName.merge(budget.getName(), budget, BinaryOperator.maxBy(age)));
        return List.copyOf(byName.values());
    }

    public boolean hasGateway() {
        return !instancesOf(GATEWAY).isEmpty();
    }

    /**
     * The names of the providers that have a key.
     *
     * @throws UnavailableException if no gateway is there to tell
     */
    public Set<String> providerNames() {
        if (!hasGateway()) {
            throw new UnavailableException(
                    "No gateway is running, so the default model is not known. Start the gateway, or name a model.");
        }
        return providers().stream().map(ProviderState::getName).collect(Collectors.toSet());
    }

    /**
     * Where the audit service that spoke last serves.
     *
     * @throws UnavailableException if none is alive
     */
    public String auditUrl() {
        return instancesOf(AUDIT).stream()
                .max(Comparator.comparing(Heartbeat::getTime))
                .map(Heartbeat::getUrl)
                .orElseThrow(() -> new UnavailableException("The audit service is not running. Try again once it is."));
    }

    @Override
    public void close() {
        view.close();
    }

    private static List<?> offerIn(@Nullable Heartbeat beat) {
        ManagerState manager = beat == null ? null : beat.getManager();
        return manager == null ? List.of() : List.of(manager.getSlots(), manager.getBackends());
    }

    private HeartbeatLog known() {
        return requireNonNull(presence.get());
    }

    private List<Heartbeat> instancesOf(String service) {
        return live().stream().filter(beat -> beat.getService().equals(service)).toList();
    }
}
