package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import tools.jackson.databind.JsonNode;

/** The manual's steps after the loss of an outside database or broker, in the middle of runs. */
@Tag("slow")
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class RestoreTest {
    private Deployment deployment;
    private Member centre;
    private Member node;

    @BeforeEach
    void start() throws Exception {
        deployment = new Deployment();
        String more = "blobs: {folder: %s/blobs}\nsandbox: {warm: 0}\n".formatted(deployment.folder);
        centre = deployment.add("centre", "centre", more, "run-api", "audit-service", "synthesis-service");
        node = deployment.add("node", "node", more, "sandbox-manager", "worker-bridge", "gateway");
        node.user.with("DOCKER_HOST", deployment.newEngine().host());
        deployment.start();
        awaitHealth();
    }

    @AfterEach
    void stop() throws Exception {
        deployment.close();
    }

    @Test
    void shouldRestoreTheDatabaseBesideABrokerThatWentOn() throws Exception {
        List<String> manual = Manual.commands("operations/operations.md", "With outside servers");
        deployment.postgresVariables().forEach(centre.user::with);
        centre.user.with(
                "PATH",
                TestTools.postgresTools() + ":" + centre.user.environment().get("PATH"));
        CountingRun before = CountingRun.begin(deployment, 1, CountingRun.SPEND, "");
        JsonNode kept = before.assertSucceeds();
        CountingRun during = CountingRun.begin(deployment, 2, CountingRun.SPEND, "");
        centre.user.shell(manual.get(0)).succeeded();
        during.assertSucceeds();
        List<JsonNode> trail = deployment.api().events(during.id, "");
        CountingRun after = CountingRun.begin(deployment, 1, CountingRun.SPEND, "");
        freezeBubblewrap();
        node.kill();
        centre.kill();
        long calls = during.callsOf("") + after.callsOf("");

        centre.user.shell(manual.get(1)).succeeded();
        centre.start();
        centre.user.shell(manual.get(2)).succeeded();
        node.start();
        awaitHealth();

        Api api = deployment.api();
        assertThat(api.get("/runs/" + before.id)).isEqualTo(kept);
        assertThat(api.await(during.id).path("status").asString()).isEqualTo("cancelled");
        assertThat(api.events(during.id, "")).startsWith(trail.toArray(JsonNode[]::new));
        assertThat(api.events(during.id, "type=run.finished")).hasSize(1);
        assertThat(during.results()).map(RunResult::getStatus).containsExactly("succeeded", "cancelled");
        assertThat(api.send("GET", "/runs/" + after.id, "").statusCode()).isEqualTo(404);
        api.awaitEvent(after.id, "type=message");
        CountingRun thawed = CountingRun.begin(deployment, 1, CountingRun.SPEND, "profile: bubblewrap");
        thawed.assertUnharmed();
        assertThat(thawed.statusesOf("a1")).containsOnly("200");
        Leftovers.assertNone(deployment);
        assertThat(during.livesOf("a1")).hasSize(1);
        assertThat(during.callsOf("") + after.callsOf("")).isEqualTo(calls);
    }

    @Test
    void shouldGoOnWithAnEmptyBroker() throws Exception {
        CountingRun run = CountingRun.begin(deployment, 2, CountingRun.SPEND, "");
        freezeBubblewrap();
        node.kill();
        awaitAllRead();
        centre.kill();
        KafkaSettings kafka = deployment.kafka();
        try (Admin admin = Admin.create(kafka.client(Map.of()))) {
            List<String> topics = admin.listTopics().names().get().stream()
                    .filter(topic -> topic.startsWith(kafka.topicPrefix()))
                    .toList();
            admin.deleteTopics(topics).all().get();
        }

        centre.launch();
        Chaos.eventually().untilAsserted(this::awaitFreezeOnTheTopic);
        node.start();
        centre.awaitServing();

        run.awaitProgress();
        run.assertUnharmed();
        Leftovers.assertNone(deployment);
    }

    private void freezeBubblewrap() throws IOException {
        deployment.api().send("POST", "/admin/freeze?profile=bubblewrap", "");
        awaitFreezeOnTheTopic();
    }

    private void awaitFreezeOnTheTopic() throws IOException {
        KafkaSettings kafka = deployment.kafka();
        try (var control = new TopicProbe<>(kafka, kafka.nameOf(Topics.CONTROL), record -> record.key())) {
            control.await("freeze/bubblewrap"::equals);
        }
    }

    /** What had not been read would be lost with the topics. */
    private void awaitAllRead() {
        Api api = deployment.api();
        Chaos.eventually()
                .during(Duration.ofSeconds(2))
                .untilAsserted(
                        () -> assertThat(Scrape.of(api.base(), api.token()).samples("conclave_consumer_lag"))
                                .isNotEmpty()
                                .allMatch(sample -> sample.endsWith(" 0.0")));
    }

    private void awaitHealth() {
        Chaos.eventually()
                .until(() -> deployment.api().send("GET", "/health", "").statusCode() == 200);
    }
}
