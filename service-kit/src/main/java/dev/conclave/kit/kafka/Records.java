package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import dev.conclave.schemas.UnreadableRecordException;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Decodes what a consumer has read. */
public final class Records {
    private Records() {}

    /**
     * The record's value.
     *
     * @throws BadRecordException if it is not the Avro that the topic carries
     */
    public static <T extends SpecificRecord> T decode(Topic<T> topic, ConsumerRecord<String, byte[]> record) {
        if (record.value() == null) {
            throw new BadRecordException("The record has no value");
        }
        Header header = record.headers().lastHeader(Topics.FINGERPRINT_HEADER);
        String fingerprint = header == null || header.value() == null ? null : new String(header.value(), UTF_8);
        try {
            return AvroSerde.of(topic).decode(record.value(), fingerprint);
        } catch (UnreadableRecordException e) {
            throw new BadRecordException(String.valueOf(e.getMessage()), e);
        }
    }
}
