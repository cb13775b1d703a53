package dev.conclave.kit.kafka;

import dev.conclave.kit.text.Texts;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets a record aside with its original bytes, and its origin and the reason in headers. */
final class DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final Publisher publisher;
    private final String topic;

    DeadLetters(Publisher publisher, String topic) {
        this.publisher = publisher;
        this.topic = topic;
    }

    /** Returns once Kafka has it. */
    void add(ConsumerRecord<String, byte[]> record, String group, BadRecordException fault) {
        String reason = Texts.shorten(String.valueOf(fault.getMessage()), 2000);
        LOG.warn(
                "Dead letter: topic={} partition={} offset={} reason={}",
                record.topic(),
                record.partition(),
                record.offset(),
                reason);
        Map<String, String> headers = Map.of(
                "origin-topic", record.topic(),
                "origin-partition", Integer.toString(record.partition()),
                "origin-offset", Long.toString(record.offset()),
                "consumer-group", group,
                "reason", reason);
        publisher
                .send(new Encoded(topic, record.key(), record.value(), headers))
                .join();
    }
}
