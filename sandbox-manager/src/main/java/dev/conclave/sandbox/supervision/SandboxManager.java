package dev.conclave.sandbox.supervision;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.ManagerState;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one {@link AttemptSupervisor} for each task that is addressed to this node, and describes them in the heartbeat. */
public final class SandboxManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxManager.class);
    private static final int ANNOUNCED_AT_ONCE = 64;
    private static final Duration LAST_LOOK = Duration.ofMillis(700);
    private static final Duration CLOSING_PATIENCE = Duration.ofSeconds(15);

    private final CompactedView<AgentTask> tasks;
    private final HeartbeatSender heartbeats;
    private final AttemptSupervisor.Shared shared;
    private final Map<String, AttemptSupervisor> supervisors = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    public SandboxManager(
            Platform platform,
            SandboxSettings settings,
            Machine machine,
            BlobStore blobs,
            NodeBackends backends,
            AttemptEventPublisher publisher,
            CompactedView<AgentTask> tasks,
            HeartbeatSender heartbeats) {

        this.tasks = tasks;
        this.heartbeats = heartbeats;
        shared = new AttemptSupervisor.Shared(
                backends,
                new BackendSelector(backends, machine.offLimits()),
                new Slots(settings.slots(), () -> supervisors.values().forEach(AttemptSupervisor::wake)),
                new WarmPool(settings.warm(), platform.clock()),
                new SnapshotCache(
                        (long) settings.snapshotCacheMb() << 20,
                        new SandboxedUnpacker(blobs, platform.limits().workspaceBytes()),
                        platform.clock()),
                new SandboxJournal(platform.home().folder("attempts"), backends.noteKeepers()),
                publisher,
                platform.limits().workspaceBytes(),
                platform.clock(),
                this::announceChange);
    }

    /** The view that a manager needs. It holds nothing of another node's agents. */
    public static CompactedView<AgentTask> tasksOf(Platform platform) {
        return CompactedView.open(
                platform.kafka(),
                Topics.AGENT_TASKS,
                (_, task) -> task.getManager().equals(platform.node()) ? task : null);
    }

    /**
     * Takes over what an earlier manager left, and from then on follows the tasks.
     *
     * @return how many attempts there were to take over
     */
    public int start() {
        Collection<AgentTask> inherited = tasks.all().values();
        shared.journal().retain(inherited.stream().map(Attempt::of).toList());
        var recovered = new HashMap<String, AttemptSupervisor>();
        for (AgentTask task : inherited) {
            var supervisor = new AttemptSupervisor(shared, task);
            supervisor.recover();
            recovered.put(Attempt.of(task).key(), supervisor);
        }
        // The scheduler chooses by the first heartbeat, so that must know the backends.
        var _ = shared.backends().states();
        shared.backends().beginUpkeep();
        heartbeats.describeWith(heartbeat -> heartbeat.setManager(state()));
        synchronized (this) {
            tasks.addListener((key, _) -> reconcile(key));
            supervisors.putAll(recovered);
            Stream.concat(recovered.keySet().stream(), tasks.all().keySet().stream())
                    .distinct()
                    .forEach(this::reconcile);
            recovered.forEach(this::run);
        }
        return inherited.size();
    }

    /** Removes the warm sandboxes and those that were withdrawn until now, and leaves the rest to their backends. */
    @Override
    public void close() {
        if (!supervisors.isEmpty()) {
            tasks.catchUp(LAST_LOOK);
        }
        synchronized (this) {
            supervisors.values().forEach(AttemptSupervisor::leave);
            threads.shutdown();
        }
        shared.pool().close();
        try {
            if (!threads.awaitTermination(CLOSING_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                LOG.atWarn()
                        .addKeyValue("attempts", supervisors.keySet())
                        .log("Stopping before the backends have answered");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        shared.snapshots().close();
    }

    private synchronized void reconcile(String key) {
        AgentTask task = tasks.get(key).orElse(null);
        AttemptSupervisor supervisor = supervisors.get(key);
        if (supervisor != null) {
            supervisor.update(task);
        } else if (task != null && !threads.isShutdown()) {
            supervisor = new AttemptSupervisor(shared, task);
            supervisors.put(key, supervisor);
            run(key, supervisor);
        }
    }

    private void run(String key, AttemptSupervisor supervisor) {
        threads.execute(() -> {
            try {
                supervisor.run();
            } finally {
                supervisors.remove(key);
                announceChange();
            }
            // The key may have been written again while its sandbox was being removed.
            reconcile(key);
        });
    }

    /** A heartbeat lists every attempt, so one for each change would cost the square of their number. */
    private void announceChange() {
        if (supervisors.size() <= ANNOUNCED_AT_ONCE) {
            heartbeats.beatNow();
        }
    }

    private ManagerState state() {
        return ManagerState.newBuilder()
                .setSlots(shared.slots().size())
                .setBackends(shared.backends().states())
                .setAttempts(new TreeMap<>(supervisors)
                        .values().stream().map(AttemptSupervisor::describe).toList())
                .build();
    }
}
