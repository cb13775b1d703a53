package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The real {@code compose.yaml} on a real engine. */
@Tag("slow")
class ComposeTest {
    private static final List<String> SERVICES =
            List.of("run-api", "sandbox-manager", "worker-bridge", "gateway", "audit-service", "synthesis-service");
    private static final List<String> ALL =
            Stream.concat(SERVICES.stream(), Stream.of("kafka", "postgres")).toList();
    private static final String PROVIDER_KEY = "made-up-" + Tokens.random();
    private static final String FORGE_KEY = "made-up-" + Tokens.random();

    @TempDir
    private static Path folder;

    private static ComposeProject project;
    private static EngineRelay published;
    private static Api api;
    private static final Map<String, JsonNode> containers = new TreeMap<>();

    @BeforeAll
    @Timeout(value = 6, unit = TimeUnit.MINUTES)
    static void up() throws IOException {
        Path config = Files.createDirectories(folder.resolve("config/gateway")).getParent();
        Files.writeString(config.resolve("conclave.yaml"), """
                providers: {anthropic: {api: anthropic, base_url: "http://127.0.0.1:1", api_key: "${ANTHROPIC_API_KEY}"}}
                git:
                  url: http://127.0.0.1:1
                  api_url: http://127.0.0.1:1
                  auth: {bot: {type: pat, token: "${FORGE_KEY}"}}
                profiles: {default: {sandbox: {image: "%s"}}}
                """.formatted(TestTools.image()));
        Files.writeString(config.resolve("gateway/secrets.yaml"), "FORGE_KEY: " + FORGE_KEY);
        project = new ComposeProject(folder, Map.of("ANTHROPIC_API_KEY", PROVIDER_KEY));

        project.compose("up", "--detach", "--no-build");
        for (String service : ALL) {
            Waiting.patiently()
                    .atMost(Duration.ofMinutes(3))
                    .pollInterval(Duration.ofSeconds(1))
                    .untilAsserted(() -> assertThat(project.inspect(project.container(service))
                                    .at("/State/Health/Status")
                                    .asString())
                            .as(service)
                            .isEqualTo("healthy"));
        }

        ALL.forEach(service -> containers.put(service, project.inspect(project.container(service))));
        published = project.publishedApi();
        api = new Api(URI.create("http://" + published.address()), project.adminToken());
    }

    @AfterAll
    static void down() throws IOException {
        try (ComposeProject _ = project;
                EngineRelay _ = published) {
            containers.clear();
        }
    }

    @Test
    void shouldRunTheHelloExample() throws IOException {
        JsonNode run = project.launch("exec", "-T", "run-api", "conclave", "run", "--json", "-")
                .input(Files.readAllBytes(Path.of(Installation.example("hello.yaml"))))
                .await()
                .succeeded()
                .json();

        assertThat(Api.texts(run.path("agents"), "/answer")).containsExactly("42", "42", "42");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("docker");
        assertThat(Api.texts(run.path("denied_hosts"), "")).containsExactly("orders.example.test");
        String id = api.await(run.path("id").asString()).path("id").asString();
        assertThat(Api.texts(api.events(id, ""), "/source"))
                .contains("run-api", "sandbox-manager", "worker-bridge", "gateway", "synthesis-service");
        assertThat(ALL)
                .allSatisfy(service -> assertThat(project.inspect(project.container(service))
                                .path("RestartCount")
                                .asInt())
                        .isZero());
    }

    @Test
    void shouldShareBlobsBetweenTheServices() {
        JsonNode run = api.run(SharedServer.script("default", "echo kept > $CONCLAVE_OUT/note.txt; echo done"));

        assertThat(api.text(
                        "/artifacts/" + run.at("/agents/0/artifacts/0/sha256").asString()))
                .isEqualTo("kept\n");
    }

    @Test
    void shouldSealASandboxAndReachItThroughTheBridge() {
        String id = api.submit(SharedServer.script("default", "echo working; sleep 600"));
        api.awaitEvent(id, "type=message");

        JsonNode sandbox = project.inspect(
                api.get("/runs/" + id).at("/agents/0/sandbox_id").asString());
        String inside = project.compose("exec", "-T", "run-api", "conclave", "exec", id, "agent", "--", "pwd");
        api.send("POST", "/runs/" + id + "/cancel", "");

        assertThat(Api.texts(sandbox.path("Mounts"), "/Name"))
                .containsExactlyInAnyOrder(project.name() + "_runtimes", project.name() + "_sockets");
        assertThat(Api.texts(sandbox.path("Mounts"), "/RW")).containsOnly("false");
        assertThat(inside).isEqualTo("/workspace\n");
        assertThat(sandbox.at("/HostConfig/NetworkMode").asString()).isEqualTo("none");
        assertThat(api.await(id).path("status").asString()).isEqualTo("cancelled");
    }

    @Test
    void shouldPublishOnlyTheApiAndOnLoopback() {
        assertThat(those(container -> !container.at("/HostConfig/PortBindings").isEmpty()))
                .containsExactly("run-api");
        assertThat(containers.get("run-api").at("/HostConfig/PortBindings").findValuesAsString("HostIp"))
                .containsExactly("127.0.0.1");
    }

    @Test
    void shouldShowTheEnginesSocketOnlyToTheManager() {
        assertThat(those(container ->
                        Api.texts(container.path("Mounts"), "/Type").contains("bind")))
                .containsExactly("sandbox-manager");
        assertThat(SERVICES)
                .allSatisfy(
                        service -> assertThat(project.docker("top", project.container(service), "-o", "pid,uid,comm")
                                        .lines()
                                        .filter(process -> process.endsWith("java")))
                                .isNotEmpty()
                                .allMatch(process -> process.matches("\\d+\\s+65532\\s+java")));
    }

    @Test
    void shouldGiveEachSecretOnlyToThoseThatNeedIt() throws IOException {
        var secrets = new HashMap<>(passwords());
        secrets.putAll(Map.of("provider", PROVIDER_KEY, "forge", FORGE_KEY, "admin", api.token()));
        var holders = new HashMap<String, List<String>>();
        secrets.keySet().forEach(name -> holders.put(name, new ArrayList<>()));

        for (String service : ALL) {
            String seen = visibleTo(service, String.join("\n", secrets.values()));
            secrets.forEach((name, secret) -> {
                if (seen.contains(secret)) {
                    holders.get(name).add(service);
                }
            });
        }

        assertThat(holders)
                .containsEntry("provider", List.of("gateway"))
                .containsEntry("forge", List.of("gateway"))
                .containsEntry("admin", List.of("run-api"))
                .containsEntry("service", SERVICES)
                .containsEntry("kafka", ALL.subList(0, 7))
                .containsEntry("postgres", List.of("postgres"))
                .containsEntry("postgres-runs", List.of("run-api", "postgres"))
                .containsEntry("postgres-gateway", List.of("gateway", "postgres"))
                .containsEntry("postgres-audit", List.of("audit-service", "postgres"))
                .containsEntry("grafana", List.of());
    }

    @Test
    void shouldKeepAServiceOutOfAnothersTables() throws IOException, SQLException {
        try (var postgres = relayTo("postgres", 5432)) {
            String url = "jdbc:postgresql://" + postgres.address() + "/conclave";

            assertThatThrownBy(() -> DriverManager.getConnection(url, "postgres", "guess"))
                    .hasMessageContaining("password authentication failed");
            try (Connection gateway = DriverManager.getConnection(
                            url, "gateway", passwords().get("postgres-gateway"));
                    Statement statement = gateway.createStatement()) {
                assertThat(statement.execute("table gateway.flyway_schema_history"))
                        .isTrue();
                assertThatThrownBy(() -> statement.execute("table audit.flyway_schema_history"))
                        .hasMessageContaining("permission denied");
            }
        }
    }

    @Test
    void shouldLetOnlyThoseWithThePasswordUseTheBroker() throws IOException {
        try (var kafka = relayTo("kafka", 9092)) {
            String list = "kcat -L -m 2 -b " + kafka.address();
            String login = " -X security.protocol=sasl_plaintext -X sasl.mechanism=PLAIN -X sasl.username=conclave"
                    + " -X sasl.password=" + passwords().get("kafka");

            Command.tool(folder, list.split(" ", -1)).exited(1);
            assertThat(Command.tool(folder, (list + login).split(" ", -1)).out())
                    .contains("conclave.grants");
        }
    }

    @Test
    void shouldKeepThePasswordsAndRefuseSecretsForAll() throws IOException {
        Map<String, String> before = passwords();
        String[] setUp = {"docker", "start", "--attach", project.container("setup")};

        Path misplaced = Files.writeString(folder.resolve("config/secrets.yaml"), "KEY: made-up");
        assertThat(Command.tool(folder, setUp).exited(1).err()).contains("every service would get secrets.yaml");
        Files.delete(misplaced);
        Command.tool(folder, setUp).succeeded();

        assertThat(passwords()).isEqualTo(before);
        assertThat(before.values()).doesNotHaveDuplicates().allMatch(password -> password.matches("[0-9a-f]{64}"));
    }

    /** Their images are not run, so this checks only what can be told without them. */
    @Test
    void shouldHaveSoundProfiles() {
        JsonNode services = Json.MAPPER
                .readTree(project.compose("--profile", "*", "config", "--format", "json"))
                .path("services");

        assertThat(services.propertyNames()).contains("schema-registry", "prometheus", "grafana");
        assertThat(services.findValuesAsString("host_ip")).containsExactly("127.0.0.1", "127.0.0.1");
        assertThat(services.findParents("source"))
                .filteredOn(mount -> mount.path("type").asString().equals("bind"))
                .isNotEmpty()
                .allSatisfy(mount ->
                        assertThat(Path.of(mount.path("source").asString())).exists());
        Command.tool(folder, "promtool", "check", "config", TestTools.checkout() + "/infra/compose/prometheus.yaml")
                .succeeded();
    }

    private static List<String> those(Predicate<JsonNode> test) {
        return ALL.stream()
                .filter(service -> test.test(containers.get(service)))
                .toList();
    }

    private static EngineRelay relayTo(String service, int port) {
        JsonNode networks = containers.get(service).at("/NetworkSettings/Networks");
        return new EngineRelay(networks.findValue("IPAddress").asString() + ":" + port);
    }

    /** A container's settings, and those of the texts that are in any file that is mounted into it. */
    private static String visibleTo(String service, String texts) {
        var search = new ArrayList<>(List.of("exec", "--user", SERVICES.contains(service) ? "conclave" : "root"));
        search.addAll(List.of(project.container(service), "sh", "-c", "grep -rhoaF \"$@\" | sort -u", "-", texts));
        search.addAll(Api.texts(containers.get(service).path("Mounts"), "/Destination"));
        return containers.get(service) + project.docker(search.toArray(String[]::new));
    }

    private static Map<String, String> passwords() throws IOException {
        Path copy = Files.createTempDirectory(folder, "passwords-");
        project.docker("cp", project.container("setup") + ":/volumes/passwords/.", copy.toString());
        var passwords = new HashMap<String, String>();
        try (Stream<Path> files = Files.list(copy)) {
            for (Path file : files.toList()) {
                passwords.put(file.getFileName().toString(), Files.readString(file));
            }
        }
        return passwords;
    }
}
