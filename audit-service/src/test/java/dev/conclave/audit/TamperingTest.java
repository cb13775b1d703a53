package dev.conclave.audit;

import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.evidence.CheckpointSigner;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.testing.TestPlatform;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test changes the test's own database as someone with its password could, and asks what verification finds. */
@Tag("server")
class TamperingTest {
    private static final List<String> TABLES = List.of("events", "checkpoints", "marks");

    private static TestPlatform platform;
    private static RunningAudit audit;
    private static Path anchor;
    private static String anchored;
    private static String blob;

    @TempDir
    Path folder;

    /** Run a has rows 1 to 3 in the first checkpoint and 4 and 5 in the second. Run b is in the first and the third. */
    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
        blob = platform.blobs().put("report".getBytes(UTF_8)).sha256();
        signed(
                message("a", "one"),
                message("a", "two", new Artifact("r", blob, 6L)),
                message("a", "three"),
                message("b", "one"));
        signed(Samples.modelCall("a", "small", "0.10"), finished("a"));
        signed(finished("b"));
        anchor = platform.platform().home().root().resolve("audit.checkpoint");
        anchored = Files.readString(anchor);
        TABLES.forEach(table -> sql("create table good_%1$s as table %1$s".formatted(table)));
    }

    @AfterEach
    void restore() throws IOException {
        TABLES.forEach(table -> sql("delete from %1$s; insert into %1$s table good_%1$s".formatted(table)));
        Files.writeString(anchor, anchored);
        platform.blobs().put(new ByteArrayInputStream("report".getBytes(UTF_8)));
    }

    @AfterAll
    static void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @Test
    void shouldPassWhatIsWhole() {
        assertThat(audit.json("/audit/verify")).isEqualTo(RowJson.parse("""
                {"ok": true, "runs": 2, "events": 7, "removed_events": 0, "blobs": 1, "checkpoints": 3, "problems": []}"""));
        assertThat(audit.json("/audit/verify?run_id=a").get("events").asInt()).isEqualTo(5);
        assertThat(audit.get("/audit/verify?run_id=unknown").statusCode()).isEqualTo(404);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            altered_row a 2      | update events set json = replace(json, 'two', 'too')
            missing_row a 2      | delete from events where position = 2
            missing_row a 1      | delete from events where position = 1
            cut_tail a 5         | delete from events where position = 6
            removed_run a 1      | delete from events where run_id = 'a'
            altered_row a 2      | update events set seq = -seq where position in (2, 3); update events set seq = 5 + seq where seq < 0
            altered_row a 1      | update events set position = 0 where position = 1
            altered_checkpoint 1 | delete from events where run_id = 'a'; delete from marks where run_id = 'a'
            altered_checkpoint 2 | delete from events where seq > 3; delete from marks where checkpoint = 2
            altered_checkpoint 2 | delete from events where run_id = 'a'; update marks set kind = 'removed' where checkpoint = 2
            missing_checkpoint 2 | delete from events where seq > 3; delete from marks where checkpoint = 2; delete from checkpoints where number = 2
            missing_checkpoint 9 | delete from events where run_id = 'a'; insert into marks select 9, run_id, 'removed', seq, hash from marks where checkpoint = 2
            altered_checkpoint 1 | update checkpoints set text = replace(text, '"time":"2', '"time":"1') where number = 1
            altered_checkpoint 1 | update checkpoints set text = '{}' where number = 1
            altered_checkpoint 2 | update checkpoints set through = 1 where number = 2
            altered_checkpoint 3 | update checkpoints set signature = 'forged' where number = 3
            rolled_back 3        | delete from events where position = 7; delete from marks where checkpoint = 3; delete from checkpoints where number = 3
            rolled_back 3        | truncate events, marks, checkpoints
            """)
    void shouldNameTheFirstBadPlace(String expected, String change) {
        sql(change);

        assertThat(audit.firstProblem("")).isEqualTo(expected);
        assertThat(audit.firstProblem("?run_id=a")).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"SEQ", "RUN_ID"})
    void shouldFindAnEditInAnyColumn(Column column) {
        String value = switch (column.sqlType()) {
            case "boolean" -> "true";
            case "text[]" -> "{}";
            default -> "-1";
        };
        sql("update events set %s = '%s' where position = 5".formatted(column.sqlName(), value));

        assertThat(audit.firstProblem("")).isEqualTo("altered_row a 4");
    }

    @Test
    void shouldSealEveryColumnOfTheTable() {
        assertThat(audit.jdbc()
                        .sql("select * from events limit 1")
                        .query()
                        .singleRow()
                        .keySet())
                .filteredOn(name -> !Set.of("seal", "json").contains(name))
                .containsExactlyInAnyOrderElementsOf(
                        Arrays.stream(Column.values()).map(Column::sqlName).toList());
    }

    @Test
    void shouldFindARowThatWasAddedWithARightHashAndSaySoInItsBundle() throws IOException {
        sql("""
                insert into events (position, seq, time_ms, latest_ms, id, run_id, type, hash, seal, json)
                select 8, 6, time_ms, latest_ms, 'forged', run_id, 'notice',
                       encode(sha256(convert_to(hash || e'\\n{"seq":6}', 'UTF8')), 'hex'), seal, '{"seq":6}'
                from events where position = 6""");

        assertThat(audit.firstProblem("")).isEqualTo("altered_row a 6");
        assertThat(audit.json("/audit/verify?run_id=b").get("ok").asBoolean()).isTrue();
        Path bundle = audit.send("/audit/export?run_id=a&format=bundle", BodyHandlers.ofFile(folder.resolve("a.zip")))
                .body();
        assertThat(BundleVerifier.verify(bundle, audit.key()).problems())
                .singleElement()
                .satisfies(problem -> assertThat(problem.message()).contains("Found by the server", "Row 6 of run a"));
    }

    @Test
    void shouldNotCoverUpALossOrAForgeryByGoingOn() {
        sql(
                "delete from events where position = 7; delete from marks where checkpoint = 3; delete from checkpoints where number = 3");
        signed(message("c", "one"));
        signed(message("c", "two"));
        assertThat(audit.firstProblem("")).isEqualTo("rolled_back 3");

        sql("update checkpoints set signature = 'forged' where number = 4");
        signed(message("c", "three"));
        assertThat(audit.firstProblem("")).isEqualTo("altered_checkpoint 4");
    }

    @Test
    void shouldFindAnAlteredOrMissingBlob() throws IOException {
        Path file =
                platform.platform().blobFolder().resolve(blob.substring(0, 2)).resolve(blob);

        Files.writeString(file, "retort");
        assertThat(audit.firstProblem("")).isEqualTo("altered_blob a 2 " + blob);
        Files.delete(file);
        assertThat(audit.firstProblem("")).isEqualTo("missing_blob a 2 " + blob);
    }

    @Test
    void shouldSignByItselfWhatArrives() {
        platform.publish(message("c", "one"));

        await().until(() -> !Files.readString(anchor).equals(anchored));
        sql("delete from events where run_id = 'c'");
        assertThat(audit.firstProblem("")).isEqualTo("removed_run c 1");
    }

    private static void signed(Event... events) {
        audit.store(events);
        audit.context().getBean(CheckpointSigner.class).catchUp();
    }

    private static void sql(String statements) {
        audit.jdbc().sql(statements).update();
    }
}
