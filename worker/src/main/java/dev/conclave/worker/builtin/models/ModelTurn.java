package dev.conclave.worker.builtin.models;

import dev.conclave.worker.answers.InlineThinking;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import java.util.Objects;

/**
 * One turn of the model.
 *
 * @param message the turn in its API's form, to be sent back with later calls
 */
public record ModelTurn(
        String text, String thinking, List<Call> calls, Stop stop, JsonFields usage, JsonFields message) {
    /** Stands in for a turn with no content, which providers refuse to be sent. */
    static final String NOTHING = "(no reply)";

    /** The arguments are as the model wrote them, and may not be JSON. */
    public record Call(String id, String name, String arguments) {
        /** From OpenAI's {@code name} and {@code arguments}. Some servers give no id, or the arguments as an object. */
        static Call of(String id, JsonFields function) {
            String arguments = WorkerJson.asText(Objects.requireNonNullElse(function.get("arguments"), ""));
            return new Call(
                    id.isEmpty() ? "call_" + Long.toHexString(System.nanoTime()) : id,
                    function.text("name", ""),
                    arguments.isBlank() ? "{}" : arguments);
        }

        /** Providers refuse a conversation in which the arguments of a call are not an object. */
        JsonFields input() {
            return JsonFields.of(WorkerJson.parse(arguments).orElse(null));
        }
    }

    public enum Stop {
        FINISHED,
        CUT_OFF,
        REFUSED
    }

    public boolean isWhole() {
        return stop == Stop.FINISHED && !text.isBlank();
    }

    /** With any thinking that stands in its text moved to where thinking belongs. */
    ModelTurn withThinkingApart() {
        InlineThinking parts = InlineThinking.of(text);
        return new ModelTurn(parts.text(), (thinking + "\n" + parts.thinking()).strip(), calls, stop, usage, message);
    }

    ModelTurn sentBackAs(JsonFields other) {
        return new ModelTurn(text, thinking, calls, stop, usage, other);
    }
}
