package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets a record aside with its original bytes, and its origin and the reason in headers. */
public final class DeadLetterPublisher {
    public static final String TOPIC = "origin-topic";
    public static final String PARTITION = "origin-partition";
    public static final String OFFSET = "origin-offset";
    public static final String GROUP = "consumer-group";
    public static final String REASON = "reason";

    /** The headers of the original that a consumer needs in order to read it. */
    public static final List<String> KEPT = List.of(Topics.FINGERPRINT_HEADER, Topics.TYPE_HEADER);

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
                TOPIC, record.topic(),
                PARTITION, Integer.toString(record.partition()),
                OFFSET, Long.toString(record.offset()),
                GROUP, group,
                REASON, reason));
        for (Header header : record.headers()) {
            if (KEPT.contains(header.key()) && header.value() != null) {
                headers.put(header.key(), Texts.head(new String(header.value(), UTF_8), MAX_TEXT_CHARACTERS));
            }
        }
        String key = record.key() == null ? null : Texts.head(record.key(), MAX_TEXT_CHARACTERS);
        publisher.send(new EncodedRecord(topic, key, value, headers)).join();
    }
}
