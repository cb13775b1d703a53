package dev.conclave.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.process.ProcessEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BatchCommandsTest {
    private static final String RUNNING =
            "{'id':'b1','status':'running','cost_usd':1,'max_cost_usd':5,'tasks':{'succeeded':1,'running':2,'pending':1}}";
    private static final String FAILED = """
            {'id':'b1','status':'failed','finished_at':'2026-01-01T00:00:00Z','cost_usd':2,'tasks':{'succeeded':3,'failed':1},
             'runs':[{'id':'r1','status':'succeeded','task_id':'one'},{'id':'r2','status':'failed','task_id':'two'}]}""";

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private CannedApi api;
    private String template;
    private String tasks;

    @TempDir
    Path home;

    @BeforeEach
    void start() throws IOException {
        api = new CannedApi();
        template = Files.writeString(home.resolve("panel.yaml"), "agents: [{}]").toString();
        tasks = Files.writeString(home.resolve("tasks.csv"), "task\nOne").toString();
        api.on("GET /batches/b1/report", 200, """
                {'agents':[{'agent':'a','model':'m','scored':4,'passed':3,'pass_rate':0.75,'pass_rate_low':0.3006,
                  'pass_rate_high':0.9544,'passed_alone':1,'tied':2,'cost_usd':2,'mean_duration_ms':1500}],
                 'panel':{'scored':4,'passed':4,'pass_rate':1,'pass_rate_low':0.51,'pass_rate_high':1,'cost_usd':2}}""");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void shouldShowProgressThenTheComparisonAndTheFailedTasks() {
        api.on("POST /batches", 202, RUNNING);
        api.on("GET /batches/b1", List.of(RUNNING, RUNNING, FAILED, FAILED).iterator()::next);

        assertThat(batch("run", template, tasks, "--max-cost", "5")).isEqualTo(1);

        assertThat(err.toString().lines().skip(1))
                .containsExactly("█████░░░░░░░░░░░░░░░ 1 of 4 done · 2 running · $1.00 of $5.00");
        assertThat(out.toString()).isEqualTo("""
                AGENT    MODEL  PASSED  RATE  95% INTERVAL  ALONE  TIED  COST   MEAN TIME
                a        m      3 of 4  75%   30% to 95%    1      2     $2.00  1.5s
                (panel)         4 of 4  100%  51% to 100%                $2.00  0ms

                FAILED TASK  RUN
                two          r2

                Batch b1 failed ████████████████████ 4 of 4 done · 1 failed · $2.00
                """);
    }

    @Test
    void shouldNameTheFileThatEachFaultIsIn() {
        api.on("POST /batches", 400, """
                {'errors':[{'field':'agents','line':1,'message':'is odd'},{'field':'tasks.id','line':7,'message':'is long'},
                           {'field':'tasks','line':9,'message':'is cut'}]}""");

        assertThat(batch("run", template, tasks)).isEqualTo(2);

        assertThat(err.toString().lines())
                .containsExactly(template + ":1: agents: is odd", tasks + ":7: id: is long", tasks + ":9: is cut");
    }

    @Test
    void shouldAskTheRouteOfEachCommand() {
        api.on("POST /batches/b1/cancel", 200, RUNNING);
        api.on("POST /batches/b1/resume", 200, RUNNING);
        api.on("GET /batches/b1", 200, FAILED);

        assertThat(List.of(
                        batch("cancel", "b1"),
                        batch("resume", "b1", "--detach"),
                        batch("show", "b1"),
                        batch("report", "b1", "--csv")))
                .containsOnly(0);

        assertThat(api.requests)
                .containsExactly(
                        "POST /batches/b1/cancel",
                        "GET /batches/b1?runs=false&wait=0",
                        "GET /batches/b1",
                        "POST /batches/b1/resume",
                        "GET /batches/b1",
                        "GET /batches/b1/report?format=csv");
    }

    private int batch(String... arguments) {
        return Cli.commandLine(new ProcessEnvironment(
                        Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_URL", api.url()),
                        InputStream.nullInputStream(),
                        new PrintWriter(out),
                        new PrintWriter(err, true),
                        false,
                        false,
                        null,
                        Clock.systemUTC()))
                .execute(Stream.concat(Stream.of("batch"), Stream.of(arguments)).toArray(String[]::new));
    }
}
