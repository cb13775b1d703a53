package dev.conclave.standalone.server;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.schemas.Topic;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The sections of the configuration that belong to no one service, except {@code database}.
 *
 * @param bootstrapServers empty for the embedded broker
 */
record SharedSettings(
        InetSocketAddress server,
        Optional<String> serviceToken,
        Optional<Path> socketFolder,
        Optional<String> bootstrapServers,
        Map<String, String> kafkaProperties,
        String topicPrefix,
        Optional<Path> blobFolder,
        Logging logging,
        Limits limits) {
    static final Set<String> SECTIONS = Set.of("server", "kafka", "blobs", "logging", "limits");

    private static final int SHORTEST_TOKEN = 32;

    static SharedSettings read(Value root) {
        Value server = root.get("server");
        Value kafka = root.get("kafka");
        if (kafka.get("properties").isPresent()
                && !kafka.get("bootstrap_servers").isPresent()) {
            kafka.get("properties").problem("is for an outside broker; set kafka.bootstrap_servers too, or remove it");
        }
        return new SharedSettings(
                new InetSocketAddress(
                        server.get("bind").parse(SharedSettings::address).orElse(InetAddress.ofLiteral("127.0.0.1")),
                        server.get("port").integer(0, 65_535).orElse(7070)),
                server.get("service_token").parse(SharedSettings::token),
                Configuration.path(server.get("socket_folder")),
                kafka.get("bootstrap_servers").parse(SharedSettings::brokers),
                kafka.get("properties").textMap(),
                kafka.get("topic_prefix").parse(SharedSettings::prefix).orElse(Topic.DEFAULT_PREFIX),
                Configuration.path(root.get("blobs").get("folder")),
                Logging.read(root.get("logging")),
                Limits.read(root.get("limits")));
    }

    /** The outside database, if there is one. */
    static Optional<DatabaseSettings> readDatabase(Value root) {
        Value database = root.get("database");
        if (!database.isPresent()) {
            return Optional.empty();
        }
        String url = database.get("url").text();
        if (!url.startsWith("jdbc:postgresql://")) {
            database.get("url").problem("must have the form jdbc:postgresql://HOST:PORT/DATABASE");
        }
        return Optional.of(new DatabaseSettings(
                url, database.get("user").text(), database.get("password").text("")));
    }

    @Override
    public String toString() {
        return "Settings for " + server;
    }

    private static InetAddress address(String text) {
        return HostName.parse(text.equals("localhost") ? "127.0.0.1" : text)
                .address()
                .orElseThrow(() -> new IllegalArgumentException("must be an address, such as 127.0.0.1 or 0.0.0.0"));
    }

    private static String token(String text) {
        return matching(
                text,
                "[!-~]{" + SHORTEST_TOKEN + ",}",
                "must be " + SHORTEST_TOKEN
                        + " or more ASCII characters with no space; 'openssl rand -hex 32' makes one");
    }

    private static String brokers(String text) {
        return matching(
                text,
                "[^\\s,]+:[0-9]{1,5}(\\s*,\\s*[^\\s,]+:[0-9]{1,5})*",
                "must be HOST:PORT, or several with commas between");
    }

    private static String prefix(String text) {
        return matching(text, "[A-Za-z0-9._-]{0,200}", "may have only letters, digits, '.', '_' and '-'");
    }

    private static String matching(String text, String form, String otherwise) {
        if (!text.matches(form)) {
            throw new IllegalArgumentException(otherwise);
        }
        return text;
    }
}
