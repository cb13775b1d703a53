package dev.conclave.standalone.server;

import dev.conclave.bridge.BridgeApplication;
import dev.conclave.bridge.relay.RelaySettings;
import dev.conclave.gateway.GatewayApplication;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsSettings;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What a server is to run, from a configuration that has been checked. */
public final class ServerPlan {
    private static final String DATABASE = "database";

    final Configuration configuration;
    final List<Service<?>> services;
    final SharedSettings shared;

    private ServerPlan(Configuration configuration, List<Service<?>> services, SharedSettings shared) {
        this.configuration = configuration;
        this.services = services;
        this.shared = shared;
    }

    /**
     * Checks the configuration for the named services, or for all of them.
     *
     * @throws InvalidDocumentException with the faults of every section
     */
    public static ServerPlan check(Path file, Map<String, String> environment, List<String> serviceNames) {
        List<Service<?>> services = Services.named(serviceNames);
        Configuration configuration = Configuration.load(file, environment);
        var known = new HashSet<>(SharedSettings.SECTIONS);
        known.add(DATABASE);
        Services.ALL.forEach(service -> known.addAll(service.sections()));

        var problems = new LinkedHashSet<Problem>();
        collect(problems, () -> configuration.requireOnly(known));
        collect(problems, () -> SharedSettings.read(configuration));
        services.forEach(service -> collect(problems, () -> service.settings(configuration)));
        if (services.containsAll(List.of(BridgeApplication.SERVICE, GatewayApplication.SERVICE))
                && configuration.asWritten().has(RelaySettings.SECTION)) {
            problems.add(new Problem(
                    file.toString(),
                    0,
                    RelaySettings.SECTION,
                    "is for a node with no gateway; remove it, or serve only sandbox-manager and worker-bridge"));
        }
        if (services.equals(Services.ALL)) {
            collect(problems, () -> database(configuration));
        } else {
            collect(problems, () -> requireOutsideServers(configuration));
        }
        if (!problems.isEmpty()) {
            throw new InvalidDocumentException(problems.stream()
                    .sorted(Comparator.comparing(Problem::source).thenComparingInt(Problem::line))
                    .toList());
        }
        return new ServerPlan(configuration, services, SharedSettings.read(configuration));
    }

    public Logging logging() {
        return shared.logging();
    }

    /** Whether the REST API is among the services. */
    public boolean servesApi() {
        return services.contains(Services.ALL.getFirst());
    }

    /** The ports that the configuration fixes. All others are chosen freely. */
    public List<Port> ports() {
        var ports = new ArrayList<Port>();
        if (servesApi()) {
            ports.add(new Port(shared.server(), "server.port in the configuration; 0 takes any free port"));
        }
        shared.kafka()
                .port()
                .ifPresent(port -> ports.add(new Port(
                        new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), "another kafka.port")));
        shared.monitoring().ifPresent(settings -> ports.add(new Port(settings.address(), "another monitoring.port")));
        if (runs(BridgeApplication.SERVICE)) {
            TlsSettings.of(configuration)
                    .ifPresent(tls -> ports.add(
                            new Port(new InetSocketAddress(tls.bind(), tls.bridgePort()), "another tls.bridge_port")));
        }
        if (runs(GatewayApplication.SERVICE)) {
            TlsSettings.of(configuration)
                    .ifPresent(tls -> ports.add(new Port(
                            new InetSocketAddress(tls.bind(), tls.gatewayPort()), "another tls.gateway_port")));
        }
        return ports;
    }

    public static boolean isService(String name) {
        return Services.ALL.stream().anyMatch(service -> service.name().equals(name));
    }

    public Configuration configuration() {
        return configuration;
    }

    public boolean runs(Service<?> service) {
        return services.contains(service);
    }

    /** Empty for the one in the home. */
    public Optional<Path> socketFolder() {
        return shared.socketFolder();
    }

    public Optional<KafkaSettings> outsideBroker() {
        return shared.kafka().outside();
    }

    public boolean embedsDatabase() {
        return !configuration.asWritten().hasNonNull(DATABASE);
    }

    public DatabaseSettings outsideDatabase() {
        return database(configuration).orElseThrow();
    }

    private static Optional<DatabaseSettings> database(Configuration configuration) {
        return configuration.read(Set.of(DATABASE), SharedSettings::readDatabase);
    }

    /** Other processes cannot reach what is embedded in this one, nor the secrets in its home. */
    private static void requireOutsideServers(Configuration configuration) {
        JsonNode written = configuration.asWritten();
        String blobs = written.path("blobs").has("s3") ? "blobs.s3.bucket" : "blobs.folder";
        List<Problem> missing = Stream.of("kafka.bootstrap_servers", "database.url", "server.service_token", blobs)
                .filter(key -> !written.at("/" + key.replace('.', '/')).isValueNode())
                .map(key -> new Problem(
                        configuration.files().getFirst().toString(),
                        0,
                        key,
                        "is required when the services run in several processes; give them all the same value"))
                .toList();
        if (!missing.isEmpty()) {
            throw new InvalidDocumentException(missing);
        }
    }

    private static void collect(Set<Problem> problems, Runnable check) {
        try {
            check.run();
        } catch (InvalidDocumentException e) {
            problems.addAll(e.problems());
        }
    }
}
