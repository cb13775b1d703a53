package dev.conclave.gateway;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Policy;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.context.ConfigurableApplicationContext;

/** A running gateway on a platform of its own. The test plays the scheduler. */
final class TestGateway implements AutoCloseable {
    final TestPlatform platform;
    final TopicProbe<Event> events;
    private final List<AutoCloseable> opened = new ArrayList<>();
    private ConfigurableApplicationContext context;

    TestGateway(String configuration) throws Exception {
        platform = TestPlatform.create(configuration, Map.of("FROM_ENV", "env-secret-0123456789"), Clock.systemUTC());
        context = platform.start(GatewayApplication.SERVICE);
        events = platform.probe(Topics.EVENTS);
    }

    /** A policy under which allowed hosts may be on loopback. */
    static Policy.Builder policy(String mode, String... allow) {
        return Policy.newBuilder()
                .setProfile("default")
                .setNetworkMode(mode)
                .setAllow(List.of(allow))
                .setAllowPrivate(List.of("127.0.0.1/32"));
    }

    static Grant.Builder grant(Policy.Builder policy) {
        return Grant.newBuilder()
                .setRunId(UUID.randomUUID().toString())
                .setAgent(UUID.randomUUID().toString())
                .setAttempt(1)
                .setPolicy(policy.build())
                .setAssignment(Assignment.newBuilder()
                        .setDriver("command")
                        .setEnvironment("sandbox")
                        .setTask("the task")
                        .setMaxTurns(1)
                        .build());
    }

    Agent agent(Policy.Builder policy) throws IOException {
        return agent(grant(policy));
    }

    Agent agent(Grant.Builder grant) throws IOException {
        return agent(grant, platform.platform().sockets());
    }

    Agent agent(Grant.Builder grant, SocketFolder sockets) throws IOException {
        var agent = new Agent(platform, events, sockets, grant);
        opened.add(agent);
        return agent;
    }

    /** Starts the gateway of a second node, on the same broker and database. */
    SocketFolder addNode() throws IOException {
        return addNode(platform.platform().kafka());
    }

    SocketFolder addNode(KafkaSettings kafka) throws IOException {
        Platform first = platform.platform();
        var sockets = new SocketFolder(first.home().folder("second-node"));
        opened.add(GatewayApplication.SERVICE.start(new Platform(
                first.configuration(),
                first.home(),
                "second",
                first.environment(),
                first.server(),
                first.serviceToken(),
                kafka,
                first.database(),
                first.embeddedPorts(),
                first.blobFolder(),
                sockets,
                first.limits(),
                first.clock())));
        return sockets;
    }

    /** Has it closed after the nodes that are added later, which may need it. */
    <T extends AutoCloseable> T closing(T resource) {
        opened.add(resource);
        return resource;
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    void restart() {
        context.close();
        context = platform.start(GatewayApplication.SERVICE);
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable closeable : opened.reversed()) {
            closeable.close();
        }
        platform.close();
    }
}
