package dev.conclave.sandbox;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.sandboxes.KeyVariable;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.protocol.ControlKeys;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.BackendFactory;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.docker.DockerBackend;
import dev.conclave.sandbox.supervision.AttemptEventPublisher;
import dev.conclave.sandbox.supervision.NodeBackends;
import dev.conclave.sandbox.supervision.SandboxManager;
import dev.conclave.sandbox.supervision.SandboxSettings;
import dev.conclave.sandbox.supervision.StartMetrics;
import dev.conclave.sandbox.supervision.WorkerRuntime;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendKey;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The sandbox manager as a service. The system property {@code conclave.worker} names the worker's runtime. */
@Configuration(proxyBeanMethods = false)
public class SandboxManagerApplication {
    public static final Service<SandboxSettings> SERVICE = new Service<>(
            "sandbox-manager",
            SandboxManagerApplication.class,
            Stream.concat(
                            Stream.of("sandbox", TlsSettings.SECTION),
                            BackendKind.all().stream()
                                    .filter(BackendKind::hasSection)
                                    .map(BackendKind::alias))
                    .collect(Collectors.toUnmodifiableSet()),
            (_, root) -> {
                BackendKind.all().forEach(kind -> BackendFactories.of(kind).checkSettings(root));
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
        BackendKind.all()
                .forEach(kind -> offLimits.addAll(BackendFactories.of(kind).secretFiles(platform.configuration())));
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
        return CompactedView.open(
                platform.kafka(), Topics.CONTROL, (_, state) -> state.getBackendKey() == null ? null : state);
    }

    @Bean
    NodeBackends backends(Platform platform, Machine machine, Clock clock, CompactedView<ControlState> control) {
        var backends = new NodeBackends(BackendKind.all().stream()
                .map(kind -> BackendFactories.of(kind)
                        .create(new BackendFactory.Context(
                                machine, platform.configuration(), clock, () -> keyVariable(kind, control))))
                .toList());
        control.addListener((key, _) -> BackendKind.all().stream()
                .map(BackendKind::alias)
                .filter(alias -> key.equals(ControlKeys.backendKey(alias)))
                .forEach(backends::probeAgain));
        return backends;
    }

    private static String keyVariable(BackendKind kind, CompactedView<ControlState> control) {
        return control.get(ControlKeys.backendKey(kind.alias()))
                .map(ControlState::getBackendKey)
                .map(BackendKey::getVariable)
                .orElse(KeyVariable.usual(kind.alias()));
    }

    @Bean
    AttemptEventPublisher reports(
            EventFactory events, Publisher publisher, Metrics metrics, CompactedView<AgentTask> tasks) {
        var starts = new StartMetrics(metrics, tasks);
        return new AttemptEventPublisher(events, report -> publisher.publish(starts.note(report)));
    }

    @Bean
    CompactedView<AgentTask> tasks(Platform platform) {
        return SandboxManager.tasksOf(platform);
    }

    @Bean
    SandboxManager manager(
            Platform platform,
            SandboxSettings settings,
            Machine machine,
            BlobStore blobs,
            WorkerRuntime runtime,
            NodeBackends backends,
            AttemptEventPublisher publisher,
            CompactedView<AgentTask> tasks,
            HeartbeatSender heartbeats) {
        var manager = new SandboxManager(platform, settings, machine, blobs, backends, publisher, tasks, heartbeats);
        if (manager.start() == 0) {
            runtime.removeOthers();
        }
        return manager;
    }
}
