package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.kit.text.Json;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

/** The whole way of a message: agent, worker, bridge, Kafka, the audit service, Postgres, and then the stream. */
class AuditBenchmark {
    private static final int AGENTS = 4;
    private static final int LINES = 40_000;
    private static final int BATCH = 1000;
    private static final int LINES_A_SECOND = 200;

    /** The columns that a message fills. */
    private static final List<String> COLUMNS = List.of(
            "position",
            "seq",
            "time_ms",
            "latest_ms",
            "id",
            "run_id",
            "type",
            "agent",
            "attempt",
            "hash",
            "seal",
            "json");

    private static final String INSERT = """
            insert into baseline (%s) select * from unnest(
                ?::text[]::bigint[], ?::text[]::bigint[], ?::text[]::bigint[], ?::text[]::bigint[], ?::text[],
                ?::text[], ?::text[], ?::text[], ?::text[]::int[], ?::text[], ?::text[], ?::text[])
            """.formatted(String.join(", ", COLUMNS));

    @Benchmark
    @Tag("audit")
    void throughput(Scoreboard board) throws Exception {
        String runFile = BenchServer.runFile(
                AGENTS, List.of("sh", "-c", BenchServer.printing(LINES) + " >&2; echo done"), Map.of());
        try (var server = BenchServer.onBubblewrap("");
                Connection database = server.user.database()) {
            server.audited(runFile);
            var run = new ArrayList<String>();
            double millis = Timings.millisOf(() -> run.add(server.audited(runFile)));

            List<String[][]> batches = batchesOf(database, run.getFirst());
            int rows = batches.stream().mapToInt(batch -> batch[0].length).sum();
            assertThat(rows).isEqualTo(AGENTS * (LINES + 1));
            board.atLeast(
                    "Messages from agents' output to audit rows",
                    new Figure(rows * 1000.0 / millis, "a second"),
                    new Baseline("Batched inserts", rows * 1000.0 / millisToInsert(database, batches)),
                    0.6);
        }
    }

    @Benchmark
    @Tag("stream")
    void latency(Scoreboard board) throws Exception {
        try (var server = BenchServer.onBubblewrap("")) {
            Timings first = delays(server, "first", 20);
            Timings delays = delays(server, "second", 30);
            board.under(
                    "A line to the event stream, 200 a second, p99 (median %s; p99 of a new server %s)"
                            .formatted(new Figure(delays.median(), "ms"), new Figure(first.percentile(99), "ms")),
                    new Figure(delays.percentile(99), "ms"),
                    50);
        }
    }

    /** A run's events are on the partition that its id hashes to, so the ids are chosen to share one. */
    @Benchmark
    @Tag("neighbour")
    void besideAFlood(Scoreboard board) throws Exception {
        List<String> ids = IntStream.range(0, 100)
                .mapToObj(i -> "run-" + i)
                .filter(id -> Utils.toPositive(Utils.murmur2(id.getBytes(UTF_8))) % 4 == 0)
                .toList();
        try (var server = BenchServer.onBubblewrap("")) {
            server.audited(BenchServer.runFile("sh", "-c", BenchServer.printing(LINES) + " >&2; echo done"));
            server.api.submit(BenchServer.runFile(
                    1, List.of("sh", "-c", BenchServer.printing(900_000) + " >&2"), Map.of("id", ids.get(0))));
            Timings delays = delays(server, ids.get(1), 20);
            assertThat(server.api.events(ids.get(0), "type=run.finished"))
                    .as("the flood has outlasted it")
                    .isEmpty();
            server.api.send("POST", "/runs/" + ids.get(0) + "/cancel", "");
            board.under(
                    "A line to the event stream beside an agent at full speed, the latest (median %s)"
                            .formatted(new Figure(delays.median(), "ms")),
                    new Figure(delays.percentile(100), "ms"),
                    1000);
        }
    }

    /** The run's messages as they are stored, in batches of one array for each column. */
    private static List<String[][]> batchesOf(Connection database, String runId) throws SQLException {
        var rows = new ArrayList<String[]>();
        try (PreparedStatement query = database.prepareStatement("select " + String.join(", ", COLUMNS)
                + " from audit.events where run_id = ? and type = 'message' order by position")) {
            query.setString(1, runId);
            try (ResultSet found = query.executeQuery()) {
                while (found.next()) {
                    var row = new String[COLUMNS.size()];
                    for (int column = 0; column < row.length; column++) {
                        row[column] = found.getString(column + 1);
                    }
                    rows.add(row);
                }
            }
        }
        return rows.stream()
                .gather(Gatherers.windowFixed(BATCH))
                .map(batch -> IntStream.range(0, COLUMNS.size())
                        .mapToObj(
                                column -> batch.stream().map(row -> row[column]).toArray(String[]::new))
                        .toArray(String[][]::new))
                .toList();
    }

    /** Into an empty table with the same indexes, one statement and one commit for each batch. */
    private static double millisToInsert(Connection database, List<String[][]> batches) throws Exception {
        try (Statement statement = database.createStatement()) {
            statement.execute("create table baseline (like audit.events including all); checkpoint");
        }
        try (PreparedStatement insert = database.prepareStatement(INSERT)) {
            return Timings.millisOf(() -> {
                for (String[][] batch : batches) {
                    for (int column = 0; column < batch.length; column++) {
                        insert.setObject(column + 1, batch[column]);
                    }
                    insert.executeUpdate();
                }
            });
        }
    }

    /** Follows a run whose agent prints the time, for that many seconds. */
    private static Timings delays(BenchServer server, String id, int seconds) throws Exception {
        int lines = seconds * LINES_A_SECOND;
        server.api.submit(BenchServer.runFile(
                1,
                List.of(
                        "python3",
                        "-c",
                        BenchServer.script("clock.py"),
                        Integer.toString(LINES_A_SECOND),
                        Integer.toString(lines)),
                Map.of("id", id)));
        HttpRequest request = HttpRequest.newBuilder(server.api.base().resolve("/api/v1/runs/" + id + "/events"))
                .header("Authorization", "Bearer " + server.api.token())
                .build();
        var delays = new Timings();
        try (HttpClient http = HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build();
                Stream<String> stream =
                        http.send(request, HttpResponse.BodyHandlers.ofLines()).body()) {
            stream.filter(line -> line.startsWith("data:")).forEach(line -> {
                long arrived = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
                JsonNode message =
                        Json.MAPPER.readTree(line.substring("data:".length())).path("message");
                if (message.path("kind").asString().equals("text")) {
                    delays.add((arrived - Long.parseLong(message.path("content").asString())) / 1000.0);
                }
            });
        }
        assertThat(delays.count()).isEqualTo(lines);
        return delays;
    }
}
