package dev.conclave.sandbox.supervision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.sandbox.TestTasks;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.TestMachine;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.sandbox.host.ProcessBackend;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.SandboxSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackendSelectorTest {
    private static final SandboxSpec AUTO = TestMachine.spec("auto", "image").build();

    @TempDir
    Path temp;

    @Test
    void shouldRefuseWithBothFixesAndNeverTakePlainProcesses() throws IOException {
        Machine machine = new TestMachine(temp)
                .machine(Map.of("DOCKER_HOST", "unix://" + temp.resolve("none.sock"), "PATH", temp.toString()));
        try (NodeBackends backends = backends(machine)) {
            var selector = new BackendSelector(backends, machine.offLimits());

            assertThatThrownBy(() -> selector.place(AUTO, (_, _) -> {}))
                    .hasMessageContainingAll("No backend can isolate", "DOCKER_HOST", "apt install bubblewrap");
            assertThatThrownBy(() ->
                            selector.place(TestMachine.spec("e2b", "image").build(), (_, _) -> {}))
                    .hasMessageContaining("no backend e2b");
        }
    }

    @Test
    void shouldAnswerACancelWhileThePullGoesOn() throws Exception {
        HttpServer engine = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        engine.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            if (!path.equals("/images/create")) {
                exchange.sendResponseHeaders(path.equals("/info") ? 200 : 404, 0);
                exchange.getResponseBody().write("{}".getBytes(UTF_8));
                exchange.close();
            }
        });
        engine.start();
        Machine machine = new TestMachine(temp)
                .machine(Map.of(
                        "DOCKER_HOST", "tcp://127.0.0.1:" + engine.getAddress().getPort()));
        var events = new LinkedBlockingQueue<Event>();
        try (NodeBackends backends = backends(machine);
                var publisher = new AttemptEventPublisher(
                        new EventFactory("test", Clock.systemUTC()),
                        event -> CompletableFuture.runAsync(() -> events.add(event)))) {
            var supervisor = new AttemptSupervisor(
                    new AttemptSupervisor.Shared(
                            backends,
                            new BackendSelector(backends, machine.offLimits()),
                            new Slots(1, () -> {}),
                            new WarmPool(0, Clock.systemUTC()),
                            new SnapshotCache(0, (_, _, _) -> Optional.empty(), Clock.systemUTC()),
                            new SandboxJournal(temp, List.of()),
                            publisher,
                            Long.MAX_VALUE,
                            Clock.systemUTC(),
                            () -> {}),
                    TestTasks.task("r").build());
            Thread thread = Thread.ofVirtual().start(supervisor::run);
            assertThat(events.take().getNotice().getLevel()).isEqualTo("progress");

            supervisor.update(TestTasks.task("r")
                    .setDesired("stopped")
                    .setStopReason("cancelled")
                    .build());

            assertThat(events.take().getAgentFinished().getStatus()).isEqualTo("cancelled");
            supervisor.update(null);
            thread.join();
        } finally {
            engine.stop(0);
        }
    }

    private static NodeBackends backends(Machine machine) {
        return new NodeBackends(List.of(
                new DockerBackend(machine, Clock.systemUTC()),
                new BubblewrapBackend(machine),
                new ProcessBackend(machine)));
    }
}
