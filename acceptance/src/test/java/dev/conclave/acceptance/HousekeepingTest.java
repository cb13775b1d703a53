package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.embedded.EmbeddedPostgres;
import dev.conclave.runapi.housekeeping.StorageUsage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Deleting runs, retention and a new signing key, on runs with a real repository. */
class HousekeepingTest {
    private static final String PROFILES =
            "sandbox: {warm: 0}\nprofiles: {default: {sandbox: {backend: bubblewrap}}}\n";

    @Test
    void shouldEraseARunAndExpireAWorkspaceWithTheTrailStillWhole() throws Exception {
        try (var user = new Installation(PROFILES + "retention: {workspaces_days: 14, runs_days: 365}\n")) {
            user.shell("""
                    git init -q project && cd project && head -c 300000 /dev/urandom > data && git add data
                    git -c user.name=Test -c user.email=test@example.test commit -qm Start
                    conclave start""").succeeded();
            Api admin = user.api();
            run(user, "private", "confidential ".repeat(8000));
            run(user, "kept", "public");
            assertThat(filesWith(user, "confidential")).isNotEmpty();
            user.shell("conclave audit export --run kept --bundle && conclave audit rotate-key > audit.pub")
                    .succeeded();

            assertThat(user.conclave("delete", "private", "--json")
                            .succeeded()
                            .json()
                            .path("complete")
                            .asBoolean())
                    .isTrue();

            assertThat(filesWith(user, "confidential")).isEmpty();
            assertThat(tablesWith(user, "confidential")).isEmpty();
            assertThat(admin.send("GET", "/runs/private", "").body()).contains("410", "was deleted by admin");
            assertThat(admin.send("POST", "/runs", runFile("private", "again", ""))
                            .statusCode())
                    .isEqualTo(409);
            assertThat(Api.texts(admin.events("private", "owner=admin"), "/type"))
                    .containsExactly("run.accepted", "run.deleted");
            user.shell("conclave audit verify && conclave audit verify kept.audit.zip --key audit.pub")
                    .succeeded();

            String snapshot = admin.events("kept", "type=agent.finished").stream()
                    .flatMap(event -> event.path("artifacts").valueStream())
                    .filter(artifact -> artifact.path("name").asString().equals("snapshot.zip"))
                    .findFirst()
                    .orElseThrow()
                    .path("sha256")
                    .asString();
            assertThat(admin.send("GET", "/artifacts/" + snapshot, "").statusCode())
                    .isEqualTo(200);
            assertThat(user.conclave("prune").succeeded().out()).startsWith("Nothing is older");
            age(user, 15);
            user.conclave("prune").succeeded();

            Waiting.patiently()
                    .untilAsserted(() -> assertThat(admin.send("GET", "/artifacts/" + snapshot, "")
                                    .body())
                            .contains("410", "retention.workspaces_days"));
            assertThat(StorageUsage.bytesIn(user.home().resolve("blobs"))).isLessThan(100_000);
            assertThat(user.conclave("diff", "kept").succeeded().out()).contains("+public");
            assertThat(user.conclave("run", "--from", "kept", "--task", "Go on")
                            .exited(2)
                            .err())
                    .contains("has expired");
            user.conclave("audit", "verify").succeeded();

            age(user, 366);
            user.conclave("prune").succeeded();

            assertThat(admin.send("GET", "/runs/kept", "").statusCode()).isEqualTo(410);
            Waiting.patiently().until(() -> StorageUsage.bytesIn(user.home().resolve("blobs")) == 0);
            assertThat(user.conclave("du").succeeded().out()).contains("postgres", "audit", "free in");
            user.conclave("audit", "verify").succeeded();
        }
    }

    private static void run(Installation user, String id, String task) throws IOException {
        user.write(id + ".yaml", runFile(id, task, "repository: {path: project}"));
        user.conclave("run", id + ".yaml").succeeded();
    }

    private static String runFile(String id, String task, String more) {
        return """
                id: %s
                task: %s
                %s
                agents: [{driver: command, command: [sh, -c, "echo %s > note; echo done"]}]
                """.formatted(id, task, more, task.split(" ", 2)[0]);
    }

    private static List<String> filesWith(Installation user, String text) {
        return Command.tool(user.home(), "grep", "-rl", text, "blobs")
                .out()
                .lines()
                .toList();
    }

    private static List<String> tablesWith(Installation user, String text) throws IOException {
        JdbcClient jdbc = database(user);
        return jdbc
                .sql(
                        "select schemaname || '.' || tablename from pg_tables where schemaname in ('runs', 'gateway', 'audit')")
                .query(String.class)
                .list()
                .stream()
                .filter(table -> jdbc.sql("select exists (select from " + table + " as t where t::text ~ ?)")
                        .param(text + "|" + HexFormat.of().formatHex(text.getBytes(UTF_8)))
                        .query(Boolean.class)
                        .single())
                .toList();
    }

    /** Makes the runs and the blobs so many days old. */
    static void age(Installation user, int days) throws IOException {
        Command.tool(
                user.home(),
                "find",
                "blobs",
                "-type",
                "f",
                "-exec",
                "touch",
                "-c",
                "-d",
                days + 1 + " days ago",
                "{}",
                "+");
        database(user)
                .sql(
                        "update runs.runs set finished_at = now() - make_interval(days => ?) where finished_at is not null")
                .param(days)
                .update();
    }

    private static JdbcClient database(Installation user) throws IOException {
        Path pid;
        try (Stream<Path> files =
                Files.find(user.home().resolve("postgres"), 2, (file, _) -> file.endsWith("postmaster.pid"))) {
            pid = files.findFirst().orElseThrow();
        }
        return JdbcClient.create(new DriverManagerDataSource(
                "jdbc:postgresql://127.0.0.1:" + Files.readAllLines(pid).get(3) + "/postgres",
                EmbeddedPostgres.USER,
                Files.readString(user.home().resolve("postgres.password")).strip()));
    }
}
