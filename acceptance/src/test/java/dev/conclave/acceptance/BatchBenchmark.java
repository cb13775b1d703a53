package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

class BatchBenchmark {
    private static final int AT_ONCE = 16;

    /** The sandboxes are simulated: the start of a real one would hide any growth of the server's own work. */
    @Benchmark
    @Tag("batch")
    void timeForEachTask(Scoreboard board) throws IOException {
        try (var server = BenchServer.onBubblewrap("profiles: {default: {sandbox: {backend: process}}}");
                var fleet = new SimulatedFleet(server)) {
            fleet.growTo(1, 2 * AT_ONCE);
            millisForEach(server, 1000);
            double small = millisForEach(server, 1000);
            board.atMost(
                    "Time for each task of a batch of 10,000",
                    new Scoreboard.Figure(millisForEach(server, 10_000), "ms"),
                    new Scoreboard.Baseline("of 1,000", small),
                    1.25);
        }
    }

    /** The file has results and no patches, so its even lines are stored as a batch's scores, and no agent runs. */
    @Benchmark
    @Tag("tiers")
    void recommendedTiers(Scoreboard board) throws IOException, SQLException {
        String file = System.getenv("CASCADES");
        Assumptions.assumeTrue(file != null, "Name the data with CASCADES=FILE");
        List<JsonNode> tasks = Files.readAllLines(Path.of(file)).stream()
                .map(line -> Json.MAPPER.readTree(line).path("results"))
                .toList();
        var systems = new ArrayList<>(tasks.getFirst().propertyNames());
        try (var server = BenchServer.onBubblewrap("")) {
            for (String among : List.of("all systems", "all but the best")) {
                JsonNode advice = advice(server, tasks, systems);
                String best = systems.get(
                        Integer.parseInt(advice.at("/best_agent/agent").asString()));
                double[] alone = onOddLines(tasks, List.of(best));
                double[] tiered = onOddLines(
                        tasks,
                        advice.path("tiers")
                                .valueStream()
                                .map(tier ->
                                        systems.get(Integer.parseInt(tier.get(0).asString())))
                                .toList());
                board.atLeast(
                        "Tasks that the recommended tiers pass, among " + among,
                        new Scoreboard.Figure(tiered[0], "%"),
                        new Scoreboard.Baseline("the best system, less a point", alone[0] - 1),
                        1);
                board.atMost(
                        "Their cost for each task",
                        new Scoreboard.Figure(tiered[1], "cents"),
                        new Scoreboard.Baseline("the best system", alone[1]),
                        0.4);
                systems.remove(best);
            }
        }
    }

    private static double millisForEach(BenchServer server, int tasks) {
        String order = Json.MAPPER
                .createObjectNode()
                .put("run_file", "agents: [{driver: command, command: [answer]}]")
                .put("tasks", "task,expected\n" + "Count,done\n".repeat(tasks))
                .put("max_concurrent", AT_ONCE)
                .put("max_cost_usd", 10_000)
                .toString();
        long start = System.nanoTime();
        String id = Json.MAPPER
                .readTree(server.api.send("POST", "/batches", order).body())
                .path("id")
                .asString();
        JsonNode batch;
        do {
            batch = server.api.get("/batches/" + id + "?runs=false&wait=150");
        } while (!batch.has("finished_at"));
        double millis = (System.nanoTime() - start) / 1e6;
        assertThat(batch.at("/tasks/succeeded").asInt()).isEqualTo(tasks);
        return millis / tasks;
    }

    /** Each system is named by its place. */
    private static JsonNode advice(BenchServer server, List<JsonNode> tasks, List<String> systems)
            throws IOException, SQLException {
        String id = "of-" + systems.size();
        try (Connection database = server.user.database();
                var batch = database.prepareStatement("""
                        insert into runs.batches (id, owner, role, profiles, template, max_concurrent, status, created_at, finished_at)
                        values (?, 'admin', 'ADMIN', '{}', ?, 1, 'succeeded', now(), now())""");
                var score = database.prepareStatement("""
                        insert into runs.batch_scores (batch_id, position, agent, passed, cost_usd, alone, checked) values (?, ?, ?, ?, ?, false, true)""")) {
            batch.setString(1, id);
            batch.setString(
                    2,
                    "agents: "
                            + IntStream.range(0, systems.size())
                                    .mapToObj("{name: %d}"::formatted)
                                    .toList());
            batch.execute();
            for (int line = 0; line < tasks.size(); line += 2) {
                for (String system : systems) {
                    score.setString(1, id);
                    score.setInt(2, line);
                    score.setString(3, Integer.toString(systems.indexOf(system)));
                    score.setBoolean(4, tasks.get(line).path(system).path(0).asBoolean(false));
                    score.setDouble(5, cost(tasks, line, system));
                    score.addBatch();
                }
            }
            score.executeBatch();
        }
        return server.api.get("/batches/" + id + "/report").path("recommendation");
    }

    /** The percentage that passes, and the cents for each task. */
    private static double[] onOddLines(List<JsonNode> tasks, List<String> tiers) {
        var sums = new double[2];
        for (int line = 1; line < tasks.size(); line += 2) {
            for (String system : tiers) {
                sums[1] += cost(tasks, line, system);
                if (tasks.get(line).path(system).path(0).asBoolean(false)) {
                    sums[0]++;
                    break;
                }
            }
        }
        int odd = tasks.size() / 2;
        return new double[] {100 * sums[0] / odd, 100 * sums[1] / odd};
    }

    /** A cost that is missing is the system's mean. */
    private static double cost(List<JsonNode> tasks, int line, String system) {
        JsonNode cost = tasks.get(line).path(system).path(1);
        return cost.isNumber()
                ? cost.asDouble()
                : tasks.stream()
                        .map(task -> task.path(system).path(1))
                        .filter(JsonNode::isNumber)
                        .mapToDouble(JsonNode::asDouble)
                        .average()
                        .orElseThrow();
    }
}
