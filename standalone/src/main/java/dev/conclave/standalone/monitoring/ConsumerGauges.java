package dev.conclave.standalone.monitoring;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.metrics.Readings;
import io.prometheus.metrics.core.metrics.Gauge;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * The lag of this process's consumer groups, and the dead letters. It asks the broker, since a consumer that is stuck
 * fetches nothing and so would not see its own lag grow.
 */
public record ConsumerGauges(KafkaSettings kafka, List<MessageListenerContainer> listeners)
        implements Consumer<Readings> {
    private static final int PATIENCE_MS = 2000;

    @Override
    public void accept(Readings readings) {
        if (listeners.isEmpty()) {
            return;
        }
        Admin admin = Admin.create(
                kafka.client(Map.of("default.api.timeout.ms", PATIENCE_MS, "request.timeout.ms", PATIENCE_MS)));
        try {
            readings.gauge("conclave_dead_letters", "Records in the topic of dead letters.")
                    .set(unread(admin, List.of(kafka.deadLetters()), Map.of()));
            Gauge lag = readings.gauge("conclave_consumer_lag", "Records that a group has yet to commit.", "group");
            for (MessageListenerContainer listener : listeners) {
                String group = requireNonNull(listener.getGroupId());
                List<String> topics =
                        List.of(requireNonNull(listener.getContainerProperties().getTopics()));
                var committed = answer(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
                lag.labelValues(labelOf(group)).set(unread(admin, topics, committed));
            }
        } finally {
            admin.close(Duration.ZERO);
        }
    }

    /** Without the prefix, and without the id of the trail that ends the audit service's. */
    private String labelOf(String group) {
        return group.substring(kafka.topicPrefix().length()).replaceFirst("-[0-9a-f-]{36}$", "");
    }

    private static double unread(Admin admin, List<String> topics, Map<TopicPartition, OffsetAndMetadata> committed) {
        List<TopicPartition> partitions = answer(admin.describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                .toList();
        Map<TopicPartition, Long> starts = offsets(admin, partitions, OffsetSpec.earliest());
        Map<TopicPartition, Long> ends = offsets(admin, partitions, OffsetSpec.latest());
        return partitions.stream()
                .mapToDouble(partition -> {
                    OffsetAndMetadata read = committed.get(partition);
                    long from = Math.max(requireNonNull(starts.get(partition)), read == null ? 0 : read.offset());
                    return (double) Math.max(0, requireNonNull(ends.get(partition)) - from);
                })
                .sum();
    }

    private static Map<TopicPartition, Long> offsets(Admin admin, List<TopicPartition> partitions, OffsetSpec which) {
        var wanted = partitions.stream().collect(Collectors.toMap(partition -> partition, _ -> which));
        return answer(admin.listOffsets(wanted).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, found -> found.getValue().offset()));
    }

    private static <T> T answer(KafkaFuture<T> request) {
        return request.toCompletionStage().toCompletableFuture().join();
    }
}
