package dev.conclave.sandbox.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;

/** Keeps the last bytes of a stream, however long that is. */
public final class OutputTail extends OutputStream {
    private static final int BYTES = 2000;

    private byte[] kept = new byte[0];

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        int added = Math.min(length, BYTES);
        int stays = Math.min(kept.length, BYTES - added);
        byte[] next = Arrays.copyOfRange(kept, kept.length - stays, kept.length + added);
        System.arraycopy(bytes, offset + length - added, next, stays, added);
        kept = next;
    }

    public synchronized String text() {
        return new String(kept, UTF_8).strip();
    }
}
