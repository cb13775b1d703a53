package dev.conclave.bridge.reports;

import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Changes;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Reads what a worker says of a patch, and bounds it so that the reports of a whole run fit in one record. */
final class ChangesReader {
    private static final int FLAGGED_FILES = 5;
    private static final int FLAGGED_CHARACTERS = 120;
    private static final long MOST = 1L << 40;

    private ChangesReader() {}

    /** For a run with no repository. */
    static Changes none() {
        return new Changes("", List.of(), 0L, 0L, 0L, 0L, List.of(), List.of());
    }

    static Changes read(String text) {
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(text);
        } catch (JacksonException | NumberFormatException e) {
            throw new ViolationException("The changes are not JSON");
        }
        JsonNode base = json.path("base_commit");
        if (!base.isString() || !base.stringValue().matches("[0-9a-f]{40}|[0-9a-f]{64}")) {
            throw new ViolationException("The changes name no base commit");
        }
        return Changes.newBuilder()
                .setBaseCommit(base.stringValue())
                .setFiles(paths(json.path("files")).toList())
                .setFileCount(count(json.path("file_count")))
                .setLinesAdded(count(json.path("lines_added")))
                .setLinesRemoved(count(json.path("lines_removed")))
                .setLinesOutsideTests(count(json.path("lines_outside_tests")))
                .setProtectedFiles(flagged(json.path("protected_files")))
                .setBuildFiles(flagged(json.path("build_files")))
                .build();
    }

    private static Stream<String> paths(JsonNode list) {
        return list.valueStream().filter(JsonNode::isString).map(path -> Redactor.redact(path.stringValue()));
    }

    private static List<String> flagged(JsonNode list) {
        return paths(list)
                .limit(FLAGGED_FILES)
                .map(path -> Texts.shorten(path, FLAGGED_CHARACTERS))
                .toList();
    }

    private static long count(JsonNode number) {
        return number.isInt() || number.isLong() ? Math.clamp(number.longValue(), 0, MOST) : 0;
    }
}
