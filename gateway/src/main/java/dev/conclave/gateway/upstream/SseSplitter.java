package dev.conclave.gateway.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.stream.Collectors;

/** Splits server-sent events, and keeps each one's bytes as they came. */
public final class SseSplitter {
    private final InputStream in;
    private final int maxBytes;
    private final byte[] buffer = new byte[16 * 1024];
    private int position;
    private int limit;

    public SseSplitter(InputStream in, int maxBytes) {
        this.in = in;
        this.maxBytes = maxBytes;
    }

    /** The next event with the blank line that ends it, as soon as that has come. Empty at the end of the stream. */
    public byte[] next() throws IOException {
        var event = new ByteArrayOutputStream();
        boolean blank = true;
        while (position < limit || fill()) {
            int start = position;
            boolean ended = false;
            while (position < limit && !ended) {
                byte one = buffer[position++];
                ended = one == '\n' && blank;
                blank = one == '\n' || (blank && one == '\r');
            }
            event.write(buffer, start, position - start);
            if (ended) {
                break;
            }
            if (event.size() > maxBytes) {
                throw new IOException("an event has more than " + maxBytes + " bytes");
            }
        }
        return event.toByteArray();
    }

    public static String dataOf(byte[] event) {
        return new String(event, UTF_8)
                .lines()
                .filter(line -> line.startsWith("data:"))
                .map(line -> line.substring("data:".length()))
                .collect(Collectors.joining("\n"));
    }

    private boolean fill() throws IOException {
        position = 0;
        limit = Math.max(0, in.read(buffer));
        return limit > 0;
    }
}
