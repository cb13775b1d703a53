package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.kafka.RecordDecoder;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TopicProbe;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * A run whose agents print numbered lines until they are told to end. Each start of an agent draws a name for that
 * life, and notes it outside the platform, since the trail would drop the lines of a second start as twins.
 */
final class CountingRun {
    /** A step that calls a model, and notes the gateway's status. */
    static final String SPEND = """
            curl -so /dev/null -m 30 -w '%{http_code}\\n' $CONCLAVE_GATEWAY/v1/messages >> $own.statuses -d \
            '{"model": "claude-x", "max_tokens": 5000, "system": "'$CONCLAVE_RUN/$life'", "messages": []}'""";

    final String id = "count-" + Tokens.random().substring(0, 8);
    private final Deployment deployment;
    private final int agents;
    private final String file;

    /** {@code step} is a shell command that each agent runs about once a second. {@code keys} are added to the file. */
    CountingRun(Deployment deployment, int agents, String step, String keys) {
        this.deployment = deployment;
        this.agents = agents;
        String script = script(step, deployment.folder);
        String entries = IntStream.rangeClosed(1, agents)
                .mapToObj(n -> "{name: a%d, driver: command, command: [bash, -c, %s]}"
                        .formatted(n, Json.MAPPER.writeValueAsString(script)))
                .collect(Collectors.joining(", "));
        file = "id: %s\ntask: Count\nmax_concurrent: %d\nagents: [%s]\n%s".formatted(id, agents, entries, keys);
    }

    /** One that is in its middle. */
    static CountingRun begin(Deployment deployment, int agents, String step, String keys) {
        var run = new CountingRun(deployment, agents, step, keys);
        deployment.api().submit(run.file);
        run.awaitProgress();
        return run;
    }

    /** One that ends by itself after two lines. It is not submitted yet. */
    static CountingRun brief(Deployment deployment, String keys) throws IOException {
        var run = new CountingRun(deployment, 1, ":", keys);
        run.end();
        return run;
    }

    /** The status of the reply. */
    int submitTo(Api api) {
        return api.send("POST", "/runs", file).statusCode();
    }

    /** Returns once the trail has a further line of every agent. */
    void awaitProgress() {
        Map<String, Long> before = Chaos.eventually().until(this::linesByAgent, _ -> true);
        Chaos.eventually()
                .untilAsserted(() -> assertThat(linesByAgent())
                        .as("the lines of %s", id)
                        .hasSize(agents)
                        .allSatisfy((agent, lines) -> assertThat(lines).isGreaterThan(before.getOrDefault(agent, 0L))));
    }

    void end() throws IOException {
        Files.writeString(deployment.shared.resolve(id + ".end"), "");
    }

    /** One name for each time that the agent was started. */
    List<String> livesOf(String agent) throws IOException {
        return notes(agent + ".lives");
    }

    /** What the gateway has answered the agent's model calls. */
    List<String> statusesOf(String agent) throws IOException {
        return notes(agent + ".statuses");
    }

    /** How many model calls have reached the provider, of one life or, given an empty name, of all. */
    long callsOf(String life) {
        return deployment.provider.requests().stream()
                .filter(request -> request.mentions(id + "/" + life))
                .count();
    }

    /** Ends it, and checks that it succeeded with no second start of any agent, and nothing lost or doubled. */
    void assertUnharmed() throws IOException {
        assertThat(Api.texts(assertSucceeds().path("agents"), "/attempt"))
                .as("the attempts of %s", id)
                .containsOnly("1");
    }

    /** The same, where agents may have needed another attempt. Returns the run. */
    JsonNode assertSucceeds() throws IOException {
        end();
        JsonNode run = assertEndsOnce();
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        assertThat(run.path("status").asString()).isEqualTo("succeeded");
        return run;
    }

    /** Waits for its end, whatever that is, and checks its record. Returns the run. */
    JsonNode assertEndsOnce() throws IOException {
        Api api = deployment.api();
        JsonNode run =
                Chaos.eventually().until(() -> api.get("/runs/" + id + "?wait=5"), now -> now.has("finished_at"));
        List<JsonNode> trail = Chaos.eventually()
                .until(
                        () -> api.events(id, ""),
                        rows -> Api.texts(rows, "/type").contains("run.finished"));
        assertThat(Api.texts(trail, "/type")).containsOnlyOnce("run.accepted", "run.finished");
        assertThat(trail.stream().map(row -> row.path("seq").asInt()))
                .containsExactlyElementsOf(
                        IntStream.rangeClosed(1, trail.size()).boxed().toList());
        for (JsonNode agent : run.path("agents")) {
            assertLines(agent, trail);
        }
        assertBilledOnce(run, trail);
        assertThat(results()).hasSize(1);
        return run;
    }

    /** Its different results on Kafka, once there is one. */
    List<RunResult> results() throws IOException {
        var kafka = deployment.kafka();
        try (var results = new TopicProbe<>(
                kafka, kafka.nameOf(Topics.RESULTS), record -> RecordDecoder.decode(Topics.RESULTS, record))) {
            results.await(result -> result.getId().equals(id));
            return results.all().stream()
                    .filter(result -> result.getId().equals(id))
                    .distinct()
                    .toList();
        }
    }

    /** Each attempt has its lines from the first on, and one that succeeded has them all. */
    private void assertLines(JsonNode agent, List<JsonNode> trail) throws IOException {
        String name = agent.path("name").asString();
        int attempts = agent.path("attempt").asInt();
        List<String> lives = livesOf(name);
        assertThat(lives).as("the starts of %s in %s", name, id).hasSizeLessThanOrEqualTo(attempts);
        for (int attempt = 1; attempt <= attempts; attempt++) {
            int wanted = attempt;
            List<String> lines = ofType(trail, "message")
                    .filter(row -> row.path("agent").asString().equals(name)
                            && row.path("attempt").asInt() == wanted)
                    .map(row -> row.at("/message/content").asString())
                    .toList();
            String life = lines.isEmpty()
                    ? ""
                    : lines.getFirst().substring(0, lines.getFirst().indexOf(' '));
            var expected = new ArrayList<>(IntStream.rangeClosed(1, lines.size())
                    .mapToObj(n -> life + " " + n)
                    .toList());
            boolean succeeded =
                    attempt == attempts && agent.path("status").asString().equals("succeeded");
            if (succeeded || (!lines.isEmpty() && lines.getLast().contains("ended"))) {
                expected.set(lines.size() - 1, life + " ended after " + (lines.size() - 1));
            }
            assertThat(lines).as("the lines of %s/%s/%d", id, name, attempt).containsExactlyElementsOf(expected);
        }
    }

    private void assertBilledOnce(JsonNode run, List<JsonNode> trail) {
        List<JsonNode> untilTheEnd = trail.subList(0, Api.texts(trail, "/type").indexOf("run.finished"));
        List<BigDecimal> charges = ofType(untilTheEnd, "model.completed")
                .map(row -> row.at("/model/cost_usd").asDecimal())
                .filter(cost -> cost.signum() > 0)
                .toList();
        assertThat(Api.texts(ofType(trail, "model.completed").toList(), "/model/request_id"))
                .doesNotHaveDuplicates();
        assertThat(run.path("cost_usd").decimalValue())
                .isEqualByComparingTo(charges.stream().reduce(BigDecimal.ZERO, BigDecimal::add));
        assertThat(callsOf("")).as("calls at the provider, against charges").isLessThanOrEqualTo(charges.size());
        assertThat(run.path("cost_complete").asBoolean()).isTrue();
    }

    private Map<String, Long> linesByAgent() {
        return deployment.api().events(id, "type=message").stream()
                .map(row -> row.path("agent").asString())
                .filter(agent -> agent.matches("a\\d+"))
                .collect(Collectors.groupingBy(agent -> agent, Collectors.counting()));
    }

    private List<String> notes(String name) throws IOException {
        Path notes = deployment.shared.resolve(id + "." + name);
        return Files.exists(notes) ? Files.readAllLines(notes) : List.of();
    }

    /** The folder's name marks the agents' processes. */
    private static String script(String step, Path folder) {
        return """
            own=/shared/$CONCLAVE_RUN.$CONCLAVE_AGENT
            life=$(cat /proc/sys/kernel/random/uuid)
            echo $life >> $own.lives
            n=0
            until [ $n -ge 2 ] && [ -e /shared/$CONCLAVE_RUN.end ]; do
              n=$((n + 1)); echo $life $n; sleep 0.25
              if [ $((n %% 4)) = 1 ]; then { %s; } > /dev/null 2>&1; fi
            done
            echo $life ended after $n # %s""".formatted(step, folder.getFileName());
    }

    private static Stream<JsonNode> ofType(List<JsonNode> trail, String type) {
        return trail.stream().filter(row -> row.path("type").asString().equals(type));
    }
}
