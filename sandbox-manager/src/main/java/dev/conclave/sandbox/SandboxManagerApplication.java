package dev.conclave.sandbox;

import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.e2b.E2bBackend;
import dev.conclave.sandbox.e2b.E2bSettings;
import dev.conclave.sandbox.host.BubblewrapBackend;
import dev.conclave.sandbox.host.ProcessBackend;
import dev.conclave.sandbox.supervision.AttemptEventPublisher;
import dev.conclave.sandbox.supervision.NodeBackends;
import dev.conclave.sandbox.supervision.SandboxManager;
import dev.conclave.sandbox.supervision.SandboxSettings;
import dev.conclave.sandbox.supervision.StartMetrics;
import dev.conclave.sandbox.supervision.WorkerRuntime;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The sandbox manager as a service. The system property {@code conclave.worker} names the worker's runtime. */
@Configuration(proxyBeanMethods = false)
public class SandboxManagerApplication {
    public static final Service<SandboxSettings> SERVICE = new Service<>(
            "sandbox-manager",
            SandboxManagerApplication.class,
            Set.of("sandbox", E2bSettings.SECTION, TlsSettings.SECTION),
            (_, root) -> {
                var _ = E2bSettings.read(root);
                var _ = TlsSettings.read(root);
                return SandboxSettings.read(root.get("sandbox"));
            },
            (_, _) -> Map.of());

    @Bean
    WorkerRuntime workerRuntime(Platform platform) throws IOException {
        String built = System.getProperty("conclave.worker");
        if (built == null) {
            throw new IllegalStateException(
                    "The system property conclave.worker is not set. Start the server with bin/conclave.");
        }
        return WorkerRuntime.install(Path.of(built), platform.home().folder("runtimes"));
    }

    @Bean
    Machine machine(Platform platform, WorkerRuntime runtime) throws IOException {
        Path sockets = Files.createDirectories(platform.sockets().path());
        Files.setPosixFilePermissions(sockets, PosixFilePermissions.fromString("rwxr-xr-x"));
        var offLimits = new ArrayList<>(List.of(platform.home().root(), platform.blobFolder()));
        offLimits.addAll(platform.configuration().files());
        TlsSettings.of(platform.configuration()).ifPresent(tls -> offLimits.add(tls.keyFile()));
        offLimits.addAll(DockerBackend.sockets(platform.environment()));
        return new Machine(
                platform.node(),
                platform.environment(),
                Account.ofServer(),
                runtime.folder(),
                sockets,
                platform.home().folder("sandboxes"),
                new OffLimits(offLimits));
    }

    @Bean
    CompactedView<ControlState> control(Platform platform) {
        return CompactedView.open(platform.kafka(), Topics.CONTROL);
    }

    @Bean
    NodeBackends backends(Platform platform, Machine machine, Clock clock, CompactedView<ControlState> control) {
        var backends = new NodeBackends(List.of(
                new DockerBackend(machine, clock),
                new BubblewrapBackend(machine),
                new ProcessBackend(machine),
                E2bBackend.of(machine, platform.configuration(), control)));
        control.addListener((key, _) -> {
            if (key.equals(E2bBackend.KEY_SETTING)) {
                backends.probeAgain(E2bBackend.ALIAS);
            }
        });
        return backends;
    }

    @Bean
    AttemptEventPublisher reports(
            EventFactory events, Publisher publisher, Metrics metrics, CompactedView<AgentTask> tasks) {
        var starts = new StartMetrics(metrics, tasks);
        return new AttemptEventPublisher(events, report -> publisher.publish(starts.note(report)));
    }

    @Bean
    CompactedView<AgentTask> tasks(Platform platform) {
        return CompactedView.open(platform.kafka(), Topics.AGENT_TASKS);
    }

    @Bean
    SandboxManager manager(
            Platform platform,
            SandboxSettings settings,
            Machine machine,
            WorkerRuntime runtime,
            NodeBackends backends,
            AttemptEventPublisher publisher,
            CompactedView<AgentTask> tasks,
            HeartbeatSender heartbeats) {
        var manager = new SandboxManager(platform, settings, machine, backends, publisher, tasks, heartbeats);
        if (manager.start() == 0) {
            runtime.removeOthers();
        }
        return manager;
    }
}
