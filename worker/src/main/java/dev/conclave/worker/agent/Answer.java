package dev.conclave.worker.agent;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an agent concluded. Only what it gave itself is set.
 *
 * @param structured a JSON value that it gave as such, not yet checked
 * @param output the JSON value that satisfied {@code output_schema}
 */
public record Answer(
        String text,
        @Nullable String reasoning,
        @Nullable Integer confidence,
        List<?> evidence,
        @Nullable Object structured,
        @Nullable Object output) {

    public static Answer plain(String text) {
        return new Answer(text, null, null, List.of(), null, null);
    }

    /** The value as an answer, with the {@code reasoning}, {@code confidence} and {@code evidence} beside it. */
    public static Answer of(Object value, JsonFields beside) {
        Object reasoning = beside.get("reasoning");
        Object evidence = beside.get("evidence");
        return new Answer(
                WorkerJson.asText(value),
                reasoning == null ? null : WorkerJson.asText(reasoning),
                confidenceIn(beside),
                evidence == null || evidence instanceof List<?> ? beside.list("evidence") : List.of(evidence),
                value instanceof String ? null : value,
                null);
    }

    public Answer withReasoning(String given) {
        return new Answer(text, given, confidence, evidence, structured, output);
    }

    /** Keeps the JSON that the answer came in, since a schema may ask for just such a value. */
    public Answer withWhole(Object whole) {
        return new Answer(text, reasoning, confidence, evidence, whole, output);
    }

    public Answer withText(String other) {
        return new Answer(other, reasoning, confidence, evidence, structured, output);
    }

    public Answer withOutput(Object checked) {
        return new Answer(text, reasoning, confidence, evidence, structured, checked);
    }

    /** A fraction such as 0.85 is a share of one. A figure off the scale is dropped, not guessed at. */
    private static @Nullable Integer confidenceIn(JsonFields beside) {
        BigDecimal given = beside.number("confidence");
        String quoted = beside.text("confidence", "").strip();
        if (quoted.matches("[0-9]{1,3}(\\.[0-9]{1,9})? ?%?")) {
            given = new BigDecimal(quoted.replace("%", "").strip());
        }
        if (given == null || given.signum() < 0 || given.doubleValue() > 100) {
            return null;
        }
        boolean share = !quoted.endsWith("%") && given.scale() > 0 && given.doubleValue() <= 1;
        return (int) Math.round(given.doubleValue() * (share ? 100 : 1));
    }
}
