package dev.conclave.bridge.frames;

/** A worker has sent what the protocol or a limit forbids. The message never quotes what it sent. */
public final class ViolationException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ViolationException(String message) {
        super(message);
    }
}
