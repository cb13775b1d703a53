package dev.conclave.bridge.connections;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How far the audit trail has come in each partition of the events, by the audit services' heartbeats. The trail takes a
 * partition in order, so an agent that ran far ahead of it would delay every other run there.
 *
 * <p>It only evens out the pace. Nobody waits for a trail that has stopped, or whose progress cannot be read.
 */
public final class TrailProgress implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TrailProgress.class);
    private static final Duration STALL = HeartbeatSender.INTERVAL.plusSeconds(1);

    private final KafkaSettings kafka;
    private final Map<Integer, Long> stored = new HashMap<>();
    private final Set<Integer> stalled = new HashSet<>();
    private @Nullable CompletableFuture<CompactedView<Heartbeat>> view;

    public TrailProgress(KafkaSettings kafka) {
        this.kafka = kafka;
    }

    /** Returns once the trail has that record, or has stood still for a few seconds. */
    synchronized void await(RecordMetadata record) throws InterruptedException {
        int partition = record.partition();
        long seen = offsetIn(partition);
        long deadline = System.nanoTime() + STALL.toNanos();
        while (seen < record.offset() && !stalled.contains(partition)) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            if (offsetIn(partition) != seen) {
                seen = offsetIn(partition);
                deadline = System.nanoTime() + STALL.toNanos();
            } else if (deadline - System.nanoTime() <= 0) {
                stalled.add(partition);
            }
        }
    }

    /** Begins to listen. Most agents never say enough to need it. */
    synchronized void follow() {
        if (view == null) {
            view = CompletableFuture.supplyAsync(this::open, Thread::startVirtualThread);
            var _ = view.exceptionally(fault -> {
                LOG.atWarn()
                        .addKeyValue("cause", fault.toString())
                        .log("Cannot read the heartbeats, so an agent that prints much may delay others");
                return null;
            });
        }
    }

    @Override
    public synchronized void close() {
        if (view != null) {
            var _ = view.thenAccept(CompactedView::close);
        }
    }

    private CompactedView<Heartbeat> open() {
        CompactedView<Heartbeat> beats = CompactedView.open(
                kafka, Topics.HEARTBEATS, (_, beat) -> beat.getStoredOffsets().isEmpty() ? null : beat);
        beats.addListener((_, beat) -> Optional.ofNullable(beat).ifPresent(this::note));
        beats.all().values().forEach(this::note);
        return beats;
    }

    private synchronized void note(Heartbeat beat) {
        beat.getStoredOffsets().forEach((number, offset) -> {
            int partition = Integer.parseInt(number);
            if (offset > offsetIn(partition)) {
                stored.put(partition, offset);
                stalled.remove(partition);
            }
        });
        notifyAll();
    }

    private long offsetIn(int partition) {
        return stored.getOrDefault(partition, -1L);
    }
}
