package dev.conclave.standalone.server;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.embedded.EmbeddedPostgres;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.TopicSetup;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.runapi.ServerState;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** The services of a plan and the embedded servers below them. Each layer starts, and stops, all at once. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);

    private final ServerPlan plan;
    private final Home home;
    private final List<AutoCloseable> embedded = new CopyOnWriteArrayList<>();
    private final Set<Integer> embeddedPorts = ConcurrentHashMap.newKeySet();
    private final List<ConfigurableApplicationContext> services = new CopyOnWriteArrayList<>();

    public Server(ServerPlan plan, Home home) {
        this.plan = plan;
        this.home = home;
    }

    /** Returns once every service has started. Whether it fails or not, the caller closes the server. */
    public void start(Map<String, String> environment) throws ExecutionException, InterruptedException, IOException {
        if (plan.servesApi()) {
            requireFree(plan.shared.server());
        }
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<Supplier<DatabaseSettings>> database = threads.submit(this::database);
            KafkaSettings kafka = kafka();
            TopicSetup.createMissing(kafka);
            Platform platform = platform(environment, kafka, database.get());
            List<Callable<Boolean>> starts = plan.services.stream()
                    .<Callable<Boolean>>map(service -> () -> services.add(service.start(platform)))
                    .toList();
            for (Future<Boolean> started : threads.invokeAll(starts)) {
                started.get();
            }
        }
    }

    /** The state of the REST API, if it is among the services. */
    public Optional<ServerState> api() {
        return services.stream()
                .flatMap(context -> context.getBeanProvider(ServerState.class).stream())
                .findFirst();
    }

    /** The configuration in force. */
    public Configuration configuration() {
        return plan.configuration;
    }

    @Override
    public void close() {
        closeAll(services);
        closeAll(embedded);
    }

    private Platform platform(
            Map<String, String> environment, KafkaSettings kafka, Supplier<DatabaseSettings> database) {
        SharedSettings shared = plan.shared;
        return new Platform(
                plan.configuration,
                home,
                home.nodeId(),
                environment,
                shared.server(),
                shared.serviceToken().orElseGet(() -> home.secret("service.token")),
                kafka,
                database,
                Set.copyOf(embeddedPorts),
                shared.blobFolder().orElseGet(() -> home.folder("blobs")),
                new SocketFolder(
                        shared.socketFolder().orElseGet(() -> home.folder("run").resolve("sockets"))),
                shared.limits(),
                Clock.systemUTC());
    }

    private KafkaSettings kafka() throws IOException {
        SharedSettings shared = plan.shared;
        if (shared.bootstrapServers().isPresent()) {
            return KafkaSettings.of(shared.bootstrapServers().get(), shared.kafkaProperties(), shared.topicPrefix());
        }
        EmbeddedBroker broker = EmbeddedBroker.start(home.folder("kafka"), home.secret("kafka.password"));
        embedded.add(broker);
        embeddedPorts.addAll(broker.ports());
        return KafkaSettings.of(broker.bootstrapServers(), broker.clientProperties(), shared.topicPrefix());
    }

    private Supplier<DatabaseSettings> database() throws IOException, InterruptedException {
        if (!plan.embedsDatabase()) {
            return plan::outsideDatabase;
        }
        String password = home.secret("postgres.password");
        EmbeddedPostgres postgres = EmbeddedPostgres.start(home.folder("postgres"), home.folder("programs"), password);
        embedded.add(postgres);
        embeddedPorts.add(postgres.port());
        return () -> new DatabaseSettings(postgres.url("postgres"), EmbeddedPostgres.USER, password);
    }

    /** Finds the commonest fault before the seconds that the broker takes. */
    private static void requireFree(InetSocketAddress address) throws IOException {
        try (var probe = new ServerSocket()) {
            probe.bind(address);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on " + address.getHostString() + ":" + address.getPort() + " (" + e.getMessage()
                            + "). Stop what listens there, or set server.port in the configuration; 0 takes any free port.",
                    e);
        }
    }

    private static void closeAll(List<? extends AutoCloseable> layer) {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            layer.forEach(part -> threads.execute(() -> {
                try {
                    part.close();
                } catch (Exception e) {
                    LOG.warn("A part of the server did not stop cleanly", e);
                }
            }));
        }
    }
}
