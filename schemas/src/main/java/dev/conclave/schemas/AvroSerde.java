package dev.conclave.schemas;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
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
    private final Map<Schema, SpecificDatumReader<T>> readers = new ConcurrentHashMap<>();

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

    /** Writes the value under the id that the built-in registry has for its schema. */
    public byte[] encode(T value) {
        return encode(value, current.id());
    }

    /** Writes the value under the id that another registry has for its schema. */
    public byte[] encode(T value, int schemaId) {
        var bytes = new ByteArrayOutputStream(512);
        bytes.writeBytes(
                ByteBuffer.allocate(PREFIX_BYTES).put((byte) 0).putInt(schemaId).array());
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
        return decode(bytes, fingerprint, id -> own(SchemaIndex.byId(id)));
    }

    /**
     * Reads a value whose id is that of any registry. Its schema may be any that Avro resolves to this one.
     *
     * @param registry asked only where there is no fingerprint; what it throws is passed on
     * @throws UnreadableRecordException if the bytes are no such value
     */
    public T decode(byte[] bytes, @Nullable String fingerprint, IntFunction<Optional<Schema>> registry) {
        if (bytes.length < PREFIX_BYTES || bytes[0] != 0) {
            throw new UnreadableRecordException("The value is not in the Confluent wire format", null);
        }
        int id = ByteBuffer.wrap(bytes).getInt(1);
        Schema written = (fingerprint == null ? registry.apply(id) : own(SchemaIndex.byFingerprint(fingerprint)))
                .orElseThrow(() -> new UnreadableRecordException(
                        "The schema with id " + id + " is no known version of " + schema.getName(), null));
        try {
            return readers.computeIfAbsent(written, this::readerOf)
                    .read(
                            null,
                            DecoderFactory.get().binaryDecoder(bytes, PREFIX_BYTES, bytes.length - PREFIX_BYTES, null));
        } catch (IOException | RuntimeException e) {
            throw new UnreadableRecordException("The value is not a valid " + schema.getName() + ": " + e, e);
        }
    }

    private Optional<Schema> own(Optional<SchemaVersion> version) {
        return version.map(SchemaVersion::schema)
                .filter(written -> written.getFullName().equals(schema.getFullName()));
    }

    private SpecificDatumReader<T> readerOf(Schema written) {
        return new SpecificDatumReader<>(written.equals(current.schema()) ? schema : written, schema, model);
    }
}
