package dev.conclave.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One unit of the protocol between worker and bridge: a type, a count, and for each field its name, the length of its
 * value, and the value. {@link #read} trusts its peer, so the bridge has a reader of its own.
 */
public final class Frame {
    public static final char ASSIGNMENT = 'A';
    public static final char ACKNOWLEDGED = 'K';
    public static final char DONE = 'D';
    public static final char REFUSED = 'R';
    public static final char CALL = 'C';
    public static final char TOLD = 'T';
    public static final char MESSAGE = 'M';
    public static final char FILE = 'F';
    public static final char VERDICT = 'V';

    private final char type;
    private final Map<String, byte[]> fields = new LinkedHashMap<>();

    public Frame(char type) {
        this.type = type;
    }

    public static Frame read(DataInputStream in) throws IOException {
        var frame = new Frame((char) in.readUnsignedByte());
        for (int left = in.readUnsignedByte(); left > 0; left--) {
            String name = in.readUTF();
            byte[] value = new byte[in.readInt()];
            in.readFully(value);
            frame.fields.put(name, value);
        }
        return frame;
    }

    public char type() {
        return type;
    }

    public String get(String name) {
        return new String(requireNonNull(fields.get(name), name), UTF_8);
    }

    /** Sets a field to the value's text, unless it is null. */
    public Frame put(String name, @Nullable Object value) {
        if (value != null) {
            fields.put(name, utf8(value.toString()));
        }
        return this;
    }

    /** Like {@link #put}, but a text that passes the limit is cut, with a mark. Returns whether it was. */
    public boolean putWithin(String name, @Nullable String text, int limit, String mark) {
        if (text == null) {
            return false;
        }
        byte[] value = utf8(text);
        boolean cut = value.length > limit;
        if (cut) {
            byte[] ending = utf8(mark);
            int kept = limit - ending.length;
            while ((value[kept] & 0xC0) == 0x80) {
                kept--;
            }
            value = Arrays.copyOf(value, kept + ending.length);
            System.arraycopy(ending, 0, value, kept, ending.length);
        }
        fields.put(name, value);
        return cut;
    }

    /** The size of its values. */
    public long bytes() {
        long bytes = 0;
        for (byte[] value : fields.values()) {
            bytes += value.length;
        }
        return bytes;
    }

    public byte[] encode() {
        var bytes = new ByteArrayOutputStream((int) bytes() + 32 * fields.size());
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(type);
            out.writeByte(fields.size());
            for (Map.Entry<String, byte[]> field : fields.entrySet()) {
                out.writeUTF(field.getKey());
                out.writeInt(field.getValue().length);
                out.write(field.getValue());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** JSON can hold half of a surrogate pair, which the encoder would turn into a question mark. */
    private static byte[] utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                var whole = new StringBuilder(text.length());
                text.codePoints()
                        .forEach(c -> whole.appendCodePoint(Character.getType(c) == Character.SURROGATE ? 0xFFFD : c));
                return whole.toString().getBytes(UTF_8);
            }
        }
        return text.getBytes(UTF_8);
    }
}
