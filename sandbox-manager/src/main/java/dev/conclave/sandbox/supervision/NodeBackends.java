package dev.conclave.sandbox.supervision;

import static java.util.Objects.requireNonNull;

import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.NoteKeeper;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.schemas.BackendState;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The backends of this node, each with what its last probe found. */
public final class NodeBackends implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NodeBackends.class);
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private final Map<String, Backend> byAlias = new LinkedHashMap<>();
    private final Map<String, BackendState> states = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<BackendState>> probes = new ConcurrentHashMap<>();
    private final ExecutorService probers = Executors.newVirtualThreadPerTaskExecutor();
    private final ScheduledExecutorService timer;

    /** Begins the first probes, which run while the rest of the service starts. */
    public NodeBackends(List<Backend> backends) {
        backends.forEach(backend -> byAlias.put(backend.alias(), backend));
        timer = Executors.newScheduledThreadPool(
                backends.size(), Thread.ofVirtual().name("backend-upkeep").factory());
        for (Backend backend : backends) {
            var _ = beginProbe(backend);
        }
    }

    Backend named(String alias) {
        Backend backend = byAlias.get(alias);
        if (backend == null) {
            throw new SandboxException("This node has no backend " + alias + ". It has " + byAlias.keySet() + ".");
        }
        return backend;
    }

    List<NoteKeeper> noteKeepers() {
        return byAlias.values().stream()
                .filter(NoteKeeper.class::isInstance)
                .map(NoteKeeper.class::cast)
                .toList();
    }

    /** What the last probe found, waiting only for the very first. */
    BackendState state(Backend backend) {
        BackendState state = states.get(backend.alias());
        return state == null ? await(backend, requireNonNull(probes.get(backend.alias()))) : state;
    }

    /** The same, but one that was not ready is asked again, since the user may just have mended it. */
    BackendState freshState(Backend backend) {
        BackendState state = state(backend);
        return state.getReady() ? state : await(backend, beginProbe(backend));
    }

    /** Its settings have changed. A probe that is under way may still have had the old ones. */
    public void probeAgain(String alias) {
        Backend backend = named(alias);
        if (!probers.isShutdown()) {
            probers.execute(() -> {
                var _ = await(backend, requireNonNull(probes.get(alias)));
                var _ = await(backend, beginProbe(backend));
            });
        }
    }

    List<BackendState> states() {
        return byAlias.values().stream().map(this::state).toList();
    }

    /** From now on probes and sweeps each backend now and then. All that is to stay must be adopted by now. */
    void beginUpkeep() {
        for (Backend backend : byAlias.values()) {
            timer.execute(() -> sweep(backend, state(backend)));
            var _ = timer.scheduleWithFixedDelay(
                    () -> sweep(backend, await(backend, beginProbe(backend))),
                    INTERVAL.toSeconds(),
                    INTERVAL.toSeconds(),
                    TimeUnit.SECONDS);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        probers.shutdownNow();
        for (Backend backend : byAlias.values()) {
            try {
                backend.close();
            } catch (RuntimeException e) {
                LOG.atWarn().addKeyValue("alias", backend.alias()).setCause(e).log("Could not close a backend");
            }
        }
    }

    /** A probe that hangs is waited for again, not joined by another. */
    private CompletableFuture<BackendState> beginProbe(Backend backend) {
        return probes.compute(
                backend.alias(),
                (_, last) ->
                        last == null || last.isDone() ? CompletableFuture.supplyAsync(backend::probe, probers) : last);
    }

    private BackendState await(Backend backend, CompletableFuture<BackendState> probe) {
        BackendState silent = BackendState.newBuilder()
                .setAlias(backend.alias())
                .setDetail("The " + backend.alias() + " backend gave no answer in " + PATIENCE.toSeconds()
                        + " s. Restart what it runs on.")
                .build();
        BackendState state = probe.copy()
                .completeOnTimeout(silent, PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
        if (!state.equals(states.put(backend.alias(), state))) {
            LOG.atInfo()
                    .addKeyValue("alias", state.getAlias())
                    .addKeyValue("ready", state.getReady())
                    .addKeyValue("detail", state.getDetail())
                    .log("Backend");
        }
        return state;
    }

    private static void sweep(Backend backend, BackendState state) {
        try {
            if (state.getReady()) {
                backend.sweep();
            }
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("alias", backend.alias())
                    .addKeyValue("cause", e.toString())
                    .log("Could not look for stray sandboxes");
        }
    }
}
