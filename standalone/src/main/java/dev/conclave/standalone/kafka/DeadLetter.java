package dev.conclave.standalone.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.DeadLetterPublisher;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.schemas.Topics;
import java.time.Instant;
import java.util.HashMap;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * A record that was set aside, as the dead letters' topic holds it.
 *
 * @param offset its place among the dead letters
 * @param stored the original key and value, under the headers that say where they came from
 */
public record DeadLetter(long offset, Instant time, EncodedRecord stored) {
    public static DeadLetter of(ConsumerRecord<String, byte[]> record) {
        var headers = new HashMap<String, String>();
        for (Header header : record.headers()) {
            if (header.value() != null) {
                headers.put(header.key(), new String(header.value(), UTF_8));
            }
        }
        return new DeadLetter(
                record.offset(),
                Instant.ofEpochMilli(record.timestamp()),
                new EncodedRecord(record.topic(), record.key(), record.value(), headers));
    }

    public String originTopic() {
        return header(DeadLetterPublisher.TOPIC);
    }

    public String originPartition() {
        return header(DeadLetterPublisher.PARTITION);
    }

    public String originOffset() {
        return header(DeadLetterPublisher.OFFSET);
    }

    public String consumerGroup() {
        return header(DeadLetterPublisher.GROUP);
    }

    public String reason() {
        return header(DeadLetterPublisher.REASON);
    }

    /**
     * The record to publish again. Empty if it has no value, or came from no topic that can have dead letters. A request
     * with no key gets the id of its first offset as one, so that it runs once however often it is replayed.
     */
    public Optional<EncodedRecord> replay(KafkaSettings kafka) {
        boolean request = originTopic().equals(kafka.nameOf(Topics.RUN_REQUESTS));
        if (stored.value() == null || !(request || originTopic().equals(kafka.nameOf(Topics.EVENTS)))) {
            return Optional.empty();
        }
        String key = stored.key();
        if (request && (key == null || key.isEmpty() || key.equals(Topics.SYSTEM_KEY))) {
            key = "kafka-" + originPartition() + "-" + originOffset();
        }
        var headers = new HashMap<>(stored.headers());
        headers.keySet().retainAll(DeadLetterPublisher.KEPT);
        return Optional.of(new EncodedRecord(originTopic(), key, stored.value(), headers));
    }

    private String header(String name) {
        return stored.headers().getOrDefault(name, "");
    }
}
