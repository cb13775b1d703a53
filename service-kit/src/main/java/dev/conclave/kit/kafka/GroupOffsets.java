package dev.conclave.kit.kafka;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.KafkaSettings;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Asks the broker how far topics reach, and how far a consumer group has read them. */
public final class GroupOffsets implements AutoCloseable {
    private final Admin admin;

    public GroupOffsets(KafkaSettings kafka, Duration timeout) {
        int millis = Math.toIntExact(timeout.toMillis());
        admin = Admin.create(kafka.client(Map.of("default.api.timeout.ms", millis, "request.timeout.ms", millis)));
    }

    /** The offset that the next record of each partition will get. */
    public Map<TopicPartition, Long> ends(List<String> topics) {
        List<TopicPartition> partitions = answer(admin.describeTopics(topics).allTopicNames()).values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(part -> new TopicPartition(topic.name(), part.partition())))
                .toList();
        return offsets(partitions, OffsetSpec.latest());
    }

    /** The records before those ends that the group has yet to commit. With no group, all that are still there. */
    public long unread(Map<TopicPartition, Long> ends, @Nullable String group) {
        Map<TopicPartition, OffsetAndMetadata> committed = group == null
                ? Map.of()
                : answer(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        return offsets(ends.keySet(), OffsetSpec.earliest()).entrySet().stream()
                .mapToLong(start -> {
                    OffsetAndMetadata read = committed.get(start.getKey());
                    long from = Math.max(start.getValue(), read == null ? 0 : read.offset());
                    return Math.max(0, requireNonNull(ends.get(start.getKey())) - from);
                })
                .sum();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
        var wanted = partitions.stream().collect(Collectors.toMap(partition -> partition, _ -> which));
        return answer(admin.listOffsets(wanted).all()).entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, found -> found.getValue().offset()));
    }

    private static <T> T answer(KafkaFuture<T> request) {
        return request.toCompletionStage().toCompletableFuture().join();
    }
}
