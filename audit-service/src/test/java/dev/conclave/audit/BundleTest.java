package dev.conclave.audit;

import static dev.conclave.audit.Samples.finished;
import static dev.conclave.audit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.audit.bundle.Bundle;
import dev.conclave.audit.bundle.BundleVerifier;
import dev.conclave.audit.evidence.CheckpointSigner;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.testing.TestPlatform;
import java.io.IOException;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A real export, verified after the service and its files are gone. */
@Tag("server")
class BundleTest {
    private static final int ROWS = 300;
    private static final String BLOB = Bundle.BLOBS + Tokens.sha256("report");

    @TempDir
    static Path folder;

    private static Path exported;
    private static VerifyingKey key;

    @BeforeAll
    static void export() throws Exception {
        try (var platform = TestPlatform.create("");
                var audit = RunningAudit.start(platform.platform())) {
            var report = new Artifact(
                    "report", platform.blobs().put("report".getBytes(UTF_8)).sha256(), 6L);
            var secret = new Artifact(
                    "secret", platform.blobs().put("neighbour".getBytes(UTF_8)).sha256(), 9L);
            audit.store(message("a", "one"), message("neighbour", "hush", secret), message("a", "two", report));
            audit.context().getBean(CheckpointSigner.class).catchUp();
            audit.store(IntStream.range(3, ROWS)
                    .mapToObj(_ -> message("a", "é", report))
                    .toArray(Event[]::new));
            audit.store(finished("a"));

            key = audit.key();
            exported = audit.send("/audit/export?run_id=a&format=bundle", BodyHandlers.ofFile(folder.resolve("a.zip")))
                    .body();
            assertThat(audit.get("/audit/export?run_id=none&format=bundle").statusCode())
                    .isEqualTo(404);
            assertThat(audit.get("/audit/export?format=bundle&agent=ada").body())
                    .contains("run_id is required", "agent is not a parameter");
        }
    }

    @Test
    void shouldVerifyOfflineAndTellNothingOfOtherRuns() throws IOException {
        assertThat(BundleVerifier.verify(exported, key))
                .isEqualTo(new VerificationResult(true, 1, ROWS, 0, 1, 2, List.of()));
        assertThat(unpack()).containsOnlyKeys(Bundle.MANIFEST, Bundle.CHECKPOINTS, Bundle.EVENTS, Bundle.HASHES, BLOB);
        assertThat(unpack().toString()).doesNotContain("neighbour", "hush");
    }

    static Stream<Arguments> changes() {
        return Stream.of(
                change(
                        "altered_row",
                        2L,
                        lines(Bundle.EVENTS, rows -> rows.set(1, rows.get(1).replace("two", "too")))),
                change("altered_row", 2L, lines(Bundle.EVENTS, rows -> rows.set(1, "no JSON"))),
                change("missing_row", 2L, lines(Bundle.EVENTS, rows -> rows.remove(1))),
                change("missing_row", 2L, lines(Bundle.EVENTS, rows -> Collections.swap(rows, 1, 2))),
                change("extra_row", 1L, lines(Bundle.EVENTS, rows -> rows.add(1, rows.getFirst()))),
                change("cut_tail", 300L, lines(Bundle.EVENTS, List::removeLast)),
                change("rewritten", 3L, rehashed(rows -> rows.set(5, rows.get(5).replace("é", "e")))),
                change("extra_row", 301L, rehashed(rows -> rows.add("{\"seq\":301}"))),
                change("missing_checkpoint", null, lines(Bundle.CHECKPOINTS, List::removeLast)),
                change("altered_checkpoint", null, lines(Bundle.CHECKPOINTS, all -> all.set(1, all.getFirst()))),
                change("altered_checkpoint", null, replace(Bundle.CHECKPOINTS, "\"head\"", "\"removed\"")),
                change("altered_checkpoint", null, replace(Bundle.CHECKPOINTS, "time\\\":\\\"2", "time\\\":\\\"1")),
                change("bad_signature", null, replace(Bundle.MANIFEST, ":300,", ":299,")),
                change("altered_blob", 2L, files -> files.put(BLOB, "retort")),
                change("missing_blob", 2L, files -> files.remove(BLOB)),
                change("bad_bundle", null, files -> files.put("approved.txt", "")),
                change("bad_bundle", null, files -> files.put(Bundle.MANIFEST, "{}")),
                change("bad_bundle", null, files -> files.remove(Bundle.HASHES)));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("changes")
    void shouldNameTheFirstBadPlace(String kind, Long seq, Consumer<Map<String, String>> change) throws IOException {
        Map<String, String> files = unpack();
        change.accept(files);
        Path changed = folder.resolve("changed.zip");
        try (var zip = new ZipOutputStream(Files.newOutputStream(changed))) {
            for (var file : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                zip.write(file.getValue().getBytes(UTF_8));
            }
        }

        VerificationResult verdict = BundleVerifier.verify(changed, key);

        assertThat(verdict.ok()).isFalse();
        assertThat(verdict.problems().getFirst())
                .extracting(EvidenceFault::kind, EvidenceFault::seq)
                .containsExactly(kind, seq);
    }

    @Test
    void shouldRefuseAnotherKeyAndHalfAFile() throws IOException {
        VerifyingKey other =
                SigningKey.readOrCreate(folder.resolve("other.key")).verifyingKey();
        Path half = Files.write(folder.resolve("half.zip"), Arrays.copyOf(Files.readAllBytes(exported), 2000));

        assertThat(BundleVerifier.verify(exported, other).problems())
                .extracting(EvidenceFault::kind)
                .containsExactly("bad_signature");
        assertThatThrownBy(() -> BundleVerifier.verify(half, key)).hasMessageContaining("half.zip is no audit bundle");
    }

    private static Arguments change(String kind, Long seq, Consumer<Map<String, String>> change) {
        return Arguments.of(kind, seq, change);
    }

    private static Consumer<Map<String, String>> replace(String file, String from, String to) {
        return files -> files.put(file, files.get(file).replace(from, to));
    }

    private static Consumer<Map<String, String>> lines(String file, Consumer<List<String>> edit) {
        return files -> {
            var lines = new ArrayList<>(files.get(file).lines().toList());
            edit.accept(lines);
            files.put(file, String.join("\n", lines) + "\n");
        };
    }

    /** As someone who has read the manual would do it. */
    private static Consumer<Map<String, String>> rehashed(Consumer<List<String>> edit) {
        return lines(Bundle.EVENTS, edit).andThen(files -> {
            var hashes = new StringBuilder();
            String hash = "0".repeat(64);
            for (String row : files.get(Bundle.EVENTS).lines().toList()) {
                hash = Tokens.sha256(hash + "\n" + row);
                hashes.append(hash).append('\n');
            }
            files.put(Bundle.HASHES, hashes.toString());
        });
    }

    private static Map<String, String> unpack() throws IOException {
        var files = new LinkedHashMap<String, String>();
        try (var zip = new ZipInputStream(Files.newInputStream(exported))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                files.put(entry.getName(), new String(zip.readAllBytes(), UTF_8));
            }
        }
        return files;
    }
}
