package dev.conclave.client;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened. Later releases add types: pass over those that you do not know.
 *
 * @param seq its place in the audit trail
 * @param json the event as the server sent it
 */
public record Event(
        long seq, String runId, @Nullable String agent, int attempt, Instant time, String type, JsonObject json) {
    public static Event from(JsonObject json) {
        return new Event(
                json.whole("seq").orElse(0L),
                json.text("run_id").orElse(""),
                json.text("agent").orElse(null),
                json.integer("attempt").orElse(0),
                json.time("time").orElse(Instant.EPOCH),
                json.text("type").orElse(""),
                json);
    }

    /** The record that belongs to its type, such as {@code message} or {@code agent_finished}; else an empty one. */
    public JsonObject detail() {
        int dot = type.indexOf('.');
        return json.object(type.replace('.', '_'))
                .or(() -> dot < 0 ? Optional.empty() : json.object(type.substring(0, dot)))
                .orElse(JsonObject.empty());
    }

    /** Whether it reports the end of its run. */
    public boolean endsRun() {
        return type.equals("run.finished") || type.equals("run.rejected");
    }
}
