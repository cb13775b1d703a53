package dev.conclave.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.process.ProcessEnvironment;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HousekeepingCommandsTest {
    private CannedApi api;

    @TempDir
    Path home;

    @BeforeEach
    void start() throws IOException {
        api = new CannedApi();
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void shouldSayWhenADeletionIsNotYetCompleteOrIsRefused() {
        api.on("DELETE /runs/r1", 200, "{'id':'r1','complete':false}");
        api.on("DELETE /runs/r2", 409, "{'detail':'The run is running.'}");

        assertThat(conclave("delete", "r1"))
                .isEqualTo("0 Deleted the run r1. The server removes the rest in the background.\n");
        assertThat(conclave("delete", "r2")).isEqualTo("2 The run is running.\n");
        assertThat(conclave("delete", "..")).startsWith("2 ");
    }

    @Test
    void shouldTellADryRunFromARealOne() {
        String counts = "'runs':1,'workspaces':2,'uploads':0,'freed_bytes':";
        api.on("POST /admin/prune", 200, "{'dry_run':true," + counts + "0}");
        assertThat(conclave("prune", "--dry-run"))
                .isEqualTo("0 Would remove 1 run, the workspaces of 2 runs and 0 unused uploads.\n");
        assertThat(api.requests.getLast()).contains("dry_run=true");

        api.on("POST /admin/prune", 200, "{'dry_run':false," + counts + "3221225472}");
        assertThat(conclave("prune")).contains("Removed 1 run", "freed 3.0 GiB");
    }

    @Test
    void shouldListSizesAndAdvice() {
        api.on(
                "GET /admin/disk",
                200,
                "{'home':'/h','free_bytes':0,'folders':[{'name':'blobs','bytes':1572864}],'advice':['Set it.']}");

        assertThat(conclave("du")).containsPattern("blobs +1.5 MiB").contains("free in /h", "Set it.");
    }

    private String conclave(String... arguments) {
        var out = new StringWriter();
        var writer = new PrintWriter(out);
        int status = Cli.commandLine(new ProcessEnvironment(
                        Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_URL", api.url()),
                        InputStream.nullInputStream(),
                        writer,
                        writer,
                        false,
                        false,
                        null,
                        Clock.systemUTC()))
                .execute(arguments);
        return status + " " + out;
    }
}
