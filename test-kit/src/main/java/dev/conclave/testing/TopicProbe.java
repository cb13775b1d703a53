package dev.conclave.testing;

import dev.conclave.kit.config.KafkaSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;

/** Reads a topic from its start. Every method first reads all that Kafka has acknowledged so far. */
public final class TopicProbe<T> implements AutoCloseable {
    private final KafkaConsumer<String, byte[]> consumer;
    private final Function<ConsumerRecord<String, byte[]>, T> decoder;
    private final List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    private final List<T> values = new ArrayList<>();
    private final Map<String, T> latest = new LinkedHashMap<>();

    public TopicProbe(KafkaSettings kafka, String topic, Function<ConsumerRecord<String, byte[]>, T> decoder) {
        this.decoder = decoder;
        consumer = new KafkaConsumer<>(
                kafka.client(Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", 10)),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(Awaitility.await()
                .pollDelay(Duration.ZERO)
                .until(() -> consumer.partitionsFor(topic), partitions -> !partitions.isEmpty())
                .stream()
                .map(partition -> new TopicPartition(topic, partition.partition()))
                .toList());
    }

    /** Every value, without the tombstones. */
    public synchronized List<T> all() {
        readToEnd();
        return List.copyOf(values);
    }

    /** The last value of each key that no tombstone has removed. */
    public synchronized Map<String, T> latest() {
        readToEnd();
        return new LinkedHashMap<>(latest);
    }

    /** Every record as Kafka holds it. */
    public synchronized List<ConsumerRecord<String, byte[]>> raw() {
        readToEnd();
        return List.copyOf(records);
    }

    /** The first value that passes the test, waiting up to a minute for it. */
    public T await(Predicate<T> wanted) {
        return Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(1))
                .until(() -> all().stream().filter(wanted).findFirst(), Optional::isPresent)
                .orElseThrow();
    }

    @Override
    public synchronized void close() {
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }

    private void readToEnd() {
        consumer.endOffsets(consumer.assignment()).forEach((partition, end) -> {
            while (consumer.position(partition) < end) {
                consumer.poll(Duration.ofMillis(50)).forEach(this::keep);
            }
        });
    }

    private void keep(ConsumerRecord<String, byte[]> record) {
        records.add(record);
        if (record.value() == null) {
            latest.remove(record.key());
        } else {
            values.add(decoder.apply(record));
            latest.put(record.key(), values.getLast());
        }
    }
}
