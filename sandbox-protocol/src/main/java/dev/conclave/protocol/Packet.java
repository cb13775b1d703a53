package dev.conclave.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * One unit of a call. run-api sends {@link #TOKEN} and {@link #REQUEST}, and the bridge answers {@link #ABSENT}, {@link
 * #REFUSED} or {@link #ACCEPTED}. Then input and output flow until {@link #EXIT}, or until one side hangs up.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Packet(char type, byte[] payload) {
    /** The service token. */
    public static final char TOKEN = 'T';

    /** A {@code CallRequest}. */
    public static final char REQUEST = 'Q';

    /** The attempt's worker is not at this bridge. */
    public static final char ABSENT = 'N';

    /** A {@code CallRefusal}. */
    public static final char REFUSED = 'R';

    public static final char ACCEPTED = 'A';
    public static final char INPUT = 'I';

    /** A {@code CallRequest.Size}. */
    public static final char RESIZE = 'W';

    public static final char OUTPUT = 'O';
    public static final char ERRORS = 'E';

    /** From the bridge, every second, so that each side learns when the other has gone. */
    public static final char TICK = 'K';

    /** From a worker, the exit status in digits. From the bridge, a {@code CallOutcome}. */
    public static final char EXIT = 'X';

    /** The most that any packet but a request holds. */
    public static final int MOST_BYTES = 32 * 1024;

    public static Packet of(char type, String text) {
        return new Packet(type, text.getBytes(UTF_8));
    }

    public String text() {
        return new String(payload, UTF_8);
    }

    /** Reads one packet: its type, its length and its bytes. */
    public static Packet read(DataInputStream in, int mostBytes) throws IOException {
        char type = (char) in.readUnsignedByte();
        int length = in.readInt();
        if (length < 0 || length > mostBytes) {
            throw new ProtocolException("A packet is longer than " + mostBytes + " bytes");
        }
        byte[] payload = new byte[length];
        in.readFully(payload);
        return new Packet(type, payload);
    }

    public byte[] encode() {
        return ByteBuffer.allocate(1 + Integer.BYTES + payload.length)
                .put((byte) type)
                .putInt(payload.length)
                .put(payload)
                .array();
    }
}
