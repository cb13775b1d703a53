package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.SharedServers;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The same program against a broker and a Postgres that it does not own, with its services in two processes. */
@Tag("slow")
class OutsideServersTest {
    @Test
    void shouldServeARunAndPublishItAsAvro(@TempDir Path shared) throws Exception {
        try (var broker = new BrokerContainer()) {
            broker.start();
            serveARun(KafkaSettings.of(broker.getBootstrapServers(), Map.of(), "team."), shared);
        }
    }

    @Test
    void shouldSayWhatSeparateServicesNeed() throws IOException {
        try (var user = new Installation("")) {
            assertThat(user.conclave("serve", "gateway").exited(2).err())
                    .contains("kafka.bootstrap_servers: is required");
            assertThat(user.conclave("serve", "gatway").exited(2).err()).contains("Did you mean 'gateway'?");
        }
    }

    private static void serveARun(KafkaSettings kafka, Path shared) throws Exception {
        DatabaseSettings database = SharedServers.newDatabase();
        String configuration = """
                server: {port: 0, service_token: %s}
                kafka: {bootstrap_servers: "%s", topic_prefix: %s}
                database: {url: "%s", user: %s, password: "${DATABASE_PASSWORD}"}
                blobs: {folder: %s}
                logging: {format: json}
                """.formatted(
                        Tokens.random(),
                        kafka.bootstrapServers(),
                        kafka.topicPrefix(),
                        database.url(),
                        database.user(),
                        shared);

        URI monitor;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            monitor = URI.create("http://127.0.0.1:" + free.getLocalPort());
        }
        String scraper = Tokens.random();
        String monitoring = "monitoring: {port: %d, token: %s}".formatted(monitor.getPort(), scraper);

        try (var centre = new Installation(configuration).with("DATABASE_PASSWORD", database.password());
                var node =
                        new Installation(configuration + monitoring).with("DATABASE_PASSWORD", database.password())) {
            node.launch("serve", "sandbox-manager", "worker-bridge", "gateway");
            Command central = centre.launch("serve", "run-api", "audit-service", "synthesis-service", "worker-bridge");
            central.awaitProgress("\"formattedMessage\":\"Serving at");
            JsonNode run = centre.conclave("run", "--json", Installation.example("hello.yaml"))
                    .succeeded()
                    .json();

            try (var events = new TopicProbe<>(
                            kafka, kafka.nameOf(Topics.EVENTS), record -> RecordDecoder.decode(Topics.EVENTS, record));
                    var results = new TopicProbe<>(
                            kafka,
                            kafka.nameOf(Topics.RESULTS),
                            record -> RecordDecoder.decode(Topics.RESULTS, record))) {
                assertThat(results.await(_ -> true).getResult().getFinalAnswer())
                        .isEqualTo("42");
                assertThat(events.all().stream().map(Event::getId))
                        .containsAll(
                                Api.texts(centre.api().events(run.path("id").asString(), ""), "/id"));
                assertThat(events.all().stream().map(Event::getType))
                        .contains("run.accepted", "agent.started", "message", "egress", "run.finished");
            }
            central.awaitProgress("\"run\":%s,\"agent\":\"by-awk\",\"attempt\":1".formatted(run.path("id")));
            assertEachProcessMeasuresItself(
                    Scrape.of(centre.api().base(), centre.api().token()), Scrape.of(monitor, scraper));
            assertThat(Scrape.get(monitor.resolve("/metrics"), "wrong").statusCode())
                    .isEqualTo(401);
            assertThat(Scrape.get(monitor.resolve("/health"), "none").statusCode())
                    .isEqualTo(200);
            assertThat(centre.conclave("doctor").succeeded().out())
                    .contains("broker", "database", "bridge.sock")
                    .doesNotContain("gateway.sock", "backend", "provider");
            // Of the two bridges, only the other node's has the sandbox.
            assertThat(centre.conclave("shell", "--", "sh", "-c", "echo $((6 * 7)); exit 3")
                            .exited(3)
                            .out())
                    .isEqualTo("42\r\n");
            assertThat(node.conclave("runs").exited(1).err()).contains("does not run run-api");
            assertThat(node.conclave("stop").succeeded().out()).contains("has stopped");
            assertThat(centre.home().resolve("kafka")).doesNotExist();
            assertThat(centre.home().resolve("postgres")).doesNotExist();
        }
    }

    private static void assertEachProcessMeasuresItself(Scrape centre, Scrape node) {
        assertThat(centre.sum("conclave_runs_finished_total")).isOne();
        assertThat(centre.samples("conclave_consumer_lag"))
                .map(sample -> sample.split("\"", -1)[1])
                .containsExactly("audit", "intake", "scheduler", "synthesis");
        assertThat(node.sum("conclave_agent_start_seconds_count")).isEqualTo(3);
        assertThat(node.sum("conclave_gateway_decisions_total", "decision=denied"))
                .isOne();
        assertThat(node.samples("conclave_runs_finished_total")).isEmpty();
    }
}
