package dev.conclave.protocol.text;

/** Bytes are in no encoding that Conclave reads. The message follows the file's name. */
public final class UndecodableTextException extends Exception {
    private static final long serialVersionUID = 1L;

    private final int line;

    UndecodableTextException(int line, String message) {
        super(message);
        this.line = line;
    }

    /** The first line at fault, from 1; 0 where that is not known. */
    public int line() {
        return line;
    }
}
