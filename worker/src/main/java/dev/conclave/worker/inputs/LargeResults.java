package dev.conclave.worker.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * Earlier agents' results, in which a large member is {@code {preview, sha256, bytes}} and its text is in a file. No
 * more of those texts is ever in memory than a model could read.
 */
final class LargeResults {
    /** About 170,000 tokens. */
    static final long MODEL_BYTES = 600_000;

    /** The members whose text is JSON, as {@code schemas/Candidate.avsc} marks them. */
    private static final Set<String> EMBEDDED = Set.of("output", "evidence");

    private static final Set<String> REFERENCE = Set.of("preview", "sha256", "bytes");

    private final WorkerAssignment assignment;
    private final Map<String, Path> files;

    /** @param files by the SHA-256 of their content */
    LargeResults(WorkerAssignment assignment, Map<String, Path> files) {
        this.assignment = assignment;
        this.files = files;
    }

    /** Writes the file of {@code $CONCLAVE_INPUT}, with every value whole. */
    void writeInput(Path input) throws IOException {
        try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(input), UTF_8))) {
            String earlier = assignment.earlierSummary();
            out.write("{\"task\":" + WorkerJson.write(assignment.task())
                    + (earlier == null ? "" : ",\"earlier\":" + WorkerJson.write(earlier)) + ",\"context\":"
                    + WorkerJson.write(Objects.requireNonNullElse(assignment.context(), WorkerJson.NULL))
                    + ",\"previous_results\":[");
            String comma = "";
            for (Object result : assignment.previousResults()) {
                out.write(comma);
                writeResult(JsonFields.of(result), out);
                comma = ",";
            }
            out.write("]}");
        }
    }

    /** The results with each large value whole while there is room, and from then on with the path of its file. */
    List<JsonFields> forModel() throws IOException {
        var results = new ArrayList<JsonFields>();
        long room = MODEL_BYTES;
        for (Object result : assignment.previousResults()) {
            var members = new LinkedHashMap<>(JsonFields.of(result).members());
            for (Map.Entry<String, Object> member : members.entrySet()) {
                Path file = fileOf(member.getValue());
                if (file != null && Files.size(file) <= room) {
                    room -= Files.size(file);
                    String text = new String(Files.readAllBytes(file), UTF_8);
                    member.setValue(
                            EMBEDDED.contains(member.getKey())
                                    ? WorkerJson.parse(text).orElse(text)
                                    : text);
                } else if (file != null) {
                    JsonFields reference = JsonFields.of(member.getValue());
                    member.setValue(JsonFields.EMPTY
                            .with("preview", reference.get("preview"))
                            .with("bytes", reference.get("bytes"))
                            .with("whole_text_is_in", assignment.isLocal() ? null : FileNames.text(file)));
                }
            }
            results.add(new JsonFields(members));
        }
        return results;
    }

    private void writeResult(JsonFields result, Writer out) throws IOException {
        out.write('{');
        String comma = "";
        for (Map.Entry<String, Object> member : result.members().entrySet()) {
            out.write(comma + WorkerJson.write(member.getKey()) + ":");
            Path file = fileOf(member.getValue());
            if (file == null) {
                out.write(WorkerJson.write(member.getValue()));
            } else {
                copy(file, EMBEDDED.contains(member.getKey()), out);
            }
            comma = ",";
        }
        out.write('}');
    }

    private static void copy(Path file, boolean isJson, Writer out) throws IOException {
        try (Reader in = new InputStreamReader(Files.newInputStream(file), UTF_8)) {
            if (isJson) {
                in.transferTo(out);
                return;
            }
            out.write('"');
            char[] chunk = new char[64 * 1024];
            var escaped = new StringBuilder();
            for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                escaped.setLength(0);
                JsonStringEncoder.getInstance().quoteAsString(new String(chunk, 0, length), escaped);
                out.append(escaped);
            }
            out.write('"');
        }
    }

    private @Nullable Path fileOf(Object value) {
        JsonFields reference = JsonFields.of(value);
        return reference.members().keySet().equals(REFERENCE) ? files.get(reference.text("sha256", "")) : null;
    }
}
