package dev.conclave.worker.process;

import java.util.function.Consumer;

/** A dialect that also writes to its program, whose standard input therefore stays open. */
public interface DuplexDialect extends Dialect {
    /**
     * Called once, before any line is read.
     *
     * @param input takes one line for the program, and never waits for it to be read
     */
    void open(Consumer<String> input);
}
