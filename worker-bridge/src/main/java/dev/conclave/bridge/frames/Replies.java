package dev.conclave.bridge.frames;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;

/** The frames that the bridge sends. */
public final class Replies {
    private Replies() {}

    public static byte[] assignment(String json) {
        return frame('A', Map.of("json", json));
    }

    /** Kafka has every message up to that number. */
    public static byte[] acknowledged(long number) {
        return frame('K', Map.of("number", Long.toString(number)));
    }

    /** Kafka has the verdict. */
    public static byte[] done() {
        return frame('D', Map.of());
    }

    /** Asks the worker to open a connection for a command or a terminal. */
    public static byte[] call(String id) {
        return frame('C', Map.of("id", id));
    }

    public static byte[] refused(String reason) {
        return frame('R', Map.of("reason", reason));
    }

    /** A type, a count, and for each field its name, the length of its value, and the value. */
    public static byte[] frame(char type, Map<String, String> fields) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(type);
            out.writeByte(fields.size());
            for (Map.Entry<String, String> field : fields.entrySet()) {
                byte[] value = field.getValue().getBytes(UTF_8);
                out.writeUTF(field.getKey());
                out.writeInt(value.length);
                out.write(value);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
