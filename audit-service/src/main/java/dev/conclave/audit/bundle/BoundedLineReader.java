package dev.conclave.audit.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a file that anyone may have written: exactly as they are, and in bounded memory. */
final class BoundedLineReader implements Closeable {
    /** Well over what the largest record can grow to as JSON. */
    private static final int MAX_BYTES = 32 * 1024 * 1024;

    private final InputStream source;
    private final byte[] buffer = new byte[64 * 1024];
    private int from;
    private int to;

    BoundedLineReader(InputStream source) {
        this.source = source;
    }

    /** The text up to the next line feed, or null at the end. */
    @Nullable
    String next() throws IOException {
        var line = new ByteArrayOutputStream();
        while (line.size() <= MAX_BYTES) {
            if (from == to) {
                from = 0;
                to = Math.max(0, source.read(buffer));
                if (to == 0) {
                    return line.size() == 0 ? null : decode(line);
                }
            }
            int end = from;
            while (end < to && buffer[end] != '\n') {
                end++;
            }
            line.write(buffer, from, end - from);
            from = Math.min(end + 1, to);
            if (end < to) {
                return decode(line);
            }
        }
        throw new IOException("a line is longer than any row");
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private static String decode(ByteArrayOutputStream line) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(line.toByteArray())).toString();
    }
}
