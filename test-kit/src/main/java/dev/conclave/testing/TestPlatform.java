package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.FileSystemUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * A platform of its own for one test class: a new home, new topics and a new database on the {@link SharedServers}.
 * The test plays the other services, by publishing their records and reading the topics.
 */
public final class TestPlatform implements AutoCloseable {
    private final Platform platform;
    private final BlobStore blobs;
    private final Publisher publisher;
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    private TestPlatform(Platform platform) {
        this.platform = platform;
        blobs = platform.openBlobs();
        publisher = new Publisher(platform.kafka(), new LargeValues(blobs));
    }

    /** With that configuration file and an empty environment. */
    public static TestPlatform create(String configuration) throws IOException, InterruptedException {
        return create(configuration, Map.of(), Clock.systemUTC());
    }

    public static TestPlatform create(String configuration, Map<String, String> environment, Clock clock)
            throws IOException, InterruptedException {
        Home home = Home.open(Files.createTempDirectory("conclave-home-"));
        var loaded =
                Configuration.load(Files.writeString(home.root().resolve("conclave.yaml"), configuration), environment);
        KafkaSettings kafka = SharedServers.newTopicPrefix();
        createTopics(kafka);
        return new TestPlatform(new Platform(
                loaded,
                home,
                home.nodeId(),
                environment,
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0),
                Tokens.random(),
                kafka,
                SingletonSupplier.of(SharedServers::newDatabase)::obtain,
                Set.of(),
                home.folder("blobs"),
                new SocketFolder(home.folder("run").resolve("sockets")),
                loaded.read(Set.of("limits"), root -> Limits.read(root.get("limits"))),
                clock));
    }

    private static void createTopics(KafkaSettings kafka) {
        var topics = new ArrayList<NewTopic>();
        topics.add(new NewTopic(kafka.deadLetters(), 1, (short) 1)
                .configs(Map.of("max.message.bytes", Integer.toString(4 << 20))));
        Topics.ALL.forEach(topic -> topics.add(new NewTopic(
                        kafka.nameOf(topic), topic.equals(Topics.EVENTS) ? 4 : 1, (short) 1)
                .configs(Map.of("cleanup.policy", topic.compacted() ? "compact" : "delete", "retention.ms", "-1"))));
        try (Admin admin = Admin.create(kafka.client(Map.of()))) {
            admin.createTopics(topics)
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        }
    }

    public Platform platform() {
        return platform;
    }

    public BlobStore blobs() {
        return blobs;
    }

    /** Starts the service. To test a restart, close the context and call this again. */
    public ConfigurableApplicationContext start(Service<?> service) {
        ConfigurableApplicationContext context = service.start(platform);
        opened.push(context);
        return context;
    }

    /** Returns once Kafka has the event. */
    public void publish(Event event) {
        publisher.publish(event).join();
    }

    /** Returns once Kafka has the value, or the tombstone. */
    public <T extends SpecificRecord> void publish(Topic<T> topic, String key, @Nullable T value) {
        publisher.publish(topic, key, value).join();
    }

    /** Returns once Kafka has the bytes. */
    public void send(EncodedRecord record) {
        publisher.send(record).join();
    }

    /** Follows a topic from its start. */
    public <T extends SpecificRecord> TopicProbe<T> probe(Topic<T> topic) {
        var probe = new TopicProbe<>(
                platform.kafka(), platform.kafka().nameOf(topic), record -> RecordDecoder.decode(topic, record));
        opened.push(probe);
        return probe;
    }

    /** Follows the dead letters from their start, each as its reason. */
    public TopicProbe<String> probeDeadLetters() {
        var probe = new TopicProbe<>(
                platform.kafka(),
                platform.kafka().deadLetters(),
                record -> new String(record.headers().lastHeader("reason").value(), UTF_8));
        opened.push(probe);
        return probe;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable closeable : opened) {
            closeable.close();
        }
        publisher.close();
        FileSystemUtils.deleteRecursively(platform.home().root());
    }
}
