package dev.conclave.standalone.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.listener.MessageListenerContainer;

@Tag("server")
class MonitoringListenerTest {
    private static final Service<String> SERVICE =
            new Service<>("sample", Sample.class, Set.of(), (_, _) -> "settings", (_, _) -> Map.of());

    static class Sample {
        @Bean
        Database database(Platform platform) {
            return Database.open(platform.database().get(), "audit");
        }

        @Bean
        MessageListenerContainer listener(Subscriptions subscriptions) {
            return subscriptions.listen(Topics.EVENTS, "sample", _ -> {});
        }

        @Bean
        Mortal mortal() {
            return new Mortal();
        }
    }

    static class Mortal extends BackgroundLoop {
        volatile boolean doomed;

        Mortal() {
            super("mortal", Duration.ofMillis(10), Duration.ZERO);
        }

        @Override
        protected void pass() {
            if (doomed) {
                throw new StackOverflowError("on purpose");
            }
        }

        @Override
        protected void warn(Exception cause, int inARow) {}
    }

    private final Metrics metrics = new Metrics();
    private final ProcessHealth health = new ProcessHealth();
    private int port;

    @Test
    void shouldTellAnOutageFromADeadLoop() throws Exception {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        var settings =
                new MonitoringSettings(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), Optional.empty());
        try (var platform = TestPlatform.create("{}");
                var _ = new MonitoringListener(settings, metrics, health);
                var service = SERVICE.start(platform.platform(), metrics, MonitoringBeans.class)) {
            assertThat(get("/health")).isEqualTo("503 The server is starting or stopping.\n");
            assertThat(get("/health/liveness")).startsWith("200 {\"status\":\"UP\"");

            health.serving(List.of(service.getBean(ServiceHealth.class)));
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
                assertThat(get("/health")).isEqualTo("200 ok\n");
                assertThat(get("/metrics"))
                        .contains("hikaricp_connections_max{pool=\"audit\"} 10")
                        .contains("kafka_producer_record_send_total{", "kafka_consumer_last_poll_seconds_ago{")
                        .contains("conclave_loop_alive{loop=\"mortal\",service=\"sample\"} 1");
            });

            service.getBean(Database.class).close();
            assertThat(get("/health/readiness")).startsWith("503 ").contains("sample: the database does not answer.");
            assertThat(get("/health/liveness")).startsWith("200 ");

            service.getBean(Mortal.class).doomed = true;
            await().dontCatchUncaughtExceptions()
                    .untilAsserted(() -> assertThat(get("/health/liveness"))
                            .startsWith("503 {\"status\":\"DOWN\"")
                            .contains("sample: the loop mortal has died."));
        }
    }

    private String get(String path) throws Exception {
        try (var client = HttpClient.newHttpClient()) {
            var reply = client.send(
                    HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                            .build(),
                    HttpResponse.BodyHandlers.ofString());
            return reply.statusCode() + " " + reply.body();
        }
    }
}
