package dev.conclave.standalone.server;

import dev.conclave.kit.blobs.BlobSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.standalone.kafka.RegistrySettings;
import dev.conclave.standalone.monitoring.MonitoringSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The sections of the configuration that belong to no one service, except {@code database}. */
record SharedSettings(
        InetSocketAddress server,
        Optional<String> serviceToken,
        Optional<Path> socketFolder,
        BrokerSettings kafka,
        Optional<RegistrySettings> registry,
        BlobSettings blobs,
        Optional<MonitoringSettings> monitoring,
        Logging logging,
        Limits limits) {
    static final Set<String> SECTIONS = Set.of(
            "server",
            "kafka",
            "schema_registry",
            "blobs",
            "monitoring",
            "logging",
            "limits",
            RetentionSettings.SECTION);

    private static final int SHORTEST_TOKEN = 32;

    /** The dispatcher holds two connections at once, and so do two verifications of the trail. */
    private static final int SMALLEST_POOL = 5;

    static SharedSettings read(Configuration configuration) {
        return configuration.read(SECTIONS, root -> read(root, configuration));
    }

    private static SharedSettings read(Value root, Configuration configuration) {
        var _ = RetentionSettings.read(root.get(RetentionSettings.SECTION)); // run-api and the gateway act on it.
        Value server = root.get("server");
        return new SharedSettings(
                new InetSocketAddress(
                        bind(server), server.get("port").integer(0, 65_535).orElse(7070)),
                server.get("service_token").parse(SharedSettings::token),
                Configuration.path(server.get("socket_folder")),
                BrokerSettings.read(root.get("kafka"), configuration),
                RegistrySettings.read(root.get("schema_registry")),
                BlobSettings.read(root.get("blobs"), configuration),
                monitoring(root.get("monitoring")),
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
                url,
                database.get("user").text(),
                database.get("password").text(""),
                database.get("pool_size").integer(SMALLEST_POOL, 1000).orElse(DatabaseSettings.USUAL_POOL_SIZE)));
    }

    @Override
    public String toString() {
        return "Settings for " + server;
    }

    private static Optional<MonitoringSettings> monitoring(Value section) {
        Value port = section.get("port");
        if (section.isPresent() && !port.isPresent()) {
            port.problem("is required; 9464 is the usual one");
        }
        InetAddress bind = bind(section);
        Optional<String> token = section.get("token").parse(SharedSettings::token);
        return port.integer(1, 65_535)
                .map(number -> new MonitoringSettings(new InetSocketAddress(bind, number), token));
    }

    private static InetAddress bind(Value section) {
        return section.get("bind").parse(SharedSettings::address).orElse(InetAddress.ofLiteral("127.0.0.1"));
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

    static String matching(String text, String form, String otherwise) {
        if (!text.matches(form)) {
            throw new IllegalArgumentException(otherwise);
        }
        return text;
    }
}
