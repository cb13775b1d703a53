package dev.conclave.kit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.AvroSerde;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.MicrometerProducerListener;
import org.springframework.kafka.support.SendResult;

/**
 * Publishes records, each cleaned and bounded in place first (see {@link LargeValues}).
 *
 * <p>A future completes when Kafka has acknowledged, on the producer's own thread, where nothing may block. During an
 * outage a record that was taken stays queued, in order and without limit, so a caller that stops waiting must expect
 * it to appear later. One that could not be taken within five seconds fails its future.
 */
public final class Publisher implements AutoCloseable {
    /** No record is larger, so that a broker with default settings takes them all. */
    public static final int MAX_RECORD_BYTES = 900 * 1024;

    private static final int SMALLEST_INLINE_BYTES = 64;

    private final KafkaSettings kafka;
    private final LargeValues largeValues;
    private final DefaultKafkaProducerFactory<String, byte[]> producers;
    private final KafkaTemplate<String, byte[]> template;

    public Publisher(KafkaSettings kafka, LargeValues largeValues) {
        this(kafka, largeValues, Duration.ZERO);
    }

    /** Each record waits that long for others to travel with, unless it is {@linkplain #hurry hurried}. */
    public Publisher(KafkaSettings kafka, LargeValues largeValues, Duration linger) {
        this.kafka = kafka;
        this.largeValues = largeValues;
        producers = new DefaultKafkaProducerFactory<>(
                kafka.client(Map.of(
                        "acks",
                        "all",
                        "enable.idempotence",
                        true,
                        "linger.ms",
                        linger.toMillis(),
                        // So a lone record leaves at once, and a flood in few requests: what comes meanwhile is the
                        // next.
                        "max.in.flight.requests.per.connection",
                        1,
                        "batch.size",
                        128 * 1024,
                        "max.request.size",
                        4 << 20,
                        "max.block.ms",
                        5000,
                        "delivery.timeout.ms",
                        Integer.MAX_VALUE)),
                new StringSerializer(),
                new ByteArraySerializer());
        producers.setPhysicalCloseTimeout(5);
        template = new KafkaTemplate<>(producers);
        template.setMicrometerEnabled(false);
        // The default listener logs the value of a record that failed.
        template.setProducerListener(null);
    }

    /** Call it before the first record. */
    public Publisher reportingTo(MeterRegistry meters, String service) {
        producers.addListener(new MicrometerProducerListener<>(meters, List.of(Tag.of("service", service))));
        return this;
    }

    public CompletableFuture<Void> publish(Event event) {
        return publish(Topics.EVENTS, event.getRunId(), event);
    }

    /** Publishes the value, or a tombstone for null. */
    public <T extends SpecificRecord> CompletableFuture<Void> publish(Topic<T> topic, String key, @Nullable T value) {
        return send(encode(topic, key, value));
    }

    /** Like {@link #publish(Event)}, for a caller who wants to know where the event has gone. */
    public CompletableFuture<RecordMetadata> place(Event event) {
        return transmit(encode(Topics.EVENTS, event.getRunId(), event));
    }

    public CompletableFuture<Void> send(EncodedRecord encoded) {
        return transmit(encoded).thenAccept(_ -> {});
    }

    private CompletableFuture<RecordMetadata> transmit(EncodedRecord encoded) {
        var record = new ProducerRecord<String, byte[]>(encoded.topic(), encoded.key(), encoded.value());
        encoded.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        try {
            return template.send(record).thenApply(SendResult::getRecordMetadata);
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /**
     * Makes a record without sending it.
     *
     * @throws BadRecordException if it is too large even with all its text in the blob store
     */
    public <T extends SpecificRecord> EncodedRecord encode(Topic<T> topic, String key, @Nullable T value) {
        if (value == null) {
            return new EncodedRecord(kafka.nameOf(topic), key, null, Map.of());
        }
        AvroSerde<T> serde = AvroSerde.of(topic);
        var headers = new LinkedHashMap<String, String>();
        headers.put(Topics.FINGERPRINT_HEADER, serde.version().fingerprint());
        if (value instanceof Event event) {
            headers.put(Topics.TYPE_HEADER, event.getType());
        }
        for (int inline = LargeValues.INLINE_BYTES; inline >= SMALLEST_INLINE_BYTES; inline /= 4) {
            largeValues.bound(value, inline);
            byte[] bytes = serde.encode(value, kafka.registry().idOf(topic));
            if (bytes.length <= MAX_RECORD_BYTES) {
                return new EncodedRecord(kafka.nameOf(topic), key, bytes, headers);
            }
        }
        throw new BadRecordException("A " + topic.type().getSimpleName() + " for " + key + " does not fit in 900 KiB");
    }

    /** Sends what is lingering, without waiting for it. */
    public void hurry() {
        Thread.ofVirtual().name("flush").start(template::flush);
    }

    @Override
    public void close() {
        producers.destroy();
    }
}
