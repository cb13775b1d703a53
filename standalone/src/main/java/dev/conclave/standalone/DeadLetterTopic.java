package dev.conclave.standalone;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.standalone.kafka.DeadLetter;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Reads the dead letters and publishes them again, for a command that ends when the broker does not answer. */
final class DeadLetterTopic {
    private static final int PATIENCE_MILLIS = 30_000;

    private final KafkaSettings kafka;

    DeadLetterTopic(KafkaSettings kafka) {
        this.kafka = kafka;
    }

    /** Visits those that are there now, oldest first, and none that is set aside meanwhile. */
    void forEach(Consumer<DeadLetter> visitor) {
        Map<String, Object> settings = kafka.client(Map.of(
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "allow.auto.create.topics",
                false,
                "default.api.timeout.ms",
                PATIENCE_MILLIS));
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer())) {
            if (consumer.partitionsFor(kafka.deadLetters()).size() != 1) {
                throw new KafkaException(kafka.deadLetters() + " must exist, with one partition");
            }
            var partition = new TopicPartition(kafka.deadLetters(), 0);
            consumer.assign(List.of(partition));
            long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
            for (long at = consumer.position(partition); at < end; at = consumer.position(partition)) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(PATIENCE_MILLIS))) {
                    if (record.offset() < end) {
                        visitor.accept(DeadLetter.of(record));
                    }
                }
                if (consumer.position(partition) == at) {
                    throw new KafkaException("it stopped answering");
                }
            }
        } catch (KafkaException e) {
            throw failure(e);
        }
    }

    /** Publishes the chosen ones, and tells of each once Kafka has it. Equal records are published once. */
    void replay(Set<Long> offsets, Consumer<DeadLetter> onReplayed) {
        Map<String, Object> settings = kafka.client(Map.of("acks", "all", "max.request.size", 4 << 20));
        var published = new HashSet<List<String>>();
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer())) {
            forEach(letter -> letter.replay(kafka)
                    .filter(_ -> offsets.contains(letter.offset()))
                    .ifPresent(again -> {
                        String content = Tokens.sha256(requireNonNull(again.value()));
                        if (published.add(List.of(again.topic(), String.valueOf(again.key()), content))) {
                            send(producer, again);
                        }
                        onReplayed.accept(letter);
                    }));
        } catch (KafkaException e) {
            throw failure(e);
        }
    }

    private static void send(KafkaProducer<String, byte[]> producer, EncodedRecord encoded) {
        var record = new ProducerRecord<String, byte[]>(encoded.topic(), encoded.key(), encoded.value());
        encoded.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        try {
            producer.send(record).get();
        } catch (ExecutionException e) {
            throw new KafkaException(String.valueOf(e.getMessage()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new KafkaException("interrupted", e);
        }
    }

    private CommandFailure failure(KafkaException cause) {
        return new CommandFailure(
                CommandFailure.FAILED,
                "Could not use " + kafka + ": " + cause.getMessage()
                        + "\nCheck the section kafka of the configuration against: conclave topics");
    }
}
