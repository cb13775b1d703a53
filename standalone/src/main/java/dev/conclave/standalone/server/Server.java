package dev.conclave.standalone.server;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.embedded.EmbeddedPostgres;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.Permissions;
import dev.conclave.kit.kafka.TopicSetup;
import dev.conclave.kit.registry.OutsideRegistry;
import dev.conclave.kit.registry.RegistrySettings;
import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.runapi.ServerState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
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
    private static final Duration REGISTRY_PATIENCE = Duration.ofSeconds(90);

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
            requireFree(plan.shared.server(), "server.port in the configuration; 0 takes any free port");
        }
        OptionalInt publicPort = plan.shared.kafka().port();
        if (publicPort.isPresent()) {
            requireFree(
                    new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), publicPort.getAsInt()),
                    "another kafka.port");
        }
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<Supplier<DatabaseSettings>> database = threads.submit(this::database);
            KafkaSettings kafka = broker().with(registry(), plan.shared.kafka().profiles());
            TopicSetup.createMissing(kafka);
            Platform platform = platform(environment, kafka, database.get());
            platform.openBlobs().requireReachable();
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
                shared.blobs().folder().orElseGet(() -> home.folder("blobs")),
                new SocketFolder(
                        shared.socketFolder().orElseGet(() -> home.folder("run").resolve("sockets"))),
                shared.limits(),
                Clock.systemUTC());
    }

    private KafkaSettings broker() throws IOException, InterruptedException {
        BrokerSettings settings = plan.shared.kafka();
        if (settings.outside().isPresent()) {
            return settings.outside().orElseThrow();
        }
        var broker = EmbeddedBroker.start(home.folder("kafka"), BrokerAccess.password(home), settings.port());
        embedded.add(broker);
        embeddedPorts.addAll(broker.ports());
        if (settings.port().isPresent()) {
            broker.setAcls(Permissions.ofAnonymous(settings.topicPrefix()));
        }
        Files.writeString(BrokerAccess.addressFile(home), broker.bootstrapServers());
        return KafkaSettings.of(broker.bootstrapServers(), broker.clientProperties(), settings.topicPrefix());
    }

    private SchemaRegistry registry() throws IOException, InterruptedException {
        Optional<RegistrySettings> outside = plan.shared.registry();
        return outside.isPresent()
                ? OutsideRegistry.connect(outside.get(), plan.shared.kafka().topicPrefix(), REGISTRY_PATIENCE)
                : SchemaRegistry.BUILT_IN;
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
    private static void requireFree(InetSocketAddress address, String setting) throws IOException {
        try (var probe = new ServerSocket()) {
            probe.bind(address);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on " + address.getHostString() + ":" + address.getPort() + " (" + e.getMessage()
                            + "). Stop what listens there, or set " + setting + ".",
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
