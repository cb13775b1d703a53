package dev.conclave.acceptance;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.Link;
import dev.conclave.testing.PrivateEngine;
import dev.conclave.testing.SharedServers;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.util.FileSystemUtils;

/**
 * Server processes that work together, and all around them: engines, a model provider, and for each process its own
 * links to the broker and to Postgres. It has the profiles {@code default} (docker) and {@code bubblewrap}.
 */
final class Deployment implements AutoCloseable {
    static final List<String> SERVICES =
            List.of("run-api", "sandbox-manager", "worker-bridge", "gateway", "audit-service", "synthesis-service");
    static final int HEAP_MB = 256;
    static final long OUTPUT_BYTES = 32 << 20;
    static final long WORKSPACE_BYTES = 32 << 20;

    /** The ways of one process to the broker and to Postgres. */
    record Links(Link broker, Link postgres) {}

    final Path folder = Files.createTempDirectory("conclave-deployment-");

    /** Every sandbox has it as {@code /shared}, so a test can steer agents and hear of them during an outage. */
    final Path shared = Files.createDirectory(folder.resolve("shared"));

    final ScriptedProvider provider = ScriptedProvider.start(_ -> Reply.text("cheap"));
    final List<Member> members = new ArrayList<>();
    final List<PrivateEngine> engines = new CopyOnWriteArrayList<>();
    final Map<Member, Links> links = new HashMap<>();

    private final String serviceToken = Tokens.random();
    private final String adminToken = Tokens.random();
    private KafkaSettings kafka;
    private DatabaseSettings database;

    Deployment() throws IOException, GeneralSecurityException {
        Files.setPosixFilePermissions(shared, PosixFilePermissions.fromString("rwxrwxrwx"));
        byte[] key = KeyPairGenerator.getInstance("Ed25519")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        Files.writeString(
                folder.resolve("audit.key"),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted("PRIVATE KEY", Base64.getEncoder().encodeToString(key)));
    }

    PrivateEngine newEngine() throws IOException {
        engines.add(new PrivateEngine());
        return engines.getLast();
    }

    /**
     * Adds a process that uses the outside broker and Postgres.
     *
     * @param machine names its socket folder
     * @param more further sections of its configuration, {@code blobs} among them
     */
    Member add(String name, String machine, String more, String... services) throws IOException {
        if (kafka == null) {
            kafka = SharedServers.newTopicPrefix();
            database = SharedServers.newDatabase();
        }
        var own = new Links(Link.to(kafka), Link.to(database));
        var properties = new HashMap<>(kafka.properties());
        properties.remove("bootstrap.servers");
        String configuration = """
                server: {port: 0, service_token: %s, socket_folder: %s}
                kafka: {bootstrap_servers: "%s", topic_prefix: %s, properties: %s}
                database: {url: "%s", user: %s, password: "%s"}
                """.formatted(
                        serviceToken,
                        folder.resolve(machine),
                        own.broker().through(kafka).bootstrapServers(),
                        kafka.topicPrefix(),
                        Json.MAPPER.writeValueAsString(properties),
                        own.postgres().through(database).url(),
                        database.user(),
                        database.password());
        Member member = add(name, new Installation(configuration + more + common()), List.of(services));
        links.put(member, own);
        return member;
    }

    Member add(String name, Installation user, List<String> services) throws IOException {
        Files.writeString(user.home().resolve("admin.token"), adminToken);
        // What the clients of Kafka and Postgres say of the outages that these tests cause.
        user.mayLogError("ConsumerCoordinator")
                .mayLogError("Fatal commit error after revocation")
                .mayLogError("overridden by rollback exception");
        members.add(new Member(name, user, services));
        return members.getLast();
    }

    /** Adds one process for each service, with no warm pool, and with a heap of {@link #HEAP_MB}. */
    void addEachService(PrivateEngine engine, String more) throws IOException {
        String storage = "sandbox: {warm: 0}\nblobs: {folder: %s}\n".formatted(folder.resolve("blobs"));
        for (String service : SERVICES) {
            Installation user = add(service, "only", more + storage, service).user;
            user.with("_JAVA_OPTIONS", "-Xmx" + HEAP_MB + "m");
            if (service.equals("sandbox-manager")) {
                user.with("DOCKER_HOST", engine.host());
            }
        }
    }

    /** The sections that every process has. */
    String common() {
        return """
                logging: {output: server.log}
                audit: {key_file: %1$s/audit.key}
                limits: {output_bytes: %2$d, workspace_bytes: %3$d, gateway_wait_seconds: 15}
                gateway: {lease_seconds: 20}
                providers: {anthropic: {api: anthropic, base_url: "%4$s", api_key: made-up-anthropic-key-5c1d}}
                models: {"claude-*": {provider: anthropic, usd_per_mtok: {input: 1, output: 10}}}
                profiles:
                  default:
                    sandbox: {backend: docker, image: "%5$s", cpus: 1, mounts: [%6$s]}
                    git: {repositories: ["acme/*"]}
                    network: {may_allow: ["*.example.test"]}
                  bubblewrap: {sandbox: {backend: bubblewrap, mounts: [%6$s]}}
                """.formatted(
                        folder,
                        OUTPUT_BYTES,
                        WORKSPACE_BYTES,
                        provider.url(),
                        TestTools.image(),
                        "{source: %s, target: /shared, read_only: false}".formatted(shared));
    }

    /** All at once, as an orchestrator would: they race to make the topics and the tables. */
    void start() {
        members.forEach(Member::launch);
        members.forEach(Member::awaitServing);
    }

    /** That of the first process, whose port changes when it restarts. */
    Api api() {
        try {
            return members.getFirst().user.api();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    KafkaSettings kafka() throws IOException {
        if (kafka != null) {
            return kafka;
        }
        Path home = members.getFirst().user.home();
        return KafkaSettings.of(
                Files.readString(home.resolve("run/kafka.address")),
                EmbeddedBroker.clientProperties(
                        Files.readString(home.resolve("kafka.password")).strip()),
                "conclave.");
    }

    /** The variables by which Postgres's own tools find the outside database. */
    Map<String, String> postgresVariables() {
        URI url = URI.create(database.url().substring("jdbc:".length()));
        return Map.of(
                "PGHOST", url.getHost(),
                "PGPORT", Integer.toString(url.getPort()),
                "PGDATABASE", url.getPath().substring(1),
                "PGUSER", database.user(),
                "PGPASSWORD", database.password());
    }

    void mendLinks() {
        links.values().forEach(both -> {
            both.broker().mend();
            both.postgres().mend();
        });
    }

    @Override
    public void close() throws Exception {
        mendLinks();
        try (provider) {
            try {
                closeAll(members);
            } finally {
                closeAll(engines);
            }
            for (Links both : links.values()) {
                closeAll(List.of(both.broker(), both.postgres()));
            }
        } finally {
            FileSystemUtils.deleteRecursively(folder);
        }
    }

    private static void closeAll(List<? extends AutoCloseable> parts) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var closings = parts.stream()
                    .map(part -> threads.submit(() -> {
                        part.close();
                        return part;
                    }))
                    .toList();
            for (var closing : closings) {
                closing.get();
            }
        }
    }
}
