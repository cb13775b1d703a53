package dev.conclave.kit.config;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How to reach the broker.
 *
 * @param properties what every client is given, {@code bootstrap.servers} included
 * @param requestProfiles the only profiles that a run on the requests topic may use, if the operator has named any
 */
public record KafkaSettings(
        Map<String, String> properties,
        String topicPrefix,
        SchemaRegistry registry,
        Optional<List<String>> requestProfiles) {
    /** With the built-in registry, and no limit on profiles. */
    public static KafkaSettings of(String bootstrapServers, Map<String, String> properties, String topicPrefix) {
        var all = new HashMap<>(properties);
        all.put("bootstrap.servers", bootstrapServers);
        return new KafkaSettings(Map.copyOf(all), topicPrefix, SchemaRegistry.BUILT_IN, Optional.empty());
    }

    public KafkaSettings with(SchemaRegistry registry, Optional<List<String>> requestProfiles) {
        return new KafkaSettings(properties, topicPrefix, registry, requestProfiles);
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
