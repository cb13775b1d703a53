package dev.conclave.kit.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import java.net.ProtocolException;
import tools.jackson.core.JacksonException;

/**
 * One unit of a call. run-api sends {@link #TOKEN} and {@link #REQUEST}, and the bridge answers {@link #ABSENT}, {@link
 * #REFUSED} or {@link #ACCEPTED}. Then input and output flow until {@link #EXIT}, or until one side hangs up.
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Packet(char type, byte[] payload) {
    /** The service token. */
    public static final char TOKEN = 'T';

    /** A {@link CallRequest}. */
    public static final char REQUEST = 'Q';

    /** The attempt's worker is not at this bridge. */
    public static final char ABSENT = 'N';

    /** A {@link CallRefusal}. */
    public static final char REFUSED = 'R';

    public static final char ACCEPTED = 'A';
    public static final char INPUT = 'I';

    /** A {@link CallRequest.Size}. */
    public static final char RESIZE = 'W';

    public static final char OUTPUT = 'O';
    public static final char ERRORS = 'E';

    /** From the bridge, every second, so that each side learns when the other has gone. */
    public static final char TICK = 'K';

    /** From a worker, the exit status in digits. From the bridge, a {@link CallEnd}. */
    public static final char EXIT = 'X';

    /** The most that any packet but a request holds. */
    public static final int MOST_BYTES = 32 * 1024;

    public static Packet of(char type, String text) {
        return new Packet(type, text.getBytes(UTF_8));
    }

    public static Packet json(char type, Object value) {
        return new Packet(type, Json.MAPPER.writeValueAsBytes(value));
    }

    public String text() {
        return new String(payload, UTF_8);
    }

    public <T> T as(Class<T> form) throws ProtocolException {
        try {
            return Json.MAPPER.readValue(payload, form);
        } catch (JacksonException e) {
            throw new ProtocolException("A packet is not a " + form.getSimpleName());
        }
    }
}
