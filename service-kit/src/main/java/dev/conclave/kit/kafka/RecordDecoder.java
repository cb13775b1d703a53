package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import dev.conclave.schemas.UnreadableRecordException;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Decodes what a consumer has read. */
public final class RecordDecoder {
    private RecordDecoder() {}

    /**
     * The value of a record that one of Conclave's services wrote, which names its schema in a header.
     *
     * @throws BadRecordException if it is not the Avro that the topic carries
     */
    public static <T extends SpecificRecord> T decode(Topic<T> topic, ConsumerRecord<String, byte[]> record) {
        return decode(topic, record, SchemaRegistry.BUILT_IN);
    }

    /**
     * The value of a record that anyone wrote.
     *
     * @throws BadRecordException if it is not the Avro that the topic carries
     * @throws java.io.UncheckedIOException while the registry is away
     */
    public static <T extends SpecificRecord> T decode(
            Topic<T> topic, ConsumerRecord<String, byte[]> record, SchemaRegistry registry) {
        if (record.value() == null) {
            throw new BadRecordException("The record has no value");
        }
        Header header = record.headers().lastHeader(Topics.FINGERPRINT_HEADER);
        String fingerprint = header == null || header.value() == null ? null : new String(header.value(), UTF_8);
        try {
            return AvroSerde.of(topic).decode(record.value(), fingerprint, id -> registry.schemaOf(topic, id));
        } catch (UnreadableRecordException e) {
            throw new BadRecordException(String.valueOf(e.getMessage()), e);
        }
    }
}
