package dev.conclave.standalone.server;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.embedded.EmbeddedPostgres;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.registry.SchemaRegistry;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.runapi.ServerState;
import dev.conclave.standalone.kafka.BrokerAcls;
import dev.conclave.standalone.kafka.OutsideRegistry;
import dev.conclave.standalone.kafka.RegistrySettings;
import dev.conclave.standalone.kafka.TopicSetup;
import dev.conclave.standalone.monitoring.ConsumerGauges;
import dev.conclave.standalone.monitoring.MonitoringBeans;
import dev.conclave.standalone.monitoring.MonitoringListener;
import dev.conclave.standalone.monitoring.MonitoringSettings;
import dev.conclave.standalone.monitoring.ProcessHealth;
import dev.conclave.standalone.monitoring.ServiceHealth;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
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
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.util.function.SingletonSupplier;

/** The services of a plan and the embedded servers below them. Each layer starts, and stops, all at once. */
public final class Server implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration REGISTRY_PATIENCE = Duration.ofSeconds(90);

    private final ServerPlan plan;
    private final Home home;
    private final List<AutoCloseable> embedded = new CopyOnWriteArrayList<>();
    private final Set<Integer> embeddedPorts = ConcurrentHashMap.newKeySet();
    private final List<ConfigurableApplicationContext> services = new CopyOnWriteArrayList<>();
    private final Metrics metrics = new Metrics();
    private final ProcessHealth health = new ProcessHealth();

    public Server(ServerPlan plan, Home home) {
        this.plan = plan;
        this.home = home;
    }

    /** Returns once every service has started. Whether it fails or not, the caller closes the server. */
    public void start(Map<String, String> environment) throws ExecutionException, InterruptedException, IOException {
        for (Port port : plan.ports()) {
            port.requireFree();
        }
        monitor();
        if (plan.embedsDatabase() || plan.shared.kafka().outside().isEmpty()) {
            embedded.add(DiskSpaceGuard.watch(home));
        }
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            Future<Supplier<DatabaseSettings>> database = threads.submit(this::database);
            KafkaSettings kafka = broker().with(registry(), plan.shared.kafka().profiles());
            TopicSetup topics = plan.shared.kafka().topics();
            topics.createMissing(kafka);
            if (plan.servesApi()) {
                topics.applyRetention(kafka);
            }
            Platform platform = platform(environment, kafka, database.get());
            platform.openBlobs().requireReachable();
            List<Callable<Boolean>> starts = plan.services.stream()
                    .<Callable<Boolean>>map(
                            service -> () -> services.add(service.start(platform, metrics, MonitoringBeans.class)))
                    .toList();
            for (Future<Boolean> started : threads.invokeAll(starts)) {
                started.get();
            }
            metrics.gauges(new ConsumerGauges(
                    kafka,
                    services.stream()
                            .flatMap(context -> context.getBeanProvider(MessageListenerContainer.class).stream())
                            .toList()));
            health.serving(services.stream()
                    .map(context -> context.getBean(ServiceHealth.class))
                    .toList());
        }
    }

    /** The state of the REST API, if it is among the services. */
    public Optional<ServerState> api() {
        return services.stream()
                .flatMap(context -> context.getBeanProvider(ServerState.class).stream())
                .findFirst();
    }

    @Override
    public void close() {
        health.serving(List.of());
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
            broker.setAcls(BrokerAcls.ofAnonymous(settings.topicPrefix()));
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
            return SingletonSupplier.of(() -> PoolerCheck.requireSessions(plan.outsideDatabase()))::obtain;
        }
        String password = home.secret("postgres.password");
        EmbeddedPostgres postgres = EmbeddedPostgres.start(home.folder("postgres"), home.folder("programs"), password);
        embedded.add(postgres);
        embeddedPorts.add(postgres.port());
        return () -> new DatabaseSettings(postgres.url("postgres"), EmbeddedPostgres.USER, password);
    }

    /** It listens from the first moment, so that a health check can tell a slow start from a dead process. */
    private void monitor() throws IOException {
        metrics.watchJvm();
        Optional<MonitoringSettings> settings = plan.shared.monitoring();
        if (settings.isPresent()) {
            embedded.add(new MonitoringListener(settings.get(), metrics, health));
            embeddedPorts.add(settings.get().address().getPort());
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
