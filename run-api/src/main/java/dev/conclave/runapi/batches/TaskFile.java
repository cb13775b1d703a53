package dev.conclave.runapi.batches;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Checks every line of a batch's tasks, so that all faults are named before anything is spent. */
final class TaskFile implements TaskRows.Sink {
    static final int MAX_TASKS = 20_000;

    private static final String SOURCE = "tasks";
    private static final int MAX_PROBLEMS = 1000;
    private static final int MAX_NAME = 200;
    private static final int MAX_METADATA_BYTES = 16 * 1024;

    private final int maxBytes;
    private final int maxDepth;
    private final List<BatchTask> tasks = new ArrayList<>();
    private final List<Problem> problems = new ArrayList<>();
    private final Map<String, Integer> linesByName = new HashMap<>();
    private int rows;

    private TaskFile(int maxBytes, int maxDepth) {
        this.maxBytes = maxBytes;
        this.maxDepth = maxDepth;
    }

    /**
     * @param maxBytes what the template leaves of the size of a run file
     * @throws InvalidDocumentException with the faults, whose fields start with {@code tasks}
     */
    static List<BatchTask> read(String text, int maxBytes, int maxDepth) {
        var file = new TaskFile(maxBytes, maxDepth);
        TaskRows.read(text, file);
        if (file.problems.isEmpty() && file.tasks.isEmpty()) {
            file.fault(0, "has no tasks; write one on each line");
        }
        if (!file.problems.isEmpty()) {
            throw new InvalidDocumentException(file.problems);
        }
        return file.tasks;
    }

    @Override
    public void row(int line, JsonNode task) {
        if (++rows > MAX_TASKS) {
            fault(line, "is past the limit of " + MAX_TASKS + " tasks; split the file");
            throw new InvalidDocumentException(problems);
        }
        if (!task.isObject()) {
            fault(line, "must be an object, such as {\"task\": \"...\"}");
            return;
        }
        String json = task.toString();
        if (Texts.exceeds(json, maxBytes)) {
            fault(line, "makes a run file larger than limits.request_bytes; shorten it, or raise the limit");
            return;
        }
        try {
            BatchTask read = Document.parse(json, SOURCE, maxDepth).read(this::taskOf);
            Integer earlier = linesByName.putIfAbsent(read.name(), line);
            if (earlier != null) {
                fault(line, "has the id '" + read.name() + "', as line " + earlier + " does; change one");
            } else {
                tasks.add(read);
            }
        } catch (InvalidDocumentException e) {
            e.problems()
                    .forEach(problem -> report(
                            line,
                            problem.field().isEmpty() ? SOURCE : SOURCE + "." + problem.field(),
                            problem.message()));
        }
    }

    @Override
    public void fault(int line, String message) {
        report(line, SOURCE, message);
    }

    private void report(int line, String field, String message) {
        if (problems.size() < MAX_PROBLEMS) {
            problems.add(new Problem(SOURCE, line, field, message));
        } else if (problems.size() == MAX_PROBLEMS) {
            problems.add(new Problem(SOURCE, 0, SOURCE, Problem.overflow(SOURCE).message()));
        }
    }

    private BatchTask taskOf(Value row) {
        String name = Texts.clean(row.get("id").text(Integer.toString(rows)));
        if (name.isBlank() || name.length() > MAX_NAME) {
            row.get("id").problem("must have 1 to " + MAX_NAME + " characters");
        }
        String words = row.get("task").text();
        if (words.isBlank()) {
            row.get("task").problem("is empty; say what the agents are to do");
        }
        ObjectNode keys = Json.MAPPER.createObjectNode().put("task", words);
        if (row.get("context").isPresent()) {
            keys.set("context", row.get("context").json());
        }
        ObjectNode metadata = keys.putObject("metadata");
        row.get("metadata").textMap().forEach(metadata::put);
        if (Texts.exceeds(metadata.toString(), MAX_METADATA_BYTES)) {
            row.get("metadata").problem("is larger than 16 KiB; keep labels here, and put data in context");
        }
        String expected = row.get("expected").textOrNull();
        return new BatchTask(
                name, keys.toString(), expected == null || expected.isBlank() ? null : Texts.clean(expected));
    }
}
