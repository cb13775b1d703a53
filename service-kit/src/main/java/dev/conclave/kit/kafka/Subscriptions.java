package dev.conclave.kit.kafka;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.Topic;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.MicrometerConsumerListener;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListenerContainer;

/**
 * Makes the listeners of a service's consumer groups. Return one from a bean method, and Spring starts and stops it.
 *
 * <p>A handler gets batches in order, at least once, and must be idempotent. When it throws {@link
 * BadRecordException}, it gets the batch again one record at a time, and each that it refuses becomes a dead letter.
 * Any other exception is taken for an outage: it gets the batch again, without limit.
 */
public final class Subscriptions {

    private static final int FULL_BATCH = 1000;
    private static final Duration USUAL_INTERVAL = Duration.ofMillis(40);

    private final KafkaSettings kafka;
    private final String node;
    private final DeadLetterPublisher deadLetters;
    private final MeterRegistry meters;
    private final Duration interval;

    public Subscriptions(KafkaSettings kafka, String node, Publisher publisher, MeterRegistry meters) {
        this(kafka, node, new DeadLetterPublisher(publisher, kafka.deadLetters()), meters, USUAL_INTERVAL);
    }

    private Subscriptions(
            KafkaSettings kafka,
            String node,
            DeadLetterPublisher deadLetters,
            MeterRegistry meters,
            Duration interval) {
        this.kafka = kafka;
        this.node = node;
        this.deadLetters = deadLetters;
        this.meters = meters;
        this.interval = interval;
    }

    /** The same, with another interval between the batches of a steady trickle. See {@link BatchPacer}. */
    public Subscriptions pacedAt(Duration other) {
        return new Subscriptions(kafka, node, deadLetters, meters, other);
    }

    public KafkaSettings kafka() {
        return kafka;
    }

    /** Listens to a topic of Avro records. The group's name gets the topic prefix. */
    public <T extends SpecificRecord> MessageListenerContainer listen(
            Topic<T> topic, String group, Consumer<List<Delivery<T>>> handler) {
        return listen(
                topic, group, record -> Optional.of(RecordDecoder.decode(topic, record, kafka.registry())), handler);
    }

    /**
     * Listens with a decoder of the caller's own.
     *
     * @param decoder gives nothing for a record that is of no interest, and throws {@link BadRecordException} for one
     *     that cannot be read
     */
    public <T> MessageListenerContainer listen(
            Topic<?> topic,
            String group,
            Function<ConsumerRecord<String, byte[]>, Optional<T>> decoder,
            Consumer<List<Delivery<T>>> handler) {
        String groupId = kafka.topicPrefix() + group;
        var properties = new ContainerProperties(kafka.nameOf(topic));
        properties.setGroupId(groupId);
        properties.setShutdownTimeout(5000);
        // A commit after each batch would hold up the next. After a crash, a second or two more is delivered again.
        properties.setAckMode(ContainerProperties.AckMode.TIME);
        properties.setAckTime(1000);
        properties.setPollTimeout(1000);
        properties.setMicrometerEnabled(false);
        var pace = new BatchPacer(interval, System.nanoTime());
        properties.setMessageListener((BatchMessageListener<String, byte[]>) batch -> {
            deliver(batch, groupId, decoder, handler);
            if (batch.size() < FULL_BATCH) {
                LockSupport.parkNanos(pace.afterBatch(System.nanoTime()));
            }
        });
        var consumers = new DefaultKafkaConsumerFactory<>(
                kafka.client(Map.of(
                        // A restarted node takes its old place at once, without waiting out its old session.
                        "group.instance.id",
                        node,
                        "session.timeout.ms",
                        10_000,
                        "auto.offset.reset",
                        "earliest",
                        "enable.auto.commit",
                        false,
                        "max.poll.records",
                        FULL_BATCH)),
                new StringDeserializer(),
                new ByteArrayDeserializer());
        consumers.addListener(new MicrometerConsumerListener<>(meters));
        var container = new KafkaMessageListenerContainer<>(consumers, properties);
        container.setCommonErrorHandler(new OutageHandler(groupId));
        return container;
    }

    private <T> void deliver(
            List<ConsumerRecord<String, byte[]>> batch,
            String group,
            Function<ConsumerRecord<String, byte[]>, Optional<T>> decoder,
            Consumer<List<Delivery<T>>> handler) {
        try {
            List<Delivery<T>> deliveries = batch.stream()
                    .flatMap(record -> decoder.apply(record).stream()
                            .map(value -> new Delivery<>(record.key(), value, record.partition(), record.offset())))
                    .toList();
            if (!deliveries.isEmpty()) {
                handler.accept(deliveries);
            }
        } catch (BadRecordException e) {
            if (batch.size() == 1) {
                deadLetters.add(batch.getFirst(), group, e);
            } else {
                batch.forEach(record -> deliver(List.of(record), group, decoder, handler));
            }
        }
    }
}
