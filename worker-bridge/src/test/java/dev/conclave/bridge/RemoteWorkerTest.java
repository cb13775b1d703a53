package dev.conclave.bridge;

import static dev.conclave.bridge.Attempts.shell;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.testing.TestCertificate;
import dev.conclave.testing.TestPlatform;
import dev.conclave.worker.Worker;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.remote.Uplink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.context.ConfigurableApplicationContext;

/** The real worker with no mounted socket, and the bridge behind its TLS listener. */
@Tag("server")
class RemoteWorkerTest {
    private static final String HOST = "node.example.test";
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static TestCertificate authority;
    private static TestPlatform platform;
    private static TlsSettings tls;
    private static Attempts attempts;
    private static ConfigurableApplicationContext bridge;

    @TempDir
    Path folder;

    @BeforeAll
    static void start(@TempDir Path keys) throws Exception {
        authority = TestCertificate.selfSigned(keys, "authority");
        platform = TestPlatform.create(authority.issue(keys, HOST).section(HOST));
        tls = TlsSettings.of(platform.platform().configuration()).orElseThrow();
        attempts = new Attempts(platform);
        bridge = platform.start(BridgeApplication.SERVICE);
    }

    @AfterAll
    static void stop() throws Exception {
        platform.close();
    }

    @Test
    void shouldDeliverEverythingAcrossARestartOfTheBridge() throws Exception {
        attempts.grant("far", shell("""
                echo before; until [ -e go ]; do sleep 0.05; done
                head -c 3000000 /dev/urandom > $CONCLAVE_OUT/large; env | grep -c CONCLAVE_TLS; true"""), null);
        try (Uplink uplink = Uplink.open(variables(), PATIENCE)) {
            CompletableFuture<Integer> worker = CompletableFuture.supplyAsync(
                    new Worker(uplink.sandbox(), Timing.USUAL)::run,
                    task -> Thread.ofPlatform().daemon().start(task));
            attempts.awaitMessage("far", "before");

            bridge.close();
            Files.createFile(folder.resolve("workspace/go"));
            bridge = platform.start(BridgeApplication.SERVICE);

            assertThat(worker.get(1, TimeUnit.MINUTES)).isZero();
        }
        assertThat(attempts.awaitEnd("far").getAnswer()).isEqualTo("before\n0");
        assertThat(attempts.awaitEnd("far").getArtifacts().getFirst().getBytes())
                .isEqualTo(3_000_000);
    }

    @Test
    void shouldRefuseACertificateForAnotherName() throws IOException {
        Map<String, String> variables = variables();
        variables.put(WorkerVariables.TLS_HOST, "other.example.test");

        assertThatThrownBy(() -> Uplink.open(variables, PATIENCE))
                .hasMessageContainingAll("was refused", "other.example.test", "tls.host");
    }

    @Test
    void shouldRefuseACertificateThatNoTrustedAuthoritySigned() throws IOException {
        Map<String, String> variables = variables();
        variables.remove("CONCLAVE_TLS_AUTHORITIES");

        assertThatThrownBy(() -> Uplink.open(variables, PATIENCE))
                .hasMessageContainingAll("was refused", "tls.ca_file");
    }

    @Test
    void shouldNameThePortThatIsClosed() throws IOException {
        Map<String, String> variables = variables();
        variables.put("CONCLAVE_TLS_BRIDGE_PORT", String.valueOf(tls.gatewayPort()));

        assertThatThrownBy(() -> Uplink.open(variables, Duration.ZERO))
                .hasMessageContaining("127.0.0.1:" + tls.gatewayPort() + " cannot be reached");
    }

    @Test
    void shouldLoadNothingOfTlsInALocalWorker() throws Exception {
        attempts.grant("near", shell("echo done"), null);
        Path loaded = folder.resolve("loaded");
        var launch = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xlog:class+load:file=" + loaded,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.conclave.worker.Main");
        launch.environment().clear();
        launch.environment().putAll(attempts.variables("near", folder));

        assertThat(launch.start().onExit().get(1, TimeUnit.MINUTES).exitValue()).isZero();

        assertThat(Files.readAllLines(loaded))
                .anyMatch(line -> line.contains(" dev.conclave.worker.Worker "))
                .noneMatch(line -> line.contains(".ssl.") || line.contains(" dev.conclave.worker.remote."));
    }

    /** No gateway runs here, and no agent calls one. */
    private Map<String, String> variables() throws IOException {
        var variables = new HashMap<>(attempts.variables("far", folder));
        variables.put("CONCLAVE_SOCKETS", folder.toString());
        variables.put(WorkerVariables.TLS_HOST, HOST);
        variables.put("CONCLAVE_TLS_ADDRESS", "127.0.0.1");
        variables.put("CONCLAVE_TLS_AUTHORITIES", Files.readString(authority.certificate()));
        variables.put("CONCLAVE_TLS_BRIDGE_PORT", String.valueOf(tls.bridgePort()));
        variables.put("CONCLAVE_TLS_GATEWAY_PORT", String.valueOf(tls.bridgePort()));
        return variables;
    }
}
