package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.acceptance.Scoreboard.Baseline;
import dev.conclave.acceptance.Scoreboard.Figure;
import dev.conclave.runapi.housekeeping.StorageUsage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Tag;

/**
 * Whether the home stays level under retention. Each run is on a new commit of a repository with 2 MB that do not
 * compress. In place of waiting for weeks, each tenth of the runs is made old in the database once it has ended.
 */
class DiskBenchmark {
    private static final int RUNS = Integer.getInteger("runs", 1000);
    private static final int BATCHES = 10;

    @Benchmark
    @Tag("disk")
    void disk(Scoreboard board) throws Exception {
        try (var user = new Installation("""
                profiles: {default: {sandbox: {backend: bubblewrap}}}
                sandbox: {snapshot_cache_mb: 0}
                retention: {workspaces_days: 14, runs_days: 365}
                """)) {
            user.shell("git init -q project && head -c 2000000 /dev/urandom > project/data && conclave start")
                    .succeeded();
            Api api = user.api();
            String upload = """
                    cd project; date +%%N > version; git add .
                    git -c user.name=Test -c user.email=test@example.test -c gc.auto=0 commit -qm Next
                    git -c pack.compression=0 bundle create -q - HEAD |
                      curl -sf -H 'Authorization: Bearer %s' --data-binary @- %s""".formatted(api.token(), api.base().resolve("/api/v1/uploads"));
            var peaks = new ArrayList<Double>();
            var rest = new ArrayList<Double>();
            for (int batch = 0; batch < BATCHES; batch++) {
                for (int run = 0; run < RUNS / BATCHES; run++) {
                    String bundle =
                            user.shell(upload).succeeded().json().path("sha256").asString();
                    assertThat(api.get("/runs/" + api.submit(runOn(bundle)) + "?wait=150")
                                    .path("status")
                                    .asString())
                            .isEqualTo("succeeded");
                }
                peaks.add(mebibytes(user.home().resolve("blobs")));
                rest.add(mebibytes(user.home()) - peaks.getLast());
                HousekeepingTest.age(user, batch % 2 == 0 ? 15 : 366);
                user.conclave("prune").succeeded();
            }
            user.conclave("audit", "verify").succeeded();

            String all = "After " + new Figure(RUNS, "runs") + " on a repository: ";
            String early = "After " + new Figure(2.0 * RUNS / BATCHES, "");
            board.atMost(all + "blobs", new Figure(peaks.getLast(), "MiB"), new Baseline(early, peaks.get(1)), 1.1);
            board.atMost(
                    all + "the whole home",
                    new Figure(peaks.getLast() + rest.getLast(), "MiB"),
                    new Baseline(early, peaks.get(1) + rest.get(1)),
                    1.2);
        }
    }

    private static String runOn(String bundle) {
        return """
                task: Add a note
                repository: {bundle: "%s"}
                agents: [{driver: command, command: [sh, -c, "date > note; echo done"]}]
                """.formatted(bundle);
    }

    private static double mebibytes(Path folder) throws IOException {
        return StorageUsage.bytesIn(folder) / (double) (1 << 20);
    }
}
