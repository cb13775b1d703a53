package dev.conclave.cli.runfile;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.protocol.text.SavedText;
import dev.conclave.protocol.text.UndecodableTextException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** A text file that the user has named, or standard input. */
public final class InputFile {
    public static final String STANDARD_INPUT = "-";

    /** Far past any limit that a server would set, and still no threat to this process's memory. */
    static final int MAX_BYTES = 64 << 20;

    private final String name;
    private final byte[] bytes;

    InputFile(String name, byte[] bytes) {
        this.name = name;
        this.bytes = bytes;
    }

    /** Reads it whole. {@code ifMissing} is a sentence that says what to do where there is no such file. */
    public static InputFile read(String file, InputStream standardInput, String ifMissing) {
        String name = file.equals(STANDARD_INPUT) ? "<stdin>" : file;
        try (InputStream in = file.equals(STANDARD_INPUT) ? standardInput : Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw fault(name, 0, "is over 64 MiB, far too large for a run.");
            }
            return new InputFile(name, bytes);
        } catch (NoSuchFileException | InvalidPathException e) {
            throw fault(name, 0, "no such file. " + ifMissing);
        } catch (AccessDeniedException e) {
            throw fault(name, 0, "cannot be read: permission denied.");
        } catch (IOException e) {
            throw fault(name, 0, "cannot be read: " + FailureHandler.messageOf(e) + ".");
        }
    }

    public String name() {
        return name;
    }

    /** As the server would read it. */
    public String text() {
        try {
            return SavedText.decode(bytes);
        } catch (UndecodableTextException e) {
            throw fault(name, e.line(), FailureHandler.messageOf(e));
        }
    }

    byte[] bytes() {
        return bytes;
    }

    /** The line is 0 for a fault of the whole file. */
    static CommandFailure fault(String name, int line, String message) {
        return new CommandFailure(CommandFailure.INVALID, name + (line > 0 ? ":" + line : "") + ": " + message);
    }
}
