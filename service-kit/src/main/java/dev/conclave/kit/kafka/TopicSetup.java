package dev.conclave.kit.kafka;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the topics that are missing, and leaves the others as the operator made them. */
public final class TopicSetup {
    private static final int EVENT_PARTITIONS = 4;

    private TopicSetup() {}

    public static void createMissing(KafkaSettings kafka) throws IOException, InterruptedException {
        try (Admin admin = Admin.create(kafka.client(Map.of("default.api.timeout.ms", 30_000)))) {
            Set<String> existing = admin.listTopics().names().get();
            List<NewTopic> missing = topics(kafka.topicPrefix())
                    .filter(topic -> !existing.contains(topic.name()))
                    .toList();
            for (KafkaFuture<Void> creation :
                    admin.createTopics(missing).values().values()) {
                awaitUnlessTwin(creation);
            }
        } catch (ExecutionException e) {
            throw new IOException(
                    "Could not set up the topics on " + kafka + ": " + e.getCause()
                            + ". Check kafka.bootstrap_servers and kafka.properties.",
                    e);
        }
    }

    /** Another node may be creating the same topic. */
    private static void awaitUnlessTwin(KafkaFuture<Void> creation) throws InterruptedException, ExecutionException {
        try {
            creation.get();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /** Every topic as it would be created. */
    public static Stream<NewTopic> topics(String prefix) {
        Map<String, String> history = Map.of("retention.ms", millis(Duration.ofDays(30)));
        // Only closed segments are compacted, so they are closed often: every service reads these topics whole.
        Map<String, String> state = Map.of(
                "cleanup.policy", "compact",
                "segment.ms", millis(Duration.ofMinutes(10)),
                "delete.retention.ms", millis(Duration.ofDays(1)));
        // A dead letter is a record of the largest size that its topic took, and then some headers.
        Map<String, String> deadLetters = Map.of("retention.ms", "-1", "max.message.bytes", Integer.toString(4 << 20));
        return Stream.concat(
                Topics.ALL.stream()
                        .map(topic -> topic(
                                topic.name(prefix),
                                topic.equals(Topics.EVENTS) ? EVENT_PARTITIONS : 1,
                                topic.compacted() ? state : history)),
                Stream.of(topic(prefix + Topics.DEAD_LETTERS, 1, deadLetters)));
    }

    private static NewTopic topic(String name, int partitions, Map<String, String> settings) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    private static String millis(Duration duration) {
        return Long.toString(duration.toMillis());
    }
}
