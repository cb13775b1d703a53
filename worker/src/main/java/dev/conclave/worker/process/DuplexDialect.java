package dev.conclave.worker.process;

/** A dialect that also writes to its program, whose standard input therefore stays open. */
public interface DuplexDialect extends Dialect {
    /**
     * Called once, before any line is read.
     *
     * @param input never waits for the program to read
     */
    void open(InputWriter input);
}
