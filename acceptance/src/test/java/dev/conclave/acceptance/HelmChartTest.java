package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.testing.TestCluster;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;

/** The chart on a real cluster of two nodes, with its trial's Kafka, Postgres and bucket, used through the CLI. */
@Tag("slow")
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class HelmChartTest {
    private static final String NAMESPACE = "team-" + Tokens.random().substring(0, 8);
    private static final String SANDBOXES = NAMESPACE + "-sandboxes";

    private static TestCluster cluster;
    private static Installation user;
    private static Command forwarding;
    private static Api api;

    @BeforeAll
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    static void install() throws IOException {
        cluster = TestCluster.get();
        Map<String, String> images = TestImages.forChart();
        cluster.load(images.values());
        cluster.apply(
                "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"%s\", \"labels\": {\"pod-security.kubernetes.io/enforce\": \"restricted\"}}}"
                        .formatted(NAMESPACE));
        for (int number = 0; number < 3; number++) {
            cluster.apply("""
            ---
            {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s-%2$d},
             spec: {storageClassName: %1$s, capacity: {storage: 10Gi}, accessModes: [ReadWriteOnce], hostPath: {path: %3$s}}}
            """.formatted(NAMESPACE, number, cluster.newVolume()));
        }
        user = new Installation("");
        user.write("values.yaml", """
            image: %s
            sandboxImage: %s
            trial: {enabled: true, storageClass: %s, kafkaImage: %s, postgresImage: %s, seaweedfsImage: %s}
            sandboxes: {namespace: %s, warm: 0}
            roles: {api: {replicas: 1}, gateway: {replicas: 2, resources: {requests: {cpu: 50m}}}, manager: {replicas: 1}}
            javaOptions: -XX:TieredStopAtLevel=1
            config: {profiles: {default: {sandbox: {memory_mb: 512}}}}
            """.formatted(
                        images.get("CONCLAVE_IMAGE"),
                        TestTools.image(),
                        NAMESPACE,
                        images.get("KAFKA_IMAGE"),
                        images.get("POSTGRES_IMAGE"),
                        images.get("SEAWEEDFS_IMAGE"),
                        SANDBOXES));
        helm("install");
        connect();
    }

    @AfterAll
    static void uninstall() throws IOException {
        Files.writeString(
                Files.createDirectories(Path.of("target/server-logs")).resolve(NAMESPACE + ".log"),
                new Command(
                                cluster.kubectlLine(
                                        "logs",
                                        "--namespace",
                                        NAMESPACE,
                                        "--selector",
                                        "app.kubernetes.io/name=conclave",
                                        "--prefix",
                                        "--tail=300"),
                                System.getenv(),
                                user.folder())
                        .await()
                        .out());
        Optional.ofNullable(forwarding).ifPresent(Command::terminate);
        cluster.kubectl("delete", "namespace", NAMESPACE, SANDBOXES, "--wait=false", "--ignore-not-found");
        FileSystemUtils.deleteRecursively(user.folder());
    }

    @AfterEach
    void leavesNoPodAndNoSecret() {
        Waiting.patiently()
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> assertThat(sandboxes("get", "pods,secrets", "--output", "name"))
                        .isEmpty());
    }

    @Test
    void shouldRunTheHelloExampleInSealedPods() {
        JsonNode run = user.conclave("run", "--json", Installation.example("hello.yaml"))
                .succeeded()
                .json();

        assertThat(run.at("/result/final_answer").asString()).isEqualTo("42");
        assertThat(Api.texts(run.path("agents"), "/backend")).containsOnly("kubernetes");
        assertThat(run.path("denied_hosts").toString()).contains("orders.example.test");
    }

    @Test
    void shouldPickTheBestOfNOnARepository() throws IOException {
        user.write("best.yaml", """
                task: Make the sum 3
                repository: {path: project}
                agents:
                  - {name: right, driver: command, command: [sh, -c, "echo 3 > sum"]}
                  - {name: wrong, driver: command, command: [sh, -c, "echo 5 > sum"]}
                synthesis: {check: [grep, -x, "3", sum]}
                id: best
                """);
        user.shell(
                        "git init -q project; cd project; echo 4 > sum; git add sum; git -c user.name=test -c user.email=test@example.test commit -qm Start")
                .succeeded();

        assertThat(user.launch("run", "--json", "best.yaml")
                        .await(Duration.ofMinutes(4))
                        .succeeded()
                        .json()
                        .at("/result/winner")
                        .asString())
                .isEqualTo("right");
        assertThat(user.shell("cd project; conclave apply best >&2; cat sum")
                        .succeeded()
                        .out())
                .isEqualTo("3\n");
    }

    @Test
    void shouldLoseNoLineAndStartNoAgentAgainInAnUpgrade() throws IOException {
        String id = api.submit(BenchServer.runFile(
                2,
                List.of(
                        "sh",
                        "-c",
                        "i=0; until [ -e /tmp/enough ]; do i=$((i+1)); echo $i >&2; sleep 0.2; done; echo $i"),
                Map.of("timeout_seconds", 900)));
        List.of("agent-1", "agent-2").forEach(agent -> api.awaitEvent(id, "type=message&agent=" + agent));
        String before = pods();

        helm("upgrade", "--set", "config.logging.format=json");
        connect();

        assertThat(pods().split(" ", -1)).as("every service was replaced").doesNotContain(before.split(" ", -1));
        api.send("POST", "/runs/" + id + "/pause", "");
        Waiting.patiently()
                .until(() -> sandboxes("get", "pods", "--output", "jsonpath={..annotations}")
                                .split("running_?[sS]ince\\\\\":[^n]", -1)
                                .length
                        == 1);
        api.send("POST", "/runs/" + id + "/resume", "");
        List.of("agent-1", "agent-2")
                .forEach(agent -> Waiting.patiently()
                        .until(() -> user.conclave("exec", id, agent, "--", "touch", "/tmp/enough")
                                        .exit()
                                == 0));
        for (JsonNode agent : api.await(id).path("agents")) {
            assertThat(agent.path("attempt").asInt()).isOne();
            assertThat(api.events(id, "type=message&agent=" + agent.path("name").asString()))
                    .filteredOn(event -> event.at("/message/kind").asString().equals("stderr"))
                    .extracting(event -> event.at("/message/content").asString())
                    .isEqualTo(IntStream.rangeClosed(
                                    1, Integer.parseInt(agent.path("answer").asString()))
                            .mapToObj(Integer::toString)
                            .toList());
        }
        user.conclave("audit", "verify").succeeded();
    }

    @Test
    void shouldRunAnAgentAgainWhosePodWasTakenAway() {
        String id = api.submit(BenchServer.runFile("sh", "-c", "echo up >&2; sleep 600"));
        api.awaitEvent(id, "type=message");

        sandboxes("delete", "pods", "--all", "--wait=false");

        api.awaitEvent(id, "type=message&attempt=2");
        api.send("POST", "/runs/" + id + "/cancel", "");
        assertThat(api.awaitEvent(id, "type=agent.finished&attempt=1")
                        .at("/agent_finished/failure/kind")
                        .asString())
                .isEqualTo("lost");
    }

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void shouldGiveTheNextAgentAPodThatWasWaiting() throws IOException {
        helm("upgrade", "--set", "sandboxes.warm=1");
        try {
            connect();
            String first = podOfARun();
            String waiting = Waiting.patiently()
                    .pollInterval(Duration.ofSeconds(1))
                    .until(
                            () -> sandboxes("get", "pods", "--field-selector", "status.phase=Running", "-o", "name"),
                            names -> !names.isBlank() && !names.contains(first));

            assertThat("pod/" + podOfARun()).isEqualTo(waiting.strip());
        } finally {
            helm("upgrade");
            connect();
        }
    }

    @Test
    void shouldStartNoAgentOnAClusterThatIgnoresItsNetworkPolicy() throws IOException {
        cluster.setUnenforced(true);
        try {
            JsonNode run = api.run(BenchServer.runFile("echo", "unsealed"));

            assertThat(run.at("/agents/0/failure/message").asString())
                    .contains("not sealed", "does not enforce NetworkPolicy");
            assertThat(api.events(run.path("id").asString(), "type=message")).isEmpty();
        } finally {
            cluster.setUnenforced(false);
        }
    }

    private static String podOfARun() {
        JsonNode run = api.run(BenchServer.runFile("echo", "done"));
        assertThat(run.path("status").asString()).as("%s", run).isEqualTo("succeeded");
        return api.awaitEvent(run.path("id").asString(), "type=agent.started")
                .at("/agent_started/sandbox_id")
                .asString();
    }

    private static void helm(String verb, String... options) {
        var line = new ArrayList<>(List.of(
                "helm",
                verb,
                "conclave",
                TestTools.checkout().resolve("infra/helm/conclave").toString(),
                "--kubeconfig",
                cluster.kubeconfig().toString(),
                "--namespace",
                NAMESPACE,
                "--values",
                "values.yaml",
                "--wait",
                "--timeout",
                "6m"));
        line.addAll(List.of(options));
        new Command(
                        line,
                        Map.of(
                                "PATH",
                                System.getenv("PATH"),
                                "HOME",
                                user.folder().toString()),
                        user.folder())
                .await(Duration.ofMinutes(7))
                .succeeded();
    }

    /** As the chart's notes say. */
    private static void connect() throws IOException {
        Optional.ofNullable(forwarding).ifPresent(Command::terminate);
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        forwarding = new Command(
                cluster.kubectlLine(
                        "port-forward",
                        "--namespace",
                        NAMESPACE,
                        "--address",
                        "127.0.0.1",
                        "service/conclave-api",
                        port + ":7070"),
                System.getenv(),
                user.folder());
        String token = cluster.kubectl(
                "get",
                "secret",
                "conclave-generated",
                "--namespace",
                NAMESPACE,
                "--output",
                "jsonpath={.data.admin\\.token}");
        api = new Api(
                URI.create("http://127.0.0.1:" + port),
                new String(Base64.getDecoder().decode(token), UTF_8));
        user.with("CONCLAVE_URL", api.base().toString()).with("CONCLAVE_TOKEN", api.token());
        Waiting.patiently()
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .until(() -> api.send("GET", "/health", "").statusCode() == 200);
    }

    private static String pods() {
        return cluster.kubectl(
                "get",
                "pods",
                "--namespace",
                NAMESPACE,
                "--selector",
                "app.kubernetes.io/component in (api, gateway, manager)",
                "--output",
                "jsonpath={.items[*].metadata.uid}");
    }

    private static String sandboxes(String... arguments) {
        return cluster.kubectl(Stream.concat(Stream.of("--namespace", SANDBOXES), Stream.of(arguments))
                .toArray(String[]::new));
    }
}
