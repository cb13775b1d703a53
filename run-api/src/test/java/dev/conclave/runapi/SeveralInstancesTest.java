package dev.conclave.runapi;

import static dev.conclave.runapi.Stage.json;
import static dev.conclave.runapi.Stage.soon;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.events.Attempt;
import dev.conclave.schemas.RunResult;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.context.ConfigurableApplicationContext;

@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("server")
class SeveralInstancesTest {
    private static final int SLOTS = 3;

    private static Stage stage;
    private static SilentAudit audit;
    private static ConfigurableApplicationContext second;

    @BeforeAll
    static void start() throws Exception {
        audit = new SilentAudit();
        stage = new Stage("", Clock.systemUTC());
        stage.auditUrl = audit.url();
        stage.slots = SLOTS;
        stage.start();
        second = stage.startOnNode("second");
        stage.keepOthersAlive();
    }

    @AfterAll
    static void stop() throws Exception {
        second.close();
        stage.close();
        audit.close();
    }

    @Test
    @Order(1)
    void shouldShareTheSlotsAndEndEachRunOnce() {
        List<String> ids = IntStream.range(0, 12).mapToObj(i -> "run-" + i).toList();
        ids.parallelStream().forEach(id -> {
            var file = HttpRequest.BodyPublishers.ofString("{id: " + id + ", task: t, agents: [{name: a, model: m}]}");
            assertThat(stage.send(to(id.hashCode() % 2 == 0 ? second : stage.context, "/runs")
                                    .POST(file))
                            .statusCode())
                    .isEqualTo(202);
        });
        var waits = ids.stream()
                .map(id -> stage.http.sendAsync(
                        to(second, "/runs/" + id + "?wait=3600").build(), HttpResponse.BodyHandlers.ofString()))
                .toList();

        var answered = new HashSet<String>();
        soon().until(() -> {
            stage.tasks.latest().values().stream()
                    .filter(task -> answered.add(task.getRunId()))
                    .forEach(task -> stage.answer(Attempt.of(task), "42"));
            return answered.containsAll(ids);
        });
        ids.forEach(id -> stage.decide(id, 1));

        assertThat(waits)
                .allSatisfy(wait ->
                        assertThat(json(wait.join()).path("status").asString()).isEqualTo("succeeded"));
        soon().untilAsserted(() ->
                assertThat(stage.results.all()).extracting(RunResult::getId).containsOnlyOnceElementsOf(ids));
        var live = new HashSet<String>();
        for (ConsumerRecord<String, byte[]> task : stage.tasks.raw()) {
            boolean _ = task.value() == null ? live.remove(task.key()) : live.add(task.key());
            assertThat(live).hasSizeLessThanOrEqualTo(SLOTS);
        }
    }

    @Test
    @Order(2)
    void shouldEndItsOpenStreamsWhenItStops() throws Exception {
        ServerState server = second.getBean(ServerState.class);

        try (Stream<String> lines = stage.http
                .send(to(second, "/runs/run-0/events").build(), HttpResponse.BodyHandlers.ofLines())
                .body()) {
            Iterator<String> stream = lines.iterator();
            assertThat(stream.next()).isEqualTo(SilentAudit.LINE);
            assertThat(server.idleFor()).isZero();
            second.close();

            assertThat(stream).isExhausted();
        }
    }

    private static HttpRequest.Builder to(ConfigurableApplicationContext instance, String path) {
        return stage.request(path).uri(instance.getBean(ServerState.class).url().resolve("/api/v1" + path));
    }
}
