package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.conclave.gateway.GatewayApplication;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.EncodedRecord;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Topics;
import dev.conclave.standalone.monitoring.ConsumerGauges;
import dev.conclave.standalone.monitoring.MonitoringBeans;
import dev.conclave.standalone.monitoring.ServiceHealth;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The metrics of one run with agents in both environments, and the dashboard and the alerts that are built on them. */
@ExtendWith(SharedServer.Resolver.class)
class MetricsTest {
    private static final Path RULES = TestTools.checkout().resolve("infra/monitoring/rules.yaml");
    private static final Path DASHBOARD = RULES.resolveSibling("dashboards/conclave.json");
    private static final Pattern SELECTOR = Pattern.compile("\\b((?:conclave|jvm)_[a-z_]+)(?:\\{([^}]*)})?");

    private static Scrape before;
    private static Scrape after;
    private static JsonNode run;

    @BeforeAll
    static void runAgents(SharedServer server) {
        server.provider.script(_ -> Reply.text("42"));
        before = Scrape.of(server.api.base(), server.api.token());
        run = server.api.run("""
                id: chosen-run
                task: What is the answer?
                profile: bubblewrap
                agents:
                  - {name: chosen-local, environment: local, model: claude-chosen}
                  - {name: chosen-boxed, model: claude-chosen}
                  - {name: chosen-curl, driver: command, command: [curl, -sf, "http://chosen.example.test/"]}
                """);
        after = Scrape.of(server.api.base(), server.api.token());
    }

    @Test
    void shouldCountWhatTheRunDid() {
        assertThat(grown("conclave_runs_finished_total", "status=succeeded")).isOne();
        assertThat(grown("conclave_run_duration_seconds_count")).isOne();
        assertThat(grown("conclave_agents_finished_total", "failure=exit_code")).isOne();
        assertThat(grown("conclave_agent_start_seconds_count", "backend=bubblewrap"))
                .isEqualTo(2);
        assertThat(grown("conclave_agent_start_seconds_count", "environment=local"))
                .isOne();
        assertThat(grown("conclave_gateway_decisions_total", "kind=egress", "denial=host"))
                .isOne();
        assertThat(grown("conclave_gateway_decisions_total", "kind=model", "decision=allowed"))
                .isEqualTo(2);
        assertThat(grown("conclave_model_call_seconds_count", "provider=anthropic", "outcome=ok"))
                .isEqualTo(2);
        for (JsonNode agent : List.of(run.at("/agents/0"), run.at("/agents/1"))) {
            String environment = "environment=" + agent.path("environment").asString();
            assertThat(grown("conclave_agents_finished_total", environment, "status=succeeded"))
                    .isOne();
            assertThat(grown("conclave_tokens_total", environment, "kind=output"))
                    .isPositive()
                    .isEqualTo(agent.at("/tokens/output").asDouble());
            assertThat(grown("conclave_cost_usd_total", environment))
                    .isPositive()
                    .isCloseTo(agent.path("cost_usd").asDouble(), within(1e-9));
        }
    }

    @Test
    void shouldHaveTheMetricsOfItsLibraries() {
        assertThat(grown("http_server_requests_seconds_count", "service=run-api", "uri=/api/v1/runs", "status=202"))
                .isOne();
        assertThat(after.text())
                .contains("hikaricp_connections_active{pool=\"runs\"}", "kafka_producer_record_send_total{");
    }

    @Test
    void shouldHaveNoLabelThatARunChose() {
        assertThat(after.text()).doesNotContain("chosen");
    }

    @Test
    void shouldShowAnAgentOnlyWhileItRuns(SharedServer server) {
        String id = server.api.submit(SharedServer.script("bubblewrap", "echo up; sleep 600"));
        server.api.awaitEvent(id, "type=message");
        Scrape during = Scrape.of(server.api.base(), server.api.token());
        server.api.send("POST", "/runs/" + id + "/cancel", "");
        server.api.await(id);
        Scrape ended = Scrape.of(server.api.base(), server.api.token());

        assertThat(Stream.of(during, ended).map(scrape -> scrape.sum("conclave_runs_active", "status=running")))
                .containsExactly(1.0, 0.0);
        assertThat(Stream.of(during, ended).map(scrape -> scrape.sum("conclave_agents_active", "environment=sandbox")))
                .containsExactly(1.0, 0.0);
        assertThat(ended.sum("conclave_healthy")).isOne();
    }

    @Test
    void shouldSeeTheLagOfAConsumerThatDoesNotRunAndItsDeadLetters() throws Exception {
        try (var test = TestPlatform.create("");
                var publisher = new Publisher(test.platform().kafka(), new LargeValues(test.blobs()))) {
            var kafka = test.platform().kafka();
            var metrics = new Metrics();
            var listener = new Subscriptions(kafka, "node", publisher, metrics.meters())
                    .listen(Topics.EVENTS, "reader", _ -> {});
            metrics.gauges(new ConsumerGauges(kafka, List.of(listener)));
            for (String key : List.of("a", "b", "c")) {
                test.send(new EncodedRecord(kafka.nameOf(Topics.EVENTS), key, new byte[] {9}, Map.of()));
            }

            awaitSamples(metrics, "conclave_consumer_lag{group=\"reader\"} 3.0", "conclave_dead_letters 0.0");
            listener.start();
            try {
                awaitSamples(metrics, "conclave_consumer_lag{group=\"reader\"} 0.0", "conclave_dead_letters 3.0");
            } finally {
                listener.stop();
            }
        }
    }

    @Test
    void shouldCallAServiceUnhealthyWithoutItsHeartbeatsAndItsDatabase() throws Exception {
        var secondsAhead = new AtomicLong();
        InstantSource time = () -> Instant.now().plusSeconds(secondsAhead.get());
        try (var test = TestPlatform.create("", Map.of(), time.withZone(ZoneOffset.UTC));
                var gateway = GatewayApplication.SERVICE.start(test.platform(), new Metrics(), MonitoringBeans.class)) {
            ServiceHealth health = gateway.getBean(ServiceHealth.class);
            Waiting.patiently().until(() -> health.readiness().getDetails().isEmpty());

            gateway.getBean(HeartbeatSender.class).stop();
            secondsAhead.set(11);
            gateway.getBean(Database.class).close();

            assertThat(health.readiness().getDetails().toString())
                    .contains(
                            "gateway: the broker does not take its heartbeats.",
                            "gateway: the database does not answer.");
        }
    }

    @Test
    void shouldHaveEveryMetricAndLabelThatTheDashboardAndTheRulesName() throws IOException {
        String queries = Files.readString(RULES) + String.join("\n", dashboardQueries());

        assertThat(SELECTOR.matcher(queries).results()).hasSizeGreaterThan(30).allSatisfy(selector -> {
            String[] labels = Pattern.compile("(\\w+)!?=\"([^\"]*)\"")
                    .matcher(String.valueOf(selector.group(2)))
                    .results()
                    .filter(label -> !label.group(1).equals("job"))
                    .map(label -> label.group(1) + "=" + label.group(2))
                    .toArray(String[]::new);
            assertThat(after.samples(selector.group(1), labels))
                    .as(selector.group())
                    .isNotEmpty();
        });
    }

    @Test
    void shouldHaveEveryMetricInTheManual() throws IOException {
        List<String> documented = Pattern.compile("(?m)(?<=^\\| `)conclave_[a-z_]+")
                .matcher(Files.readString(TestTools.checkout().resolve("docs/operations/operations.md")))
                .results()
                .map(MatchResult::group)
                .toList();

        assertThat(after.text().lines().filter(line -> line.startsWith("# TYPE conclave_")))
                .map(line -> line.split(" ", -1)[2])
                .containsExactlyInAnyOrderElementsOf(documented);
    }

    @Test
    void shouldPassPrometheussOwnChecks(@TempDir Path folder) throws IOException {
        String promtool = TestTools.promtool().toString();
        List<Map<String, String>> asRules = dashboardQueries().stream()
                .map(query -> Map.of("alert", "Panel", "expr", query.replaceAll("\\$__[a-z_]+", "5m")))
                .toList();
        Path panels = Files.writeString(
                folder.resolve("panels.json"),
                Json.MAPPER.writeValueAsString(Map.of("groups", List.of(Map.of("name", "panels", "rules", asRules)))));

        new Command(List.of(promtool, "check", "metrics"), Map.of(), folder)
                .input(after.text().getBytes(UTF_8))
                .await()
                .succeeded();
        Command.tool(folder, promtool, "check", "rules", RULES.toString(), panels.toString())
                .succeeded();
        Path cases = TestTools.checkout().resolve("acceptance/src/test/resources/alerts.yaml");
        Command.tool(folder, promtool, "test", "rules", cases.toString()).succeeded();
    }

    private static void awaitSamples(Metrics metrics, String... samples) {
        Waiting.patiently()
                .untilAsserted(
                        () -> assertThat(new String(metrics.scrape(), UTF_8)).contains(samples));
    }

    private static List<String> dashboardQueries() throws IOException {
        return Json.MAPPER.readTree(Files.readString(DASHBOARD)).findValuesAsString("expr");
    }

    private static double grown(String metric, String... labels) {
        return after.sum(metric, labels) - before.sum(metric, labels);
    }
}
