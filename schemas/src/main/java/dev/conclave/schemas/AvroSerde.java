package dev.conclave.schemas;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the values of one topic in the Confluent wire format: a zero byte, the schema's id in four bytes,
 * then Avro. Safe for use by several threads.
 */
public final class AvroSerde<T extends SpecificRecord> {
    private static final int PREFIX_BYTES = 5;
    private static final Map<Topic<?>, AvroSerde<?>> SERDES = new ConcurrentHashMap<>();

    private final Schema schema;
    private final SpecificData model;
    private final SchemaVersion current;
    private final SpecificDatumWriter<T> writer;
    private final Map<Integer, SpecificDatumReader<T>> readers = new ConcurrentHashMap<>();

    private AvroSerde(Topic<T> topic) {
        model = SpecificData.getForClass(topic.type());
        schema = model.getSchema(topic.type());
        current = SchemaIndex.byFingerprint(SchemaVersion.fingerprintOf(schema)).orElseThrow();
        writer = new SpecificDatumWriter<>(schema, model);
    }

    @SuppressWarnings("unchecked") // Each entry is made from its own key.
    public static <T extends SpecificRecord> AvroSerde<T> of(Topic<T> topic) {
        return (AvroSerde<T>) SERDES.computeIfAbsent(topic, _ -> new AvroSerde<>(topic));
    }

    /** The schema that {@link #encode} writes. */
    public SchemaVersion version() {
        return current;
    }

    public byte[] encode(T value) {
        var bytes = new ByteArrayOutputStream(512);
        bytes.writeBytes(ByteBuffer.allocate(PREFIX_BYTES)
                .put((byte) 0)
                .putInt(current.id())
                .array());
        try {
            BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            writer.write(value, encoder);
            encoder.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /**
     * Reads a value of this or an earlier release.
     *
     * @param fingerprint the {@link Topics#FINGERPRINT_HEADER} of the record, which outranks the id in the bytes
     * @throws UnreadableRecordException if the bytes are no such value
     */
    public T decode(byte[] bytes, @Nullable String fingerprint) {
        if (bytes.length < PREFIX_BYTES || bytes[0] != 0) {
            throw new UnreadableRecordException("The value is not in the Confluent wire format", null);
        }
        int id = ByteBuffer.wrap(bytes).getInt(1);
        SchemaVersion written = (fingerprint == null ? SchemaIndex.byId(id) : SchemaIndex.byFingerprint(fingerprint))
                .filter(version -> version.schema().getFullName().equals(schema.getFullName()))
                .orElseThrow(() -> new UnreadableRecordException(
                        "The schema with id " + id + " is no known version of " + schema.getName(), null));
        try {
            return readers.computeIfAbsent(written.id(), _ -> readerOf(written))
                    .read(
                            null,
                            DecoderFactory.get().binaryDecoder(bytes, PREFIX_BYTES, bytes.length - PREFIX_BYTES, null));
        } catch (IOException | RuntimeException e) {
            throw new UnreadableRecordException("The value is not a valid " + schema.getName() + ": " + e, e);
        }
    }

    private SpecificDatumReader<T> readerOf(SchemaVersion written) {
        return new SpecificDatumReader<>(written.id() == current.id() ? schema : written.schema(), schema, model);
    }
}
