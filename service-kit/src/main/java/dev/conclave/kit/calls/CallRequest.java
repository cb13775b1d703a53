package dev.conclave.kit.calls;

import dev.conclave.kit.events.Attempt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What someone asks of the sandbox of an attempt: either a command or its terminal. */
public record CallRequest(
        Attempt attempt,
        String actor,
        @Nullable Exec exec,
        @Nullable Terminal terminal) {
    /** Room for the longest command and input, as JSON. */
    public static final int MOST_BYTES = 8 << 20;

    /** {@code input} is the whole standard input, in Base64. */
    public record Exec(List<String> command, String input, int timeoutSeconds) {}

    /** With {@code replay}, the last output of a program that is already running comes first. */
    public record Terminal(Size size, boolean replay) {}

    public record Size(int rows, int columns) {}
}
