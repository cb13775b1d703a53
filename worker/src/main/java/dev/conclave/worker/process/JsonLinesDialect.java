package dev.conclave.worker.process;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import org.jspecify.annotations.Nullable;

/** What all dialects of one JSON object a line share: any other line is kept as {@code raw}, and the run goes on. */
public abstract class JsonLinesDialect implements Dialect {
    private static final int QUOTED_CHARACTERS = 300;

    protected final Transcript transcript;
    private boolean sawObject;
    private @Nullable String firstStray;
    private @Nullable String firstBroken;

    protected JsonLinesDialect(Transcript transcript) {
        this.transcript = transcript;
    }

    /** Handles an object, calling {@link #keepRaw} for one that it does not know. */
    protected abstract Progress onObject(JsonFields object, Line line);

    @Override
    public final Progress onLine(Line line) {
        String text = line.text().startsWith("\uFEFF") ? line.text().substring(1) : line.text();
        boolean opensObject = text.stripLeading().startsWith("{");
        if (opensObject && WorkerJson.parse(text).orElse(null) instanceof JsonFields object) {
            sawObject = true;
            return onObject(object, line);
        }
        if (opensObject && firstBroken == null) {
            firstBroken = quote(line);
        } else if (firstStray == null && !text.isBlank()) {
            firstStray = quote(line);
        }
        return keepRaw(line);
    }

    protected final Progress keepRaw(Line line) {
        transcript.add(line.as(AgentMessage.Kind.RAW));
        return Progress.UNCHANGED;
    }

    /** The verdict on a program that gave no result. A banner among good lines is not what went wrong. */
    protected final Outcome withoutResult(Exit exit) {
        if (!exit.isClean()) {
            return exit.byCode();
        }
        String bad = firstBroken != null || sawObject ? firstBroken : firstStray;
        return bad == null
                ? exit.unexplained(FailureKind.NO_RESULT, "The agent exited without a result.")
                : exit.unexplained(
                        FailureKind.BAD_OUTPUT, "The agent gave no result, and this line is no JSON object: " + bad);
    }

    private static String quote(Line line) {
        String start = WordClipper.head(line.text(), QUOTED_CHARACTERS);
        return line.truncated() ? start + " (longer than limits.output_line_bytes)" : start;
    }
}
