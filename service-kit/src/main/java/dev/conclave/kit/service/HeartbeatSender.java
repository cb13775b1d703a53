package dev.conclave.kit.service;

import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Topics;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Says every two seconds that this service is ready: from when all its beans have started until it begins to stop. */
public final class HeartbeatSender extends BackgroundLoop {
    public static final Duration INTERVAL = Duration.ofSeconds(2);

    private static final Logger LOG = LoggerFactory.getLogger(HeartbeatSender.class);

    private final String service;
    private final String node;
    private final Publisher publisher;
    private final Clock clock;
    private volatile Consumer<Heartbeat> details = _ -> {};
    private volatile Instant acknowledged = Instant.EPOCH;

    HeartbeatSender(String service, String node, Publisher publisher, Clock clock) {
        super("heartbeats", INTERVAL, Duration.ofMillis(500));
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
        wake();
    }

    /** Whether the broker has taken one of the last five. */
    public boolean areAcknowledged() {
        return acknowledged.plus(INTERVAL.multipliedBy(5)).isAfter(clock.instant());
    }

    /** The last to start, and the first to stop. */
    @Override
    public int getPhase() {
        return DEFAULT_PHASE;
    }

    /** Waits for the acknowledgement, so that no stale heartbeats pile up during an outage. */
    @Override
    protected void pass() throws InterruptedException, ExecutionException {
        Heartbeat heartbeat = Heartbeat.newBuilder()
                .setService(service)
                .setNode(node)
                .setTime(clock.instant())
                .build();
        details.accept(heartbeat);
        publisher.publish(Topics.HEARTBEATS, key(), heartbeat).get();
        acknowledged = clock.instant();
    }

    /** Closing the publisher sends it. */
    @Override
    protected void lastPass() {
        var _ = publisher.publish(Topics.HEARTBEATS, key(), null);
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn()
                .addKeyValue("service", service)
                .addKeyValue("cause", cause.toString())
                .log("Could not send a heartbeat");
    }

    private String key() {
        return service + "/" + node;
    }
}
