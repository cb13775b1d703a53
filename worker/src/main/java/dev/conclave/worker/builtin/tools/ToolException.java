package dev.conclave.worker.builtin.tools;

/** A call that cannot be carried out. The message is for the model. */
final class ToolException extends Exception {
    private static final long serialVersionUID = 1;

    ToolException(String message) {
        super(message);
    }
}
