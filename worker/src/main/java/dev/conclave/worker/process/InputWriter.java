package dev.conclave.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Writes lines to a program on a thread of its own, so that one that prints while it does not read blocks nothing. */
public final class InputWriter implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("agent-input").factory());
    private final OutputStream input;

    InputWriter(OutputStream input) {
        this.input = input;
    }

    public synchronized void write(String line) {
        if (thread.isShutdown()) {
            return;
        }
        thread.execute(() -> {
            try {
                input.write((line + "\n").getBytes(UTF_8));
                input.flush();
            } catch (IOException e) {
                // The program has gone, and its exit says why.
            }
        });
    }

    /** Closes the program's input, after the lines that were written. */
    public synchronized void end() {
        if (!thread.isShutdown()) {
            thread.execute(() -> {
                try {
                    input.close();
                } catch (IOException e) {
                    // The program has gone, and its exit says why.
                }
            });
            thread.shutdown();
        }
    }

    @Override
    public synchronized void close() {
        var _ = thread.shutdownNow();
    }
}
