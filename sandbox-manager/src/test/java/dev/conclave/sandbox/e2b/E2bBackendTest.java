package dev.conclave.sandbox.e2b;

import static dev.conclave.sandbox.backend.TestMachine.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.text.Json;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.BackendContract;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import dev.conclave.testing.TestCertificate;
import dev.conclave.testing.e2b.E2bStandIn;
import dev.conclave.testing.e2b.HostedSandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
class E2bBackendTest extends BackendContract {
    private static final String HOST = "node.example.test";
    private static final Duration LEASE = Duration.ofMinutes(10);
    private static final Duration SHORT_LEASE = Duration.ofSeconds(4);

    private static TestCertificate certificate;
    private static String tls;

    @AutoClose
    private E2bStandIn e2b;

    @BeforeAll
    static void makeCertificate(@TempDir Path keys) throws IOException {
        certificate = TestCertificate.selfSigned(keys, HOST);
        tls = certificate.section(HOST);
    }

    @Override
    protected Backend newBackend(TestMachine on) throws IOException {
        if (e2b == null) {
            e2b = new E2bStandIn(shared);
        }
        return backend(on, tls, E2bStandIn.KEY, LEASE);
    }

    @Override
    protected List<String> remains() {
        return e2b.sandboxes().stream().map(HostedSandbox::id).toList();
    }

    @Override
    protected SandboxSpec.Builder spec() {
        return super.spec().setImage("base");
    }

    /** No socket is mounted here. That the worker can follow these directions, the acceptance test shows. */
    @Test
    @Override
    protected void shouldReachTheBridgeAlthoughThePathOfItsSocketIsTooLong() throws IOException {
        Sandbox sandbox = start("""
                echo $CONCLAVE_TLS_HOST $CONCLAVE_TLS_ADDRESS > $SHARED/where
                echo "$CONCLAVE_TLS_AUTHORITIES" > $SHARED/trusted
                touch $CONCLAVE_SOCKETS/its-own $SHARED/ready; sleep 600""");
        awaitFile("ready");

        assertThat(shared.resolve("where")).hasContent(HOST + " 127.0.0.1");
        assertThat(Files.readString(shared.resolve("trusted")))
                .isEqualToIgnoringWhitespace(Files.readString(certificate.certificate()));
        assertThat(hosted().file("/conclave/sockets/its-own")).exists();
        assertThat(hosted().request().path("network")).isEqualTo(Json.MAPPER.readTree("""
                {"allowOut": ["127.0.0.1/32"], "denyOut": ["0.0.0.0/0"], "allowPublicTraffic": false}"""));
        assertThat(sandbox.image()).contains(new Sandbox.Image("base", "id-of-base"));
        assertThat(e2b.keyReachedASandbox()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                 | true  | KEY is not set
            sk-ant-made-up-key | true  | KEY does not hold a key of E2B's
            e2b_0123           | false | Add a tls section
            """)
    void shouldCallNobodyUntilItIsSetUp(String key, boolean withTls, String advice) throws IOException {
        try (Backend unset = backend(node, withTls ? tls : "{}", key, LEASE)) {
            BackendState state = unset.probe();

            assertThat(state.getReady()).isFalse();
            assertThat(state.getDetail()).contains(advice);
            assertThatThrownBy(() -> unset.start(TestMachine.shell("true", spec())))
                    .hasMessageContaining(advice);
            assertThat(e2b.calls()).isEmpty();
        }
    }

    @Test
    void shouldNotBeReadyWithAKeyThatTheApiRefusesAndNeverRepeatTheKey() throws IOException {
        try (Backend wrong = backend(node, tls, "e2b_revoked", LEASE)) {
            BackendState state = wrong.probe();

            assertThat(state.getReady()).isFalse();
            assertThat(state.getDetail())
                    .contains("401 Invalid API key ***", "api_key_env")
                    .doesNotContain("e2b_revoked");
        }
    }

    @Test
    void shouldLeaveNothingOfAStartThatFails() {
        assertThatThrownBy(() -> run("true", spec().setImage("missing")))
                .hasMessageContaining("template 'missing' not found");
        e2b.fail("POST /files", 507, 1);
        assertThatThrownBy(() -> run("true")).hasMessageContaining("would not take a file (507");

        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldRideOutPassingFaultsButNeverCreateTwice() {
        e2b.fail("POST /v2/sandboxes", 504, 1);
        assertThatThrownBy(() -> run("true")).hasMessageContaining("504");

        e2b.fail("POST /v2/sandboxes", 429, 1);
        e2b.fail("POST /files", 502, 1);
        e2b.fail("DELETE .*", 500, 1);
        assertThat(run("echo done").output()).isEqualTo("done");
        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldServeAnInstallationWithOnlyTheOlderRoutes() {
        e2b.fail("POST /v2/.*", 404, 9);
        Sandbox sandbox = startTicking();
        sandbox.pause();

        sandbox.resume();

        assertThat(hosted().isPaused()).isFalse();
        assertThat(hosted().request().path("secure").asBoolean()).isTrue();
    }

    @Test
    void shouldNotClaimAPauseThatDidNotHappen() {
        Sandbox sandbox = startTicking();
        e2b.fail("POST .*/pause", 409, 1);

        assertThatThrownBy(sandbox::pause).hasMessageContaining("would not pause the sandbox (409");
    }

    @Test
    void shouldKeepItsTimeOutAheadOnlyWhileItHoldsTheSandbox() throws IOException {
        try (Backend hasty = backend(node, tls, E2bStandIn.KEY, SHORT_LEASE)) {
            hasty.start(TestMachine.shell("sleep 600", spec()));
            for (int step = 0; step < 2; step++) {
                e2b.advance(SHORT_LEASE.minusSeconds(1));
                soon().until(() -> hosted().end().equals(e2b.now().plus(SHORT_LEASE)));
            }
        }

        e2b.advance(SHORT_LEASE.plusSeconds(1));

        assertThat(remains()).isEmpty();
    }

    @Test
    void shouldSayThatTheServiceEndedIt() throws IOException {
        Sandbox sandbox = startTicking();

        e2b.advance(LEASE.plusSeconds(1));

        assertThat(exitOf(sandbox).output()).contains("E2B no longer has the sandbox");
    }

    @Test
    void shouldAdoptItsOwnEvenPausedOrEndedAndSweepOnlyItsOwn(@TempDir Path elsewhere) throws IOException {
        String paused;
        String ended;
        try (Backend earlier = newBackend(node)) {
            Sandbox first =
                    earlier.start(TestMachine.shell("trap 'exit 4' TERM; touch ready; sleep 600 & wait", spec()));
            soon().until(() -> Files.exists(hosted().file("/workspace/ready")));
            first.pause();
            paused = first.id();
            ended = earlier.start(TestMachine.shell(
                            "until [ -e " + shared + "/go ]; do sleep 0.02; done; echo alone; exit 5", spec()))
                    .id();
            earlier.start(TestMachine.shell("sleep 600", spec())).pause();
            earlier.start(TestMachine.shell("sleep 600", spec()));
        }
        Files.createFile(shared.resolve("go"));
        try (Backend otherNode = newBackend(new TestMachine(elsewhere))) {
            String others =
                    otherNode.start(TestMachine.shell("sleep 600", spec())).id();

            assertThat(backend.adopt(others)).isEmpty();
            assertThat(exitOf(backend.adopt(ended).orElseThrow())).isEqualTo(new Sandbox.Exit(5, false, "alone"));
            Sandbox adopted = backend.adopt(paused).orElseThrow();
            backend.sweep();
            assertThat(remains()).containsExactlyInAnyOrder(paused, others);

            adopted.resume();
            adopted.terminate();
            assertThat(exitOf(adopted).code()).isEqualTo(4);
        }
    }

    @Test
    void shouldKeepATemplatesJvmOptionsForTheAgentAndLeaveSignalsAlone() {
        String output = run(
                        "echo ${JAVA_TOOL_OPTIONS:-none} $CONCLAVE_IMAGE_JAVA_TOOL_OPTIONS $USER $PWD; trap -p",
                        spec().setImage("java"))
                .output();

        assertThat(output).isEqualTo("none -Xmx1m user /workspace");
        assertThat(run("echo $USER", spec().setUser("root")).output()).isEqualTo("root");
    }

    @Test
    void shouldEndWhenTheAgentKillsItsKeeper() {
        assertThat(run("echo last; kill -KILL $PPID; sleep 600")).isEqualTo(new Sandbox.Exit(137, false, "last"));
    }

    @Test
    void shouldNotCallTheApiMoreOftenBecauseTheDaemonAnswersAtOnce() {
        e2b.answerCommandsAtOnce();
        start("sleep 600");

        soon().during(Duration.ofMillis(500))
                .until(() -> e2b.calls().stream()
                                .filter(call -> call.endsWith("/timeout"))
                                .count()
                        == 1);
    }

    private HostedSandbox hosted() {
        assertThat(e2b.sandboxes()).hasSize(1);
        return e2b.sandboxes().getFirst();
    }

    private Backend backend(TestMachine on, String configuration, String key, Duration lease) throws IOException {
        return new E2bBackend(
                on.machine(Map.of()),
                new E2bSettings(e2b.url(), e2b.url(), lease),
                Configuration.load(
                        Files.writeString(on.home().resolve("conclave.yaml"), configuration), Map.of("KEY", key)),
                () -> "KEY");
    }
}
