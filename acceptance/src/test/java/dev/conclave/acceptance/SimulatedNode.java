package dev.conclave.acceptance;

import dev.conclave.embedded.EmbeddedBroker;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Home;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.sandbox.backend.Account;
import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Machine;
import dev.conclave.sandbox.backend.OffLimits;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxLaunch;
import dev.conclave.sandbox.supervision.AttemptEventPublisher;
import dev.conclave.sandbox.supervision.NodeBackends;
import dev.conclave.sandbox.supervision.SandboxManager;
import dev.conclave.sandbox.supervision.SandboxSettings;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.BackendState;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** A real sandbox manager in this process, whose backend {@code process} makes {@link SimulatedSandbox}es. */
final class SimulatedNode {
    record Settings(SimulatedSandbox.Crowd crowd, int slots) {}

    static ConfigurableApplicationContext start(Installation server, String name, Settings settings)
            throws IOException {
        Home home = Home.open(server.folder().resolve(name));
        KafkaSettings kafka = KafkaSettings.of(
                Files.readString(server.home().resolve("run/kafka.address")),
                EmbeddedBroker.clientProperties(Files.readString(server.home().resolve("kafka.password"))
                        .strip()),
                "conclave.");
        var configuration = Configuration.load(Files.writeString(home.root().resolve("conclave.yaml"), "{}"), Map.of());
        var platform = new Platform(
                configuration,
                home,
                name,
                Map.of(),
                new InetSocketAddress(0),
                "",
                kafka,
                () -> {
                    throw new IllegalStateException("A manager has no database");
                },
                Set.of(),
                server.home().resolve("blobs"),
                new SocketFolder(settings.crowd().sockets),
                configuration.read(Set.of("limits"), root -> Limits.read(root.get("limits"))),
                Clock.systemUTC());
        return new Service<>("sandbox-manager", SimulatedNode.class, Set.of(), (_, _) -> settings, (_, _) -> Map.of())
                .start(platform);
    }

    @Bean
    CompactedView<AgentTask> tasks(Platform platform) {
        return SandboxManager.tasksOf(platform);
    }

    @Bean
    NodeBackends backends(Settings settings) {
        return new NodeBackends(List.of(new Simulation(settings.crowd())));
    }

    @Bean
    AttemptEventPublisher reports(EventFactory events, Publisher publisher) {
        return new AttemptEventPublisher(events, publisher::publish);
    }

    @Bean
    SandboxManager manager(
            Platform platform,
            Settings settings,
            BlobStore blobs,
            NodeBackends backends,
            AttemptEventPublisher reports,
            CompactedView<AgentTask> tasks,
            HeartbeatSender heartbeats) {
        Path home = platform.home().root();
        var machine = new Machine(platform.node(), Map.of(), Account.ROOT, home, home, home, new OffLimits(List.of()));
        var manager = new SandboxManager(
                platform,
                new SandboxSettings(settings.slots(), 0, 0),
                machine,
                blobs,
                backends,
                reports,
                tasks,
                heartbeats);
        manager.start();
        return manager;
    }

    private record Simulation(SimulatedSandbox.Crowd crowd) implements Backend {
        @Override
        public String alias() {
            return "process";
        }

        @Override
        public BackendState probe() {
            return BackendState.newBuilder()
                    .setAlias(alias())
                    .setReady(true)
                    .setDetail("simulated")
                    .build();
        }

        @Override
        public String runtimeFolder() {
            return "/";
        }

        @Override
        public Sandbox start(SandboxLaunch launch) {
            return new SimulatedSandbox(crowd, launch.environment().get(WorkerVariables.SANDBOX_TOKEN));
        }

        @Override
        public Optional<Sandbox> adopt(String sandboxId) {
            return Optional.empty();
        }

        @Override
        public void sweep() {}

        @Override
        public void close() {}
    }
}
