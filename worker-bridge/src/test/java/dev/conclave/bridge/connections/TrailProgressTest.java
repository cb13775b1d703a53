package dev.conclave.bridge.connections;

import static org.awaitility.Awaitility.await;

import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("server")
class TrailProgressTest {
    @Test
    void shouldHoldAnAgentBackUntilTheTrailHasCaughtUpButNotForATrailThatStandsStill() throws Exception {
        try (TestPlatform platform = TestPlatform.create("");
                var trail = new TrailProgress(platform.platform().kafka())) {
            trail.follow();
            Thread ahead = awaiting(trail, 0, 1000);
            for (long offset = 996; offset < 1000; offset++) {
                tell(platform, offset);
                await().during(Duration.ofMillis(300)).until(ahead::isAlive);
            }

            tell(platform, 1000);
            await().until(() -> !ahead.isAlive());

            Thread untold = awaiting(trail, 1, 1000);
            await().until(() -> !untold.isAlive());
        }
    }

    private static Thread awaiting(TrailProgress trail, int partition, long offset) {
        return Thread.startVirtualThread(new FutureTask<>(() -> {
            trail.await(new RecordMetadata(new TopicPartition("events", partition), offset, 0, 0, 0, 0));
            return offset;
        }));
    }

    private static void tell(TestPlatform platform, long offset) {
        platform.publish(
                Topics.HEARTBEATS,
                "audit-service/one",
                Heartbeat.newBuilder()
                        .setService("audit-service")
                        .setNode("one")
                        .setTime(Instant.now())
                        .setStoredOffsets(Map.of("0", offset))
                        .build());
    }
}
