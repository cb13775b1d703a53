package dev.conclave.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.errors.BrokerIdNotRegisteredException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One KRaft node in this process. Its own two listeners ask for the password. A public one, if it has that, asks
 * for none and admits only what {@link #setAcls} grants to {@code User:ANONYMOUS}.
 *
 * <p>Kafka acknowledges before it syncs to disk, so a record survives the death of the process but not a power cut.
 */
public final class EmbeddedBroker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedBroker.class);
    private static final String LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
            + " username=\"conclave\" password=\"%1$s\"";

    /** The file that says that the broker last stopped in good order. */
    private static final String STOPPED = "stopped";

    private final Path folder;
    private final KafkaRaftServer server;
    private final List<Integer> ports;
    private final String password;

    private EmbeddedBroker(Path folder, KafkaRaftServer server, List<Integer> ports, String password) {
        this.folder = folder;
        this.server = server;
        this.ports = ports;
        this.password = password;
    }

    /** Starts the broker whose log is in the folder, or a new one. The password must need no quoting. */
    public static EmbeddedBroker start(Path folder, String password) throws IOException {
        return start(folder, password, OptionalInt.empty());
    }

    /** The same, with a public listener on that port of loopback. */
    public static EmbeddedBroker start(Path folder, String password, OptionalInt publicPort) throws IOException {
        return start(folder, password, publicPort, Map.of());
    }

    /** The same, with further settings of Kafka's. */
    public static EmbeddedBroker start(Path folder, String password, Map<String, String> further) throws IOException {
        return start(folder, password, OptionalInt.empty(), further);
    }

    private static EmbeddedBroker start(
            Path folder, String password, OptionalInt publicPort, Map<String, String> further) throws IOException {
        if (!Files.exists(folder.resolve("meta.properties"))) {
            format(folder);
        } else if (!Files.deleteIfExists(folder.resolve(STOPPED))) {
            endOldSession(folder, password);
        }
        List<Integer> ports = Stream.concat(
                        Loopback.freePorts(3).stream()
                                .filter(port -> port != publicPort.orElse(0))
                                .limit(2),
                        publicPort.stream().boxed())
                .toList();
        Properties settings = settings(folder, ports.get(0), ports.get(1), password);
        publicPort.ifPresent(port -> addPublicListener(settings, port));
        settings.putAll(further);
        var server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
        return new EmbeddedBroker(folder, server, ports, password);
    }

    public String bootstrapServers() {
        return Loopback.HOST + ":" + ports.getFirst();
    }

    /** Every port that it listens on. */
    public List<Integer> ports() {
        return ports;
    }

    /** What a client needs, besides the address, to log in. */
    public Map<String, String> clientProperties() {
        return clientProperties(password);
    }

    /** The same, for a client in another process. */
    public static Map<String, String> clientProperties(String password) {
        return Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config", (LOGIN + ";").formatted(password));
    }

    /** Makes these the only ACLs of a broker that has a public listener. They are kept in its log. */
    public void setAcls(List<AclBinding> wanted) throws IOException, InterruptedException {
        try (Admin admin = admin()) {
            Collection<AclBinding> present =
                    admin.describeAcls(AclBindingFilter.ANY).values().get();
            // One request is applied as a whole, so a grant is never in force without the denial that narrows it.
            admin.createAcls(wanted).all().get();
            admin.deleteAcls(present.stream()
                            .filter(acl -> !wanted.contains(acl))
                            .map(AclBinding::toFilter)
                            .toList())
                    .all()
                    .get();
        } catch (ExecutionException e) {
            throw new IOException("Could not set the broker's ACLs: " + e.getCause(), e);
        }
    }

    Admin admin() {
        var settings = new HashMap<String, Object>(clientProperties());
        settings.put("bootstrap.servers", bootstrapServers());
        return Admin.create(settings);
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
        try {
            Files.writeString(folder.resolve(STOPPED), "");
        } catch (IOException e) {
            LOG.debug("Could not note the broker's stop, so its next start takes longer", e);
        }
    }

    /**
     * The controller admits no broker while the session of one that was killed lasts. So it is started alone first, and
     * told that the old one has gone.
     */
    private static void endOldSession(Path folder, String password) throws IOException {
        int port = Loopback.freePorts(1).getFirst();
        Properties settings = settings(folder, port, port, password);
        settings.put("process.roles", "controller");
        settings.put("listeners", "CONTROLLER://" + Loopback.HOST + ":" + port);
        // Without one, Kafka cannot read the ACLs that its log may hold.
        settings.put("authorizer.class.name", StandardAuthorizer.class.getName());
        settings.put("super.users", "User:conclave");
        var client = new HashMap<String, Object>(clientProperties(password));
        client.put("bootstrap.controllers", Loopback.HOST + ":" + port);
        client.put("retry.backoff.ms", 20);
        var controller = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        controller.startup();
        try (Admin admin = Admin.create(client)) {
            admin.unregisterBroker(1)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof BrokerIdNotRegisteredException)) {
                throw new IOException("Could not end the session of the broker that was killed: " + e.getCause(), e);
            }
        } finally {
            controller.shutdown();
            controller.awaitShutdown();
        }
    }

    private static void format(Path folder) throws IOException {
        Files.createDirectories(folder);
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(1)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setDirectories(List.of(folder.toString()))
                    .setMetadataLogDirectory(folder.toString())
                    .setControllerListenerName("CONTROLLER")
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .run();
        } catch (Exception e) {
            throw new IOException("Could not format the broker's folder " + folder, e);
        }
    }

    private static void addPublicListener(Properties settings, int port) {
        settings.put("listeners", settings.get("listeners") + ",PUBLIC://" + Loopback.HOST + ":" + port);
        settings.put(
                "listener.security.protocol.map", settings.get("listener.security.protocol.map") + ",PUBLIC:PLAINTEXT");
        settings.put("authorizer.class.name", StandardAuthorizer.class.getName());
        settings.put("super.users", "User:conclave");
    }

    private static Properties settings(Path folder, int port, int controllerPort, String password) {
        String login = (LOGIN + " user_conclave=\"%1$s\";").formatted(password);
        var settings = new Properties();
        settings.put("node.id", "1");
        settings.put("process.roles", "broker,controller");
        settings.put("log.dirs", folder.toString());
        settings.put(
                "listeners",
                "BROKER://%1$s:%2$d,CONTROLLER://%1$s:%3$d".formatted(Loopback.HOST, port, controllerPort));
        settings.put("controller.quorum.voters", "1@" + Loopback.HOST + ":" + controllerPort);
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("inter.broker.listener.name", "BROKER");
        settings.put("listener.security.protocol.map", "BROKER:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT");
        settings.put("sasl.enabled.mechanisms", "PLAIN");
        settings.put("sasl.mechanism.inter.broker.protocol", "PLAIN");
        settings.put("sasl.mechanism.controller.protocol", "PLAIN");
        settings.put("listener.name.broker.plain.sasl.jaas.config", login);
        settings.put("listener.name.controller.plain.sasl.jaas.config", login);
        settings.put("auto.create.topics.enable", "false");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put(
                "offsets.retention.minutes", Long.toString(Duration.ofDays(3650).toMinutes()));
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("group.coordinator.threads", "1");
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "4");
        settings.put("log.cleaner.dedupe.buffer.size", Integer.toString(8 << 20));
        // Broker and controller live and die together, so a missed heartbeat can only mean a busy machine. Kafka also
        // takes the interval as the time-out of each heartbeat.
        settings.put(
                "broker.session.timeout.ms", Long.toString(Duration.ofDays(1).toMillis()));
        settings.put("broker.heartbeat.interval.ms", "2000");
        return settings;
    }
}
