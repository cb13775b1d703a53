package dev.conclave.worker.builtin.models;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.builtin.gateway.Response;
import java.util.regex.Pattern;

/** A model call that has failed for good. */
public final class ModelException extends Exception {
    private static final long serialVersionUID = 1;

    /** There is no common code for it. These are the words of Anthropic, OpenAI, vLLM, llama.cpp and Gemini. */
    private static final Pattern OVERFLOW = Pattern.compile(
            "(?i)prompt is too long|context[ _](length|window|size|limit)|maximum number of tokens|request_too_large");

    private final FailureKind kind;
    private final boolean overflow;

    private ModelException(FailureKind kind, String message, boolean overflow) {
        super(message);
        this.kind = kind;
        this.overflow = overflow;
    }

    static ModelException of(Response refusal, String message) {
        int status = refusal.status();
        boolean overflow = status == 413
                || (status == 400 && OVERFLOW.matcher(refusal.body()).find());
        FailureKind kind =
                status == 402 || status == 429 ? FailureKind.ofModelError(refusal.body()) : FailureKind.MODEL_ERROR;
        return new ModelException(kind, message, overflow);
    }

    /** Whether the conversation was too long for the model. */
    public boolean isOverflow() {
        return overflow;
    }

    public Outcome outcome() {
        return Outcome.failed(kind, String.valueOf(getMessage()));
    }
}
