package dev.conclave.sandbox.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.model.PullResponseItem;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.sandbox.backend.HostAgentPrograms;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SearchPath;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.schemas.BackendState;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Answers that the engine of the tests does not give, from a stand-in for a newer one. */
class EngineDialectTest {
    private final Map<String, String> answers = new ConcurrentHashMap<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private Machine machine;
    private DockerBackend backend;

    @BeforeEach
    void start(@TempDir Path temp) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(exchange.getRequestURI().getPath() + "?"
                    + exchange.getRequestURI().getQuery());
            String answer = answers.get(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(answer == null ? 404 : 200, 0);
            exchange.getResponseBody()
                    .write(Objects.requireNonNullElse(answer, "{}").getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        machine = new TestMachine(temp)
                .machine(Map.of(
                        "DOCKER_HOST", "tcp://127.0.0.1:" + server.getAddress().getPort()));
        backend = new DockerBackend(machine, Clock.systemUTC());
    }

    @AfterEach
    void stop() {
        backend.close();
        server.stop(0);
    }

    @Test
    void shouldNameNoApiVersionAndDeclareTheLimitsThatTheEngineLacks() {
        answers.put("/info", """
                {"ServerVersion": "29.1.0", "NCPU": 8, "MemoryLimit": true, "CpuCfsQuota": false, "PidsLimit": false}
                """);

        BackendState state = backend.probe();

        assertThat(state.getDetail()).isEqualTo("engine 29.1.0");
        assertThat(state.getUnenforced()).containsExactly("cpus", "processes", "workspace_bytes");
        assertThat(requests).noneMatch(path -> path.startsWith("/v"));
    }

    @ParameterizedTest
    @CsvSource({"name=selinux, true", "name=apparmor, false"})
    void shouldTurnOffLabelsOnlyWhereTheEngineHasSelinux(String option, boolean off) {
        answers.put(
                "/info", "{\"NCPU\": 1, \"SecurityOptions\": [\"name=seccomp,profile=default\", \"" + option + "\"]}");
        var settings = new ContainerSettings(
                machine,
                TestMachine.shell("true", TestMachine.spec("docker", "any")),
                HostAgentPrograms.on(new SearchPath(List.of())));

        try (var engine = new Engine(machine.environment())) {
            List<String> options = settings.hostConfig(
                            EngineFacts.of(engine.client().infoCmd().exec()))
                    .getSecurityOpts();

            assertThat(options).contains("no-new-privileges");
            assertThat(options.contains("label=disable")).isEqualTo(off);
        }
    }

    @Test
    void shouldUnderstandCapabilitiesWithTheirPrefix() {
        answers.put("/containers/c/json", """
                {"Id": "c", "Name": "/n", "Config": {"Labels": {"dev.conclave.node": "NODE"}},
                 "HostConfig": {"CapAdd": ["CAP_CHOWN"], "CapDrop": ["ALL"]},
                 "State": {"Running": false, "ExitCode": 137, "OOMKilled": true}}
                """.replace("NODE", machine.node()));

        assertThat(backend.adopt("c").orElseThrow().exit())
                .succeedsWithin(Duration.ofSeconds(20))
                .isEqualTo(new Sandbox.Exit(137, true, ""));
    }

    @Test
    void shouldPullOneTagAndCountItsLayersTogether() throws Exception {
        answers.put("/images/create", """
                {"status": "Pulling from library/python", "id": "latest"}
                {"status": "Downloading", "id": "a", "progressDetail": {"current": 6000000, "total": 9000000}}
                {"status": "Downloading", "id": "b", "progressDetail": {"current": 7000000, "total": 9000000}}
                {"status": "Extracting", "id": "a", "progressDetail": {"current": 1, "total": 9000000}}
                """);
        var lines = new ArrayList<String>();

        backend.prepare(TestMachine.spec("docker", "python").build(), _ -> {}).get();
        try (var engine = new Engine(machine.environment());
                var transfer = new Transfer<PullResponseItem>(lines::add)) {
            engine.client().pullImageCmd("other:1").exec(transfer).await();
        }

        assertThat(requests).anyMatch(request -> request.endsWith("fromImage=python:latest"));
        assertThat(lines).containsExactly("latest: Pulling from library/python", "13 MB downloaded");
    }

    @ParameterizedTest
    @CsvSource({"host:5000/a, host:5000/a:latest", "a:1, a:1", "a@sha256:00, a@sha256:00"})
    void shouldAddATagOnlyWhereThereIsNone(String name, String expected) {
        assertThat(ImageName.withTag(name)).isEqualTo(expected);
    }
}
