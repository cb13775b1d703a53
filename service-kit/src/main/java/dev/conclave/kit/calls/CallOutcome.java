package dev.conclave.kit.calls;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * How a call ended.
 *
 * @param exitCode only when the ending is {@link #EXITED}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record CallOutcome(String ending, @Nullable Integer exitCode, long durationMs) {
    public static final String EXITED = "exited";
    public static final String TIMED_OUT = "timed_out";
    public static final String TOO_MUCH_OUTPUT = "too_much_output";

    /** The caller has gone. */
    public static final String DISCONNECTED = "disconnected";

    /** Someone else has opened the terminal. */
    public static final String REPLACED = "replaced";

    /** The grant has gone, or the worker has hung up. */
    public static final String SANDBOX_ENDED = "sandbox_ended";

    /** The worker did not answer, or broke the protocol; or the bridge was lost. */
    public static final String BROKEN = "broken";
}
