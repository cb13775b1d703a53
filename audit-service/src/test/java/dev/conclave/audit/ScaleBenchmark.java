package dev.conclave.audit;

import static dev.conclave.audit.Samples.NOON;
import static dev.conclave.audit.Samples.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.query.RowPager;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.schemas.Event;
import dev.conclave.testing.TestPlatform;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Prints how queries, verification and exports do on a large trail. */
@Tag("queries")
class ScaleBenchmark {
    private static final int INGESTED = 100_000;
    private static final int RUN_ROWS = 200;

    /** Nine later copies of every row. They have the size and the spread of real ones, but would not verify. */
    private static final String MULTIPLY = """
            insert into events (position, seq, time_ms, latest_ms, id, run_id, type, agent, attempt, host, decision, hash, seal, json)
            select position + (n + 1) * :rows, seq, time_ms + n * :rows * 1000, latest_ms + n * :rows * 1000, id || n,
                   run_id || '-' || n, type, agent, attempt, host, decision, hash, seal, json
            from generate_series(1, 9) as n, events where position <= :rows order by 1""";

    @Test
    void shouldPrintTheFigures() throws Exception {
        try (var platform = TestPlatform.create("")) {
            publishBacklog(platform, INGESTED);
            try (var audit = RunningAudit.start(platform.platform())) {
                awaitStored(audit, INGESTED);
                pages(audit, INGESTED, "run-250");
                long start = System.nanoTime();
                assertThat(audit.json("/audit/verify").get("events").asInt()).isEqualTo(INGESTED);
                print("verify: %.0f rows/s", INGESTED / secondsSince(start));
                start = System.nanoTime();
                audit.send("/audit/export", BodyHandlers.discarding());
                print("export: %.0f rows/s", INGESTED / secondsSince(start));
                audit.jdbc().sql(MULTIPLY).param("rows", (long) INGESTED).update();
                pages(audit, 10 * INGESTED, "run-250-5");
            }
        }
    }

    @Test
    void shouldPrintTheMemoryOfAnExport() throws Exception {
        int rows = 20_000;
        try (var platform = TestPlatform.create("")) {
            publishBacklog(platform, rows);
            try (var audit = RunningAudit.start(platform.platform())) {
                awaitStored(audit, rows);
                exportMemory(audit, rows);
                audit.jdbc().sql(MULTIPLY).param("rows", (long) rows).update();
                exportMemory(audit, 10 * rows);
            }
        }
    }

    /** The live heap, of service, broker and client together, at three points of an export that waits for its reader. */
    private static void exportMemory(RunningAudit audit, int rows) {
        double before = liveMebibytes();
        double most = 0;
        long characters = 0;
        try (Stream<String> lines =
                audit.send("/audit/export", BodyHandlers.ofLines()).body()) {
            Iterator<String> export = lines.iterator();
            for (int read = 0; read < rows; read++) {
                characters += export.next().length();
                if (read % (rows / 3) == rows / 10) {
                    most = Math.max(most, liveMebibytes());
                }
            }
        }
        print(
                "export of " + rows + " rows, " + (characters >> 20) + " MiB: the live heap grew by %.1f MiB",
                most - before);
    }

    private static double liveMebibytes() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed() / 1048576.0;
    }

    private static void publishBacklog(TestPlatform platform, int rows) {
        try (var publisher = new Publisher(platform.platform().kafka(), new LargeValues(platform.blobs()))) {
            for (int i = 0; i < rows; i++) {
                String run = "run-" + i / RUN_ROWS;
                Event event = i % 4 == 0
                        ? Samples.egress(run, "egress", "host" + i / 4 % 20 + ".example.test", "allowed")
                        : Samples.message(run, "A line of an agent's output. ".repeat(4));
                var _ = publisher.publish(at(NOON.plusSeconds(i), event));
            }
        }
    }

    private static void awaitStored(RunningAudit audit, int rows) {
        RowPager pages = audit.context().getBean(RowPager.class);
        await().atMost(Duration.ofMinutes(2)).until(() -> pages.lastPosition() == rows);
    }

    private static void pages(RunningAudit audit, int rows, String run) {
        audit.jdbc().sql("analyze events").update();
        String host = "host=host7.example.test";
        Instant middle = NOON.plusSeconds(rows / 2);
        Map<String, String> queries = new TreeMap<>(Map.of(
                "run",
                "run_id=" + run,
                "host and an hour",
                host + "&since=" + middle + "&until=" + middle.plusSeconds(3600),
                "host and half the time",
                host + "&since=" + NOON.plusSeconds(rows / 4) + "&until=" + NOON.plusSeconds(rows * 3L / 4),
                "host since",
                host + "&since=" + middle));
        queries.forEach((name, query) -> {
            assertThat(audit.json("/audit/events?" + query).get("events")).isNotEmpty();
            double[] millis = millis(200, () -> audit.get("/audit/events?" + query));
            print("page by " + name + ", " + rows + " rows: median %.2f ms", millis[millis.length / 2]);
        });
    }

    /** How long each of that many turns took, sorted. */
    private static double[] millis(int turns, Runnable turn) {
        double[] millis = new double[turns];
        for (int i = 0; i < turns; i++) {
            long start = System.nanoTime();
            turn.run();
            millis[i] = secondsSince(start) * 1000;
        }
        Arrays.sort(millis);
        return millis;
    }

    private static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }

    private static void print(String line, double figure) {
        System.out.println(String.format(Locale.ROOT, line, figure));
    }
}
