package dev.conclave.sandbox.kubernetes;

import static dev.conclave.sandbox.backend.TestMachine.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendContract;
import dev.conclave.sandbox.backend.BackendFactory;
import dev.conclave.sandbox.backend.NoteKeeper;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.SandboxSpec;
import dev.conclave.testing.TestCertificate;
import dev.conclave.testing.TestCluster;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The contract, and what is particular to pods, on a real cluster in a namespace that enforces {@code restricted}. */
@Tag("slow")
@Timeout(150)
class KubernetesBackendTest extends BackendContract {
    private static final String NAMESPACE = "test-" + Tokens.random().substring(0, 8);
    private static final String RUNTIME_IMAGE = "conclave-test-runtime:1";

    private static TestCluster cluster;
    private static Path volume;
    private static String tls;

    @BeforeAll
    @Timeout(300)
    static void prepare(@TempDir Path folder) throws Exception {
        cluster = TestCluster.get();
        Files.writeString(
                folder.resolve("Dockerfile"),
                "FROM %s\nRUN mkdir -p /opt/conclave/worker && printf 'the runtime' >/opt/conclave/worker/id\n"
                        .formatted(TestTools.image()));
        assertThat(new ProcessBuilder("docker", "build", "--network", "none", "--tag", RUNTIME_IMAGE, folder.toString())
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor())
                .isZero();
        cluster.load(List.of(RUNTIME_IMAGE));
        tls = TestCertificate.selfSigned(folder, "node.example.test").section("node.example.test");
        volume = cluster.newVolume();
        cluster.apply("""
                ---
                {apiVersion: v1, kind: Namespace, metadata: {name: %1$s, labels: {pod-security.kubernetes.io/enforce: restricted}}}
                ---
                {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s},
                 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], hostPath: {path: %2$s}}}
                ---
                {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shared, namespace: %1$s},
                 spec: {volumeName: %1$s, accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}}}
                ---
                {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: other}, handler: other}
                """.formatted(NAMESPACE, volume));
        kubectl("wait", "--for=jsonpath={.status.phase}=Bound", "--timeout=60s", "pvc/shared");
    }

    @Override
    protected Path sharedFolder(String name) throws IOException {
        return Files.setPosixFilePermissions(
                Files.createTempDirectory(volume, name), PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    @Override
    protected Backend newBackend(TestMachine on) throws IOException {
        return backend(on, "", "");
    }

    @Override
    protected List<String> remains() {
        return kubectl("get", "pods,secrets", "--output", "name")
                .lines()
                .map(name -> name.replaceFirst(".*/", ""))
                .distinct()
                .toList();
    }

    @Override
    protected SandboxSpec.Builder spec() {
        return super.spec().setImage(TestTools.image());
    }

    /** No socket is mounted here. That the worker can follow these directions, the test of the chart shows. */
    @Test
    @Override
    protected void shouldReachTheBridgeAlthoughThePathOfItsSocketIsTooLong() {
        assertThat(run("echo $CONCLAVE_TLS_HOST $CONCLAVE_TLS_ADDRESS ${CONCLAVE_CANARY%:*}")
                        .output())
                .isEqualTo("node.example.test 127.0.0.1 127.0.0.1");
    }

    @Test
    void shouldHaveNoPrivilegeNoTokenAndNoNameServerUnderItsRuntimeClass() throws IOException {
        try (Backend own = backend(node, "runtime_class: other, node_selector: {kubernetes.io/hostname: node-2}", "")) {
            Sandbox sandbox = own.start(TestMachine.shell("""
                    grep -E '^(CapBnd|NoNewPrivs|Seccomp:)' /proc/self/status | tr -d '\\t'
                    id -un; git init -q && git rev-parse --show-toplevel; cat /etc/resolv.conf; ls /var/run/secrets 2>/dev/null; echo '$(GIVEN) $$'
                    touch /conclave/runtime/x 2>/dev/null && echo wrote; head -c 100M /dev/zero >/dev/shm/large""", spec()));

            assertThat(exitOf(sandbox).output().lines())
                    .containsExactly(
                            "CapBnd:0000000000000000",
                            "NoNewPrivs:1",
                            "Seccomp:2",
                            "agent",
                            "/workspace",
                            "nameserver 127.0.0.1",
                            "$(GIVEN) $$");
            assertThat(field(sandbox, "{.spec.runtimeClassName} {.spec.nodeName}"))
                    .isEqualTo("other node-2");
            assertThat(field(sandbox, "{.spec}")).doesNotContain("to the worker");
            sandbox.remove();
        }
    }

    @Test
    void shouldRefuseWhatNoPodCanHave() {
        assertThatThrownBy(() -> run("true", spec().setUser("root"))).hasMessageContaining("user: root");
        assertThatThrownBy(() ->
                        run("true", spec().setMounts(List.of(TestMachine.mount(Path.of("/srv"), "/srv", true)))))
                .hasMessageContaining("kubernetes.volume_claims");
        assertThat(run("true", spec().setImage("Not/An/Image")).output()).contains("cannot get the image Not/An/Image");
        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldWaitForQuotaAndForANodeAndSayWhy() throws IOException {
        var said = new CopyOnWriteArrayList<String>();
        kubectl("create", "quota", "none", "--hard=pods=0");
        try (Backend picky = backend(node, "node_selector: {pool: %s}".formatted(NAMESPACE), "")) {
            Sandbox sandbox = picky.start(TestMachine.shell("echo at last", spec()));
            CompletableFuture<Void> running = sandbox.running(said::add);

            soon().until(() -> said.toString().contains("waits for the namespace's quota"));
            kubectl("delete", "quota", "none");
            soon().until(() -> said.toString().contains("didn't match Pod's node affinity/selector"));
            assertThat(running).isNotDone();
            kubectl("label", "--overwrite", "node", "node-1", "pool=" + NAMESPACE);

            assertThat(exitOf(sandbox).output()).isEqualTo("at last");
            sandbox.remove();
        }
    }

    @Test
    void shouldTellAnEvictionFromTheAgentsOwnFault() throws IOException {
        Sandbox evicted = startTicking();
        Path eviction = Files.writeString(
                shared.resolve("eviction.json"),
                "{\"apiVersion\": \"policy/v1\", \"kind\": \"Eviction\", \"metadata\": {\"name\": \"%s\"}}"
                        .formatted(evicted.id()));
        kubectl(
                "create",
                "--raw",
                "/api/v1/namespaces/%s/pods/%s/eviction".formatted(NAMESPACE, evicted.id()),
                "--filename",
                eviction.toString());

        assertThat(exitOf(evicted))
                .matches(exit -> exit.displaced() && exit.output().contains("Eviction"));
        try (Backend narrow = backend(node, "", "limits: {workspace_bytes: 8388608}")) {
            Sandbox greedy = narrow.start(
                    TestMachine.shell("trap exit TERM; head -c 50M /dev/zero >large; sleep 600 & wait", spec()));

            assertThat(greedy.exit().join())
                    .matches(exit -> !exit.displaced() && exit.output().contains("limits.workspace_bytes"));
            greedy.remove();
        }
    }

    @Test
    void shouldGiveUpAPodWhoseNodeIsLost() throws IOException {
        Sandbox sandbox = startTicking();
        String machine = field(sandbox, "{.spec.nodeName}");
        cluster.setSilent(machine, true);
        try {
            assertThat(sandbox.exit().join().displaced()).isTrue();
            sandbox.remove();
            assertThat(remains()).isEmpty();
        } finally {
            cluster.setSilent(machine, false);
            kubectl("wait", "--for=condition=Ready", "--timeout=60s", "node/" + machine);
        }
    }

    @Test
    void shouldAdoptAPausedPodByItsNoteAlone() throws IOException {
        try (Backend earlier = newBackend(node)) {
            Sandbox first = earlier.start(TestMachine.shell(
                    "trap 'exit 4' TERM; touch %s/ready; sleep 600 & wait".formatted(shared), spec()));
            awaitFile("ready");
            first.pause();
            ((NoteKeeper) earlier).note(first.id(), "run/agent/1", first.id());
        }

        Sandbox adopted = backend.adopt(
                        ((NoteKeeper) backend).noteOf("run/agent/1").orElseThrow())
                .orElseThrow();
        backend.sweep();
        adopted.resume();
        adopted.terminate();

        assertThat(exitOf(adopted).code()).isEqualTo(4);
        adopted.remove();
    }

    @Test
    void shouldRemoveWhatAManagerLeftThatNeverCameBack(@TempDir Path elsewhere) throws IOException {
        try (Backend other = newBackend(new TestMachine(elsewhere))) {
            other.start(TestMachine.shell("trap exit TERM; sleep 600 & wait", spec()))
                    .running(_ -> {})
                    .join();
            for (int sweep = 0; sweep <= ManagerLease.SWEEPS_UNRENEWED; sweep++) {
                other.sweep();
                backend.sweep();
            }
            assertThat(remains()).hasSize(1);
        }

        IntStream.range(0, ManagerLease.SWEEPS_UNRENEWED).forEach(_ -> backend.sweep());

        soon().until(() -> remains().isEmpty());
    }

    private static String field(Sandbox sandbox, String path) {
        return kubectl("get", "pod", sandbox.id(), "--output", "jsonpath=" + path);
    }

    private static String kubectl(String... arguments) {
        return cluster.kubectl(Stream.concat(Stream.of("--namespace", NAMESPACE), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private static Backend backend(TestMachine on, String keys, String sections) throws IOException {
        String configuration =
                """
                kubernetes: {namespace: %s, kubeconfig: %s, runtime_image: "%s", canary_port: 0, volume_claims: {%s: shared}, %s}
                """.formatted(NAMESPACE, cluster.kubeconfig(), RUNTIME_IMAGE, volume, keys) + tls + sections;
        return new KubernetesFactory()
                .create(new BackendFactory.Context(
                        on.machine(Map.of()),
                        Configuration.load(
                                Files.writeString(on.home().resolve("conclave.yaml"), configuration), Map.of()),
                        Clock.systemUTC(),
                        () -> ""));
    }
}
