package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.tukaani.xz.XZInputStream;
import tools.jackson.databind.JsonNode;

/**
 * Opens the home that each release wrote (see {@code infra/scripts/make-released-home}), goes on working in it, and
 * then moves it with the manual's own commands for backup and restore.
 */
class UpgradeTest {
    /** It was written before the release's last migration, and has no bundle and no unfinished repository run. */
    private static final String EARLIEST = "0.1.0.tar.xz";

    static List<Path> releasedHomes() throws IOException {
        try (Stream<Path> archives = Files.list(TestTools.checkout().resolve("acceptance/src/test/resources/homes"))) {
            return archives.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("releasedHomes")
    void shouldOpenAReleasedHomeWholeAndRestoreItsBackup(Path archive) throws IOException {
        try (var user = new Installation("");
                var elsewhere = new Installation("")) {
            unpack(archive, user.folder());
            Path expected = user.folder().resolve("expected");
            for (Topic<?> topic : List.of(Topics.EVENTS, Topics.RESULTS, Topics.CONTROL)) {
                assertThat(StoredRecords.of(topic, user.home()))
                        .as(topic.suffix())
                        .isNotEmpty();
            }

            user.conclave("start").succeeded();
            assertKeeps(user.api(), expected, true);
            assertThat(user.conclave("dead-letters", "list").succeeded().out()).contains("panel");
            user.api().send("POST", "/admin/unfreeze?profile=held", "");
            assertThat(user.api().await("waiting").at("/result/final_answer").asString())
                    .isEqualTo("7");
            if (!archive.endsWith(EARLIEST)) {
                user.conclave("audit", "verify", "expected/patch.audit.zip", "--key", "expected/audit.pub")
                        .succeeded();
                assertThat(user.api().await("waiting-patch").path("status").asString())
                        .isEqualTo("succeeded");
                assertThat(user.conclave("diff", "waiting-patch").succeeded().out())
                        .contains("-41\n+42");
                JsonNode fork = user.api()
                        .run("{task: Go on, from: {run: patch}, agents: [{command: [sh, -c, 'echo more > note']}]}");
                assertThat(fork.at("/lineage/note").asString()).contains("No transcript is stored");
                assertThat(user.conclave("diff", fork.path("id").asString())
                                .succeeded()
                                .out())
                        .contains("-41\n+42", "+more");
            }

            followManual("Back up", user);
            Files.move(
                    user.folder().resolve("backup.tar.gz"), elsewhere.folder().resolve("backup.tar.gz"));
            Files.delete(elsewhere.home().resolve("conclave.yaml"));
            Files.delete(elsewhere.home());
            followManual("Restore", elsewhere);

            assertKeeps(elsewhere.api(), expected, false);
            assertThat(elsewhere.api().get("/runs/waiting").path("status").asString())
                    .isEqualTo("succeeded");
            assertThat(elsewhere.api().answer(OpenServer.RUN)).isEqualTo("42");
        }
    }

    private static void assertKeeps(Api api, Path expected, boolean stillWaiting) throws IOException {
        var reader = new Api(api.base(), tokenIn(expected.resolve("reader.token")));
        for (String line : Files.readAllLines(expected.resolve("replies.ndjson"))) {
            JsonNode then = Json.MAPPER.readTree(line);
            String route = then.path("route").asString();
            if (stillWaiting || !route.endsWith("waiting")) {
                assertHolds(reader.get(route), then.path("reply"), route);
            }
        }
        assertThat(new Api(api.base(), tokenIn(expected.resolve("gone.token")))
                        .send("GET", "/runs", "")
                        .statusCode())
                .isEqualTo(401);
        JsonNode verdict = api.get("/audit/verify");
        assertThat(verdict.path("ok").asBoolean()).as("%s", verdict).isTrue();
        assertThat(verdict.path("blobs").asInt()).isGreaterThanOrEqualTo(5);
        String patch = api.get("/runs/patch").at("/agents/0/artifacts/0/sha256").asString();
        assertThat(reader.text("/artifacts/" + patch)).contains("-41\n+42");
        assertThat(api.get("/settings/compute-backends/bubblewrap")
                        .path("cost_per_minute")
                        .decimalValue())
                .isEqualByComparingTo("0.06");
    }

    /** A later release may add fields, but may change and drop none. */
    private static void assertHolds(JsonNode now, JsonNode then, String place) {
        if (then.isObject()) {
            then.forEachEntry((key, value) -> assertHolds(now.path(key), value, place + "." + key));
        } else if (then.isArray()) {
            assertThat(now.size()).as(place).isEqualTo(then.size());
            for (int i = 0; i < then.size(); i++) {
                assertHolds(now.path(i), then.path(i), place + "[" + i + "]");
            }
        } else {
            assertThat(now.toString()).as(place).isEqualTo(then.toString());
        }
    }

    private static void followManual(String heading, Installation user) throws IOException {
        user.shell(Manual.commands("operations/operations.md", heading).getFirst())
                .succeeded();
    }

    private static void unpack(Path archive, Path folder) throws IOException {
        Path tar = folder.resolve("home.tar");
        try (var content = new XZInputStream(Files.newInputStream(archive))) {
            Files.copy(content, tar);
        }
        Command.tool(folder, "tar", "--no-same-owner", "-xf", tar.toString()).succeeded();
    }

    private static String tokenIn(Path file) throws IOException {
        return Files.readString(file).strip();
    }
}
