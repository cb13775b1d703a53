package dev.conclave.worker.builtin.models;

import dev.conclave.worker.builtin.text.Clip;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A turn of the model and what it was answered with.
 *
 * @param results one for each of its tool calls
 * @param correction what was wrong with its answer, if it called no tool
 * @param told what the user said after it, which no trimming removes
 */
public record Round(
        ModelTurn reply,
        List<Result> results,
        @Nullable String correction,
        @Nullable String told) {
    public record Result(String callId, String text, boolean failed) {}

    public Round(ModelTurn reply, List<Result> results, @Nullable String correction) {
        this(reply, results, correction, null);
    }

    /** The text that follows the results. */
    @Nullable
    String said() {
        return correction == null || told == null ? (told == null ? correction : told) : correction + "\n\n" + told;
    }

    Round alsoTold(String text) {
        return new Round(reply, results, correction, told == null ? text : told + "\n\n" + text);
    }

    int size() {
        return WorkerJson.write(reply.message()).length()
                + results.stream().mapToInt(result -> result.text().length()).sum();
    }

    /** A result that is within twice the length stays, so that a mark is never cut in turn. */
    Round withResultsCutTo(int characters) {
        List<Result> cut = results.stream()
                .map(result -> result.text().length() <= 2 * characters
                        ? result
                        : new Result(result.callId(), Clip.middle(result.text(), characters), result.failed()))
                .toList();
        return new Round(reply, cut, correction, told);
    }

    Round withoutSignedThinking() {
        return new Round(reply.sentBackAs(SignedThinking.removedFrom(reply.message())), results, correction, told);
    }
}
