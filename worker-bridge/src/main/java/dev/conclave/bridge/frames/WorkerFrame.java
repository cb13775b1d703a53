package dev.conclave.bridge.frames;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One frame from a worker: a type, and named texts. A large text waits in a file until the frame is whole, so a worker
 * that sends slowly holds none of the server's memory.
 */
public final class WorkerFrame implements Closeable {
    public enum Type {
        MESSAGE,
        FILE,
        VERDICT;

        private Set<String> fields() {
            return switch (this) {
                case MESSAGE -> FrameField.OF_MESSAGE;
                case FILE -> FrameField.OF_FILE;
                case VERDICT -> FrameField.OF_VERDICT;
            };
        }
    }

    private static final int IN_MEMORY_BYTES = 256 * 1024;

    private final Type type;
    private final Map<String, String> inMemory = new HashMap<>();
    private final Map<String, FileChannel> inFiles = new HashMap<>();
    private long bytes;

    private WorkerFrame(Type type) {
        this.type = type;
    }

    /** Reads a frame whose texts have at most {@code textBytes} each. */
    public static WorkerFrame read(DataInputStream in, int textBytes, Path scratch) throws IOException {
        var frame = new WorkerFrame(
                switch (in.readUnsignedByte()) {
                    case Frame.MESSAGE -> Type.MESSAGE;
                    case Frame.FILE -> Type.FILE;
                    case Frame.VERDICT -> Type.VERDICT;
                    default -> throw new ViolationException("A frame is of an unknown type");
                });
        try {
            for (int left = in.readUnsignedByte(); left > 0; left--) {
                frame.readField(in, textBytes, scratch);
            }
            return frame;
        } catch (IOException | RuntimeException e) {
            frame.close();
            throw e;
        }
    }

    public Type type() {
        return type;
    }

    /** The size of its values. */
    public long bytes() {
        return bytes;
    }

    public boolean isLarge() {
        return !inFiles.isEmpty();
    }

    /** The field's text. Bytes that are not UTF-8 become U+FFFD. */
    public @Nullable String text(String name) {
        FileChannel file = inFiles.get(name);
        if (file == null) {
            return inMemory.get(name);
        }
        try {
            return new String(Channels.newInputStream(file.position(0)).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String required(String name) {
        String text = text(name);
        if (text == null) {
            throw new ViolationException("A frame has no " + name);
        }
        return text;
    }

    public String oneOf(String name, Set<String> allowed) {
        String text = required(name);
        if (!allowed.contains(text)) {
            throw new ViolationException("A frame's " + name + " is not one that a worker may report");
        }
        return text;
    }

    public boolean has(String name) {
        return inMemory.containsKey(name) || inFiles.containsKey(name);
    }

    public boolean isTrue(String name) {
        return "true".equals(text(name));
    }

    public long number(String name, long least, long most) {
        try {
            long number = Long.parseLong(required(name));
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException e) {
            // Refused below, without the parser's message, which quotes the text.
        }
        throw new ViolationException("A frame's " + name + " is not a whole number from " + least + " to " + most);
    }

    public @Nullable Integer integerOrNull(String name, int least, int most) {
        return has(name) ? (int) number(name, least, most) : null;
    }

    @Override
    public void close() throws IOException {
        for (FileChannel file : inFiles.values()) {
            file.close();
        }
    }

    private void readField(DataInputStream in, int textBytes, Path scratch) throws IOException {
        String name = new String(exactly(in, in.readUnsignedShort()), UTF_8);
        if (!type.fields().contains(name) || has(name)) {
            throw new ViolationException("A frame has an unknown or repeated field");
        }
        int length = in.readInt();
        boolean large = FrameField.LARGE.contains(name);
        if (length < 0 || length > (large ? textBytes : FrameField.SMALL_BYTES)) {
            throw new ViolationException(
                    "A frame's " + name + (large ? " is longer than limits.output_line_bytes" : " is too long"));
        }
        bytes += length;
        if (length <= IN_MEMORY_BYTES) {
            inMemory.put(name, new String(exactly(in, length), UTF_8));
            return;
        }
        FileChannel file = FileChannel.open(
                Files.createTempFile(scratch, "frame-", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        inFiles.put(name, file);
        new Section(in, length).transferTo(Channels.newOutputStream(file));
    }

    private static byte[] exactly(DataInputStream in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }
}
