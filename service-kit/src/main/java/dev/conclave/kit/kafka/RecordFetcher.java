package dev.conclave.kit.kafka;

import dev.conclave.kit.config.KafkaSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** Reads single records of one partition, one caller at a time. It connects when it is first asked. */
final class RecordFetcher implements AutoCloseable {
    private final KafkaSettings kafka;
    private final TopicPartition partition;
    private final ReentrantLock turn = new ReentrantLock(true);
    private volatile @Nullable KafkaConsumer<String, byte[]> consumer;
    private volatile boolean closed;

    RecordFetcher(KafkaSettings kafka, TopicPartition partition) {
        this.kafka = kafka;
        this.partition = partition;
    }

    /**
     * The first record at or after the offset.
     *
     * @throws KafkaException if the broker does not give one in time
     */
    ConsumerRecord<String, byte[]> from(long offset, Duration patience) {
        turn.lock();
        try {
            KafkaConsumer<String, byte[]> reader = connected();
            reader.seek(partition, offset);
            for (ConsumerRecord<String, byte[]> record : reader.poll(patience)) {
                return record;
            }
            throw new TimeoutException("No record came from " + partition);
        } finally {
            turn.unlock();
        }
    }

    @Override
    public void close() {
        closed = true;
        Optional.ofNullable(consumer).ifPresent(KafkaConsumer::wakeup);
        turn.lock();
        try {
            Optional.ofNullable(consumer).ifPresent(open -> open.close(CloseOptions.timeout(Duration.ZERO)));
        } finally {
            turn.unlock();
        }
    }

    private KafkaConsumer<String, byte[]> connected() {
        if (closed) {
            throw new KafkaException("The service is stopping");
        }
        KafkaConsumer<String, byte[]> open = consumer;
        if (open == null) {
            // A broker sends one batch even if that is over the size. A fetch ahead that waited would hold up the next.
            open = new KafkaConsumer<>(
                    kafka.client(Map.of(
                            "max.poll.records",
                            1,
                            "max.partition.fetch.bytes",
                            1,
                            "fetch.max.wait.ms",
                            0,
                            "auto.offset.reset",
                            "earliest",
                            "enable.auto.commit",
                            false)),
                    new StringDeserializer(),
                    new ByteArrayDeserializer());
            open.assign(List.of(partition));
            consumer = open;
        }
        return open;
    }
}
