package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Changes in the form of {@code schemas/Changes.avsc}, within the size that the bridge takes. */
final class ChangesJson {
    private static final int FILES_BYTES = 8 * 1024;
    private static final int FLAGGED_FILES = 5;
    private static final int FLAGGED_CHARACTERS = 100;

    private ChangesJson() {}

    static JsonFields of(String baseCommit, List<Change> changes) {
        var files = new ArrayList<String>();
        int room = FILES_BYTES;
        for (Change change : changes) {
            room -= WorkerJson.write(change.name()).getBytes(UTF_8).length + 1;
            if (room < 0) {
                break;
            }
            files.add(change.name());
        }
        return JsonFields.EMPTY
                .with("base_commit", baseCommit)
                .with("files", files)
                .with("file_count", BigDecimal.valueOf(changes.size()))
                .with(
                        "lines_added",
                        BigDecimal.valueOf(
                                changes.stream().mapToLong(Change::added).sum()))
                .with(
                        "lines_removed",
                        BigDecimal.valueOf(
                                changes.stream().mapToLong(Change::removed).sum()));
    }

    static List<String> firstFew(Stream<Change> flagged) {
        return flagged.limit(FLAGGED_FILES)
                .map(Change::name)
                .map(name -> name.length() > FLAGGED_CHARACTERS
                        ? "…" + name.substring(name.length() - FLAGGED_CHARACTERS)
                        : name)
                .toList();
    }
}
