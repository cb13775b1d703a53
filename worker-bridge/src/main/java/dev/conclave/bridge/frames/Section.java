package dev.conclave.bridge.frames;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** The next so many bytes of a stream. It fails if the stream ends first, so half a file is never taken for a whole. */
public final class Section extends InputStream {
    private final InputStream in;
    private long left;

    public Section(InputStream in, long length) {
        this.in = in;
        left = length;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (left == 0) {
            return -1;
        }
        int count = in.read(buffer, offset, (int) Math.min(length, left));
        if (count < 0) {
            throw new EOFException("The connection ended " + left + " bytes early");
        }
        left -= count;
        return count;
    }
}
