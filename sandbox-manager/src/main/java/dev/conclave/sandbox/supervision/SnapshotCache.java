package dev.conclave.sandbox.supervision;

import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.backend.SnapshotHost;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.SandboxSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The snapshots that this node has unpacked, each once for all the attempts that start from it. It only saves time:
 * an attempt that gets nothing from it unpacks its own.
 *
 * <p>One that is in use is never removed. The others go, the longest unused first, when all together pass the limit, and
 * otherwise after {@link #LONGEST_UNUSED}. A manager keeps no record of them, so its successor's sweep removes them.
 */
final class SnapshotCache implements AutoCloseable {
    static final Duration LONGEST_UNUSED = Duration.ofHours(2);

    private static final Logger LOG = LoggerFactory.getLogger(SnapshotCache.class);
    private static final Duration REVIEW_INTERVAL = Duration.ofMinutes(5);

    /** A snapshot as a backend keeps it. */
    record Unpacked(SnapshotHost.KeptFiles files, long bytes) {}

    /** Empty where keeping it would gain nothing. */
    interface Unpacker {
        Optional<Unpacked> unpack(SnapshotHost backend, SandboxSpec spec, List<String> blobs)
                throws InterruptedException;
    }

    private record Key(String backend, String programsId, String user, List<String> blobs) {}

    private static final class Entry {
        final CompletableFuture<Optional<Unpacked>> unpacked = new CompletableFuture<>();
        int users;
        boolean broken;
        Instant lastUsed = Instant.EPOCH;

        Optional<Unpacked> ifReady() {
            return unpacked.getNow(Optional.empty());
        }
    }

    /** One attempt's hold on a snapshot, from before it is unpacked until the attempt's sandbox is gone. */
    final class Lease {
        private final Key key;
        private final Entry entry;

        private Lease(Key key, Entry entry) {
            this.key = key;
            this.entry = entry;
        }

        boolean isSettled() {
            return entry.unpacked.isDone();
        }

        /** A new sandbox with its own copy. Empty if the node has none to give. */
        Optional<IdleSandbox> start(BackendSelector.Place place) {
            try {
                return entry.ifReady()
                        .map(unpacked -> IdleSandbox.open(
                                place.backend(),
                                place.spec(),
                                launch -> unpacked.files().start(told(launch))));
            } catch (SandboxException e) {
                // Someone may have pruned the engine's images.
                warn(e);
                synchronized (SnapshotCache.this) {
                    entry.broken = true;
                }
                return Optional.empty();
            }
        }

        void release() {
            synchronized (SnapshotCache.this) {
                entry.users--;
                entry.lastUsed = clock.instant();
            }
            review();
        }

        private SandboxLaunch told(SandboxLaunch launch) {
            var variables = new HashMap<>(launch.environment());
            variables.put(WorkerVariables.UNPACKED, String.join(" ", key.blobs()));
            // The programs may have been upgraded while the attempt waited, and the worker must still accept these
            // files.
            variables.put(WorkerVariables.PROGRAMS_ID, key.programsId());
            return new SandboxLaunch(launch.command(), variables, launch.spec());
        }
    }

    private final long mostBytes;
    private final Unpacker unpacker;
    private final Clock clock;
    private final Map<Key, Entry> entries = new HashMap<>();
    private final ExecutorService unpacking = Executors.newVirtualThreadPerTaskExecutor();
    private final ScheduledExecutorService reviews = Executors.newSingleThreadScheduledExecutor(
            Thread.ofVirtual().name("snapshot-cache").factory());

    /** With a limit of zero it unpacks nothing. */
    SnapshotCache(long mostBytes, Unpacker unpacker, Clock clock) {
        this.mostBytes = mostBytes;
        this.unpacker = unpacker;
        this.clock = clock;
        var _ = reviews.scheduleWithFixedDelay(
                this::review, REVIEW_INTERVAL.toSeconds(), REVIEW_INTERVAL.toSeconds(), TimeUnit.SECONDS);
    }

    /**
     * Begins to unpack what the task starts from, unless that has been done. It does not wait.
     *
     * @return null if the task starts from nothing that this backend can keep
     */
    @Nullable
    Lease lease(AgentTask task, BackendSelector.Place place, Runnable onSettled) {
        Checkout checkout = task.getAssignment().getCheckout();
        if (mostBytes == 0 || checkout == null || !(place.backend() instanceof SnapshotHost backend)) {
            return null;
        }
        if (place.spec().getRuntime() != null) {
            return null; // A runtime such as gVisor may hold a container's files where the engine cannot keep them.
        }
        String programsId = backend.programsId(place.spec());
        List<String> blobs = blobsOf(checkout, programsId);
        if (blobs.isEmpty()) {
            return null;
        }
        var key = new Key(backend.alias(), programsId, place.spec().getUser(), blobs);
        Entry entry;
        synchronized (this) {
            entry = entries.computeIfAbsent(key, _ -> begin(backend, place.spec(), blobs));
            entry.users++;
        }
        var _ = entry.unpacked.thenRun(onSettled);
        return new Lease(key, entry);
    }

    /** Removes those that are no longer worth their room. */
    void review() {
        evict(clock.instant().minus(LONGEST_UNUSED));
    }

    @Override
    public void close() {
        reviews.shutdownNow();
        unpacking.shutdownNow();
        unpacking.close();
        evict(Instant.MAX);
    }

    /** The job that prepares a run starts from an earlier run's snapshot only where that is sure to fit. */
    private static List<String> blobsOf(Checkout checkout, String programsId) {
        if (checkout.getSnapshot() != null) {
            return Stream.of(checkout.getSnapshot(), checkout.getSetupLayer())
                    .filter(Objects::nonNull)
                    .toList();
        }
        return checkout.getCachedSetups().stream()
                .filter(cached -> cached.getSameSource() && cached.getImageId().equals(programsId))
                .limit(1)
                .flatMap(cached -> Stream.of(cached.getSnapshot(), cached.getSetupLayer()))
                .filter(Objects::nonNull)
                .map(Artifact::getSha256)
                .toList();
    }

    private Entry begin(SnapshotHost backend, SandboxSpec spec, List<String> blobs) {
        var entry = new Entry();
        unpacking.execute(() -> {
            try {
                entry.unpacked.complete(unpacker.unpack(backend, spec, blobs));
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
                warn(e);
            } finally {
                entry.unpacked.complete(Optional.empty());
            }
            review();
        });
        return entry;
    }

    private void evict(Instant unusedSince) {
        var evicted = new ArrayList<Unpacked>();
        synchronized (this) {
            long bytes = entries.values().stream()
                    .flatMap(entry -> entry.ifReady().stream())
                    .mapToLong(Unpacked::bytes)
                    .sum();
            for (Map.Entry<Key, Entry> unused : Map.copyOf(entries).entrySet().stream()
                    .filter(named -> named.getValue().users == 0
                            && named.getValue().unpacked.isDone())
                    .sorted(Comparator.comparing(named -> named.getValue().lastUsed))
                    .toList()) {
                Entry entry = unused.getValue();
                Optional<Unpacked> held = entry.ifReady();
                if (held.isEmpty() || entry.broken || bytes > mostBytes || entry.lastUsed.isBefore(unusedSince)) {
                    entries.remove(unused.getKey());
                    held.ifPresent(evicted::add);
                    bytes -= held.map(Unpacked::bytes).orElse(0L);
                }
            }
        }
        evicted.forEach(unpacked -> unpacked.files().remove());
    }

    private static void warn(RuntimeException cause) {
        LOG.atWarn()
                .addKeyValue("cause", SandboxException.reason(cause))
                .log("Could not share an unpacked snapshot, so each sandbox unpacks its own");
    }
}
