package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** Runs within the limits whose answers together are larger than the server's heap. */
@Tag("slow")
class LargeAnswersTest {
    private static final long ANSWER_BYTES = 30_000_000;

    private static Installation user;
    private static ProcessHandle server;

    @BeforeAll
    static void start() throws IOException {
        user = new Installation("profiles: {default: {sandbox: {backend: bubblewrap}}}\nsandbox: {slots: 4}")
                .with("CONCLAVE_JAVA_OPTIONS", "-Xmx512m");
        user.conclave("start").succeeded();
        server = user.serverProcess();
    }

    @AfterAll
    static void stop() throws IOException {
        user.close();
    }

    @Test
    void shouldHandSixteenAnswersOf30MbToTheNextAgentAndStreamThemToFourReadersAtOnce() throws Exception {
        String id = user.api().submit("""
                task: Print
                timeout_seconds: 800
                agents:
                  - {name: big, replicas: 16, driver: command, command: [bash, -c, "echo $RANDOM; head -c %d /dev/zero | tr '\\\\0' x"]}
                  - {name: next, after: [big], driver: command, command: [bash, -c, "wc -c < $CONCLAVE_INPUT"]}
                """.formatted(ANSWER_BYTES));

        JsonNode run = listedWhenEnded(id);

        assertThat(run.path("status").asString()).as("%s", run).isEqualTo("succeeded");
        assertThat(Long.parseLong(run.at("/result/final_answer").asString())).isGreaterThan(16 * ANSWER_BYTES);
        assertThat(readTogether(id, 4)).allMatch(characters -> characters > 16 * ANSWER_BYTES);
        assertThat(server.isAlive()).isTrue();
    }

    @Test
    void shouldVoteOnAnswersThatAreNoTextAndTripleWhenTheyAreCleaned() throws Exception {
        String id = user.api().submit("""
                task: Print
                timeout_seconds: 800
                agents:
                  - {name: big, replicas: 5, driver: command, command: [head, -c, "%d", /dev/zero]}
                """.formatted(ANSWER_BYTES));

        JsonNode run = listedWhenEnded(id);

        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        assertThat(readTogether(id, 2)).allMatch(characters -> characters >= 5 * ANSWER_BYTES);
        assertThat(server.isAlive()).isTrue();
    }

    private static JsonNode listedWhenEnded(String id) {
        return Waiting.patiently()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .failFast("the server died", () -> !server.isAlive())
                .until(
                        () -> user.api().get("/runs?limit=1").at("/runs/0"),
                        run -> run.path("id").asString().equals(id) && run.has("finished_at"));
    }

    /** For each reader, the characters of all answers in the run object. */
    private static List<Long> readTogether(String id, int readers) throws Exception {
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            return threads.invokeAll(Collections.<Callable<Long>>nCopies(readers, () -> read(id))).stream()
                    .map(Future::resultNow)
                    .toList();
        }
    }

    private static long read(String id) throws Exception {
        Api api = user.api();
        HttpRequest request = HttpRequest.newBuilder(api.base().resolve("/api/v1/runs/" + id))
                .header("Authorization", "Bearer " + api.token())
                .build();
        long characters = 0;
        try (HttpClient http = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build();
                JsonParser json = Json.MAPPER.createParser(http.send(request, HttpResponse.BodyHandlers.ofInputStream())
                        .body())) {
            for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                if (token == JsonToken.VALUE_STRING && "answer".equals(json.currentName())) {
                    characters += json.getStringLength();
                }
            }
        }
        return characters;
    }
}
