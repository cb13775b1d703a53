package dev.conclave.kit.config;

import static java.util.Objects.requireNonNull;

import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.util.HashMap;
import java.util.Map;

/**
 * How to reach the broker.
 *
 * @param properties what every client is given, {@code bootstrap.servers} included
 */
public record KafkaSettings(Map<String, String> properties, String topicPrefix) {
    public static KafkaSettings of(String bootstrapServers, Map<String, String> properties, String topicPrefix) {
        var all = new HashMap<>(properties);
        all.put("bootstrap.servers", bootstrapServers);
        return new KafkaSettings(Map.copyOf(all), topicPrefix);
    }

    public String bootstrapServers() {
        return requireNonNull(properties.get("bootstrap.servers"));
    }

    public String nameOf(Topic<?> topic) {
        return topic.name(topicPrefix);
    }

    public String deadLetters() {
        return topicPrefix + Topics.DEAD_LETTERS;
    }

    /** A client's settings: the operator's, then those that Conclave's guarantees rest on. */
    public Map<String, Object> client(Map<String, Object> fixed) {
        var all = new HashMap<String, Object>(
                Map.of("enable.metrics.push", false, "metric.reporters", "", "retry.backoff.ms", 20));
        all.putAll(properties);
        all.putAll(fixed);
        return all;
    }

    @Override
    public String toString() {
        return "Kafka at " + bootstrapServers();
    }
}
