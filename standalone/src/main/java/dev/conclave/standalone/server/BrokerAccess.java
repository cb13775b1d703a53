package dev.conclave.standalone.server;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.standalone.kafka.TopicSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A command's way to the broker. It reads only the section {@code kafka}, and so needs no other secret. */
public final class BrokerAccess {
    private final BrokerSettings settings;

    /**
     * Reads the configuration file.
     *
     * @throws dev.conclave.kit.document.InvalidDocumentException with the faults of that section
     */
    public BrokerAccess(Path file, Map<String, String> environment) {
        Configuration configuration = Configuration.load(file, environment);
        settings = configuration.read(Set.of("kafka"), root -> BrokerSettings.read(root.get("kafka"), configuration));
    }

    public TopicSetup topics() {
        return settings.topics();
    }

    /** Empty if the broker is embedded. */
    public Optional<KafkaSettings> outside() {
        return settings.outside();
    }

    /** The broker in the running server of that home. */
    public KafkaSettings embedded(Home home) throws IOException {
        return KafkaSettings.of(
                Files.readString(addressFile(home)),
                EmbeddedBroker.clientProperties(password(home)),
                settings.topicPrefix());
    }

    static Path addressFile(Home home) {
        return home.folder("run").resolve("kafka.address");
    }

    static String password(Home home) {
        return home.secret("kafka.password");
    }
}
