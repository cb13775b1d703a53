package dev.conclave.cli.terminal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Reads the standard input for a terminal, and watches what a person types for Ctrl-] and then {@code d}. */
public final class Keyboard {
    private static final byte CONTROL_RIGHT_BRACKET = 0x1D;
    private static final byte[] END_OF_INPUT = {0x04};
    private static final Duration END_AGAIN = Duration.ofMillis(500);

    private final InputStream in;
    private final boolean typed;
    private final CompletableFuture<Boolean> left = new CompletableFuture<>();
    private boolean escaped;

    /** What comes from a file or a pipe is passed on as it is. */
    public Keyboard(InputStream in, boolean typed) {
        this.in = in;
        this.typed = typed;
    }

    /** Completes when the person asks to leave. */
    public CompletableFuture<?> left() {
        return left;
    }

    /** Passes keys on, until the person leaves or the thread is interrupted. */
    public void readInto(Consumer<byte[]> terminal) {
        try {
            byte[] buffer = new byte[4096];
            for (int length = in.read(buffer); length >= 0 && !left.isDone(); length = in.read(buffer)) {
                terminal.accept(withoutEscape(buffer, length));
            }
            // A terminal has no end, only a key that ends one read, and that a program which is starting may lose.
            while (!typed) {
                terminal.accept(END_OF_INPUT);
                Thread.sleep(END_AGAIN);
            }
        } catch (IOException | InterruptedException e) {
            // There are no more keys. A terminal that was closed also sends SIGHUP.
        }
    }

    private byte[] withoutEscape(byte[] buffer, int length) {
        var keys = new ByteArrayOutputStream();
        for (int i = 0; i < length && !left.isDone(); i++) {
            byte key = buffer[i];
            if (escaped && key == 'd') {
                left.complete(true);
            } else if (escaped) {
                keys.write(CONTROL_RIGHT_BRACKET);
                if (key != CONTROL_RIGHT_BRACKET) {
                    keys.write(key);
                }
                escaped = false;
            } else if (typed && key == CONTROL_RIGHT_BRACKET) {
                escaped = true;
            } else {
                keys.write(key);
            }
        }
        return keys.toByteArray();
    }
}
