package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets a record aside with its original bytes, and its origin and the reason in headers. */
final class DeadLetterPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetterPublisher.class);

    /** A compressed record can unpack to more than the topic takes, and would then hold up all that follow it. */
    private static final int MAX_VALUE_BYTES = 3 << 20;

    private static final int MAX_TEXT_CHARACTERS = 2000;

    private final Publisher publisher;
    private final String topic;

    DeadLetterPublisher(Publisher publisher, String topic) {
        this.publisher = publisher;
        this.topic = topic;
    }

    /** Returns once Kafka has it. */
    void add(ConsumerRecord<String, byte[]> record, String group, BadRecordException fault) {
        byte[] value = record.value();
        String reason = Texts.shorten(String.valueOf(fault.getMessage()), MAX_TEXT_CHARACTERS);
        if (value != null && value.length > MAX_VALUE_BYTES) {
            reason += " (its " + value.length + " bytes are too many to copy; read them at the origin)";
            value = null;
        }
        LOG.atWarn()
                .addKeyValue("topic", record.topic())
                .addKeyValue("partition", record.partition())
                .addKeyValue("offset", record.offset())
                .addKeyValue("reason", reason)
                .log("Dead letter");
        var headers = new HashMap<>(Map.of(
                DeadLetter.TOPIC, record.topic(),
                DeadLetter.PARTITION, Integer.toString(record.partition()),
                DeadLetter.OFFSET, Long.toString(record.offset()),
                DeadLetter.GROUP, group,
                DeadLetter.REASON, reason));
        for (Header header : record.headers()) {
            if (DeadLetter.KEPT.contains(header.key()) && header.value() != null) {
                headers.put(header.key(), Texts.head(new String(header.value(), UTF_8), MAX_TEXT_CHARACTERS));
            }
        }
        String key = record.key() == null ? null : Texts.head(record.key(), MAX_TEXT_CHARACTERS);
        publisher.send(new EncodedRecord(topic, key, value, headers)).join();
    }
}
