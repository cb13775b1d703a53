package dev.conclave.standalone.server;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.document.Value;
import dev.conclave.schemas.Topic;
import dev.conclave.standalone.kafka.TopicSetup;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The section {@code kafka} of the configuration.
 *
 * @param bootstrapServers empty for the embedded broker
 * @param port where the embedded broker opens its public topics
 * @param profiles the only ones that the requests topic may use
 * @param retention how long the topics keep their history, if Conclave is to set that
 */
record BrokerSettings(
        Optional<String> bootstrapServers,
        Map<String, String> properties,
        String topicPrefix,
        OptionalInt port,
        Optional<List<String>> profiles,
        Optional<Duration> retention) {

    static BrokerSettings read(Value kafka, Configuration configuration) {
        Value servers = kafka.get("bootstrap_servers");
        Value properties = kafka.get("properties");
        Value port = kafka.get("port");
        Value profiles = kafka.get("profiles");
        var _ = kafka.get("run_as"); // run-api reads it.
        String prefix = kafka.get("topic_prefix").parse(BrokerSettings::prefix).orElse(Topic.DEFAULT_PREFIX);
        if (properties.isPresent() && !servers.isPresent()) {
            properties.problem("is for an outside broker; set kafka.bootstrap_servers too, or remove it");
        }
        if (port.isPresent() && servers.isPresent()) {
            port.problem("is for the embedded broker; remove it, or kafka.bootstrap_servers");
        } else if (port.isPresent() && prefix.isEmpty()) {
            port.problem("needs a kafka.topic_prefix, which sets the services' consumer groups apart from others");
        }
        return new BrokerSettings(
                servers.parse(BrokerSettings::brokers),
                properties.textMap(),
                prefix,
                port.integer(1, 65_535).map(OptionalInt::of).orElse(OptionalInt.empty()),
                profiles.isPresent() ? Optional.of(known(profiles, configuration)) : Optional.empty(),
                kafka.get("retention_days").whole(1, 36_500).map(Duration::ofDays));
    }

    TopicSetup topics() {
        return new TopicSetup(topicPrefix, retention);
    }

    Optional<KafkaSettings> outside() {
        return bootstrapServers.map(servers -> KafkaSettings.of(servers, properties, topicPrefix));
    }

    @Override
    public String toString() {
        return "Settings for " + bootstrapServers.orElse("the embedded broker");
    }

    private static List<String> known(Value profiles, Configuration configuration) {
        Collection<String> names = configuration.asWritten().path("profiles").propertyNames();
        return profiles.list().stream()
                .flatMap(profile -> profile.oneOf(names.isEmpty() ? List.of("default") : names).stream())
                .toList();
    }

    private static String brokers(String text) {
        return SharedSettings.matching(
                text,
                "[^\\s,]+:[0-9]{1,5}(\\s*,\\s*[^\\s,]+:[0-9]{1,5})*",
                "must be HOST:PORT, or several with commas between");
    }

    private static String prefix(String text) {
        return SharedSettings.matching(
                text, "[A-Za-z0-9._-]{0,200}", "may have only letters, digits, '.', '_' and '-'");
    }
}
