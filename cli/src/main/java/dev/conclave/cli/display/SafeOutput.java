package dev.conclave.cli.display;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Passes a program's output to a terminal as {@link SafeText}, in whole lines, so that no character is cut in two. */
public final class SafeOutput extends OutputStream {
    private static final int LONGEST_LINE = 64 * 1024;

    private final OutputStream terminal;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream();

    public SafeOutput(OutputStream terminal) {
        this.terminal = terminal;
    }

    @Override
    public void write(int unit) throws IOException {
        write(new byte[] {(byte) unit}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        int end = offset + length;
        int whole = end;
        while (whole > offset && bytes[whole - 1] != '\n') {
            whole--;
        }
        pending.write(bytes, offset, whole - offset);
        if (whole > offset || pending.size() > LONGEST_LINE) {
            show();
        }
        pending.write(bytes, whole, end - whole);
    }

    /** Shows the rest, and leaves the terminal open. */
    @Override
    public void close() throws IOException {
        show();
    }

    private void show() throws IOException {
        terminal.write(SafeText.block(pending.toString(UTF_8)).getBytes(UTF_8));
        pending.reset();
    }
}
