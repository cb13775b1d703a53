package dev.conclave.client;

import org.jspecify.annotations.Nullable;

/**
 * How a command or a terminal ended.
 *
 * @param ending exited, timed_out, too_much_output, replaced, sandbox_ended or broken; or disconnected, for a terminal
 *     that this side closed
 * @param exitCode only when it exited
 */
public record CallEnd(String ending, @Nullable Integer exitCode) {
    static final CallEnd BROKEN = new CallEnd("broken", null);

    static CallEnd from(JsonObject json) {
        return new CallEnd(
                json.text("ending").orElse(BROKEN.ending),
                json.integer("exit_code").orElse(null));
    }
}
