package dev.conclave.kit.service;

import dev.conclave.kit.kafka.Publisher;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Says every two seconds that this service is ready: from when all its beans have started until it begins to stop. */
public final class HeartbeatSender implements SmartLifecycle {
    public static final Duration INTERVAL = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(HeartbeatSender.class);

    private final String service;
    private final String node;
    private final Publisher publisher;
    private final Clock clock;
    private final Semaphore due = new Semaphore(1);
    private volatile Consumer<Heartbeat> details = _ -> {};
    private volatile @Nullable Thread sender;
    private volatile Instant acknowledged = Instant.EPOCH;

    HeartbeatSender(String service, String node, Publisher publisher, Clock clock) {
        this.service = service;
        this.node = node;
        this.publisher = publisher;
        this.clock = clock;
    }

    /** Lets the service add its own fields to each heartbeat. */
    public void describeWith(Consumer<Heartbeat> describer) {
        details = describer;
    }

    /** Sends the next heartbeat at once, because its content has changed. */
    public void beatNow() {
        due.release();
    }

    /** Whether the broker has taken one of the last five. */
    public boolean areAcknowledged() {
        return acknowledged.plus(INTERVAL.multipliedBy(5)).isAfter(clock.instant());
    }

    @Override
    public void start() {
        sender = Thread.ofPlatform().daemon().name("heartbeat-" + service).start(this::beatUntilStopped);
    }

    @Override
    public void stop() {
        Thread running = sender;
        sender = null;
        if (running != null) {
            running.interrupt();
            try {
                running.join(INTERVAL);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public boolean isRunning() {
        return sender != null;
    }

    private void beatUntilStopped() {
        String key = service + "/" + node;
        try {
            while (true) {
                boolean _ = due.tryAcquire(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                due.drainPermits();
                beat(key);
            }
        } catch (InterruptedException stopped) {
            // Closing the publisher sends it.
            var _ = publisher.publish(Topics.HEARTBEATS, key, null);
        }
    }

    /** Waits for the acknowledgement, so that no stale heartbeats pile up during an outage. */
    private void beat(String key) throws InterruptedException {
        try {
            Heartbeat heartbeat = Heartbeat.newBuilder()
                    .setService(service)
                    .setNode(node)
                    .setTime(clock.instant())
                    .build();
            details.accept(heartbeat);
            publisher.publish(Topics.HEARTBEATS, key, heartbeat).get();
            acknowledged = clock.instant();
        } catch (ExecutionException | RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("service", service)
                    .addKeyValue("cause", e.toString())
                    .log("Could not send a heartbeat");
        }
    }
}
