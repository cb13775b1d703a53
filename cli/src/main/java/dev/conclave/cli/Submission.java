package dev.conclave.cli;

import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;

/** A run file on its way to the server, which knows how to point at its own faults. */
final class Submission {
    /** Far past any limit that a server would set, and still no threat to this process's memory. */
    private static final int MAX_BYTES = 64 << 20;

    private final byte[] content;
    private final String name;
    private final Function<ProblemException.Fault, String> describe;

    Submission(byte[] content, String name, Function<ProblemException.Fault, String> describe) {
        this.content = content;
        this.name = name;
        this.describe = describe;
    }

    /** The file, or standard input for {@code -}. Its bytes are left as they are: the server finds the encoding. */
    static Submission read(String file, InputStream standardInput) {
        String name = file.equals("-") ? "<stdin>" : file;
        try (InputStream in = file.equals("-") ? standardInput : Files.newInputStream(Path.of(file))) {
            byte[] content = in.readNBytes(MAX_BYTES + 1);
            if (content.length > MAX_BYTES) {
                throw invalid(name, "is over 64 MiB, far too large for a run file.");
            }
            return new Submission(
                    content,
                    name,
                    fault -> name + (fault.line() == null ? "" : ":" + fault.line()) + ": " + Failures.describe(fault));
        } catch (NoSuchFileException | InvalidPathException e) {
            throw invalid(name, "no such file. Name a run file, or give a task with --task.");
        } catch (AccessDeniedException e) {
            throw invalid(name, "cannot be read: permission denied.");
        } catch (IOException e) {
            throw invalid(name, "cannot be read: " + Failures.messageOf(e) + ".");
        }
    }

    Run send(Connection connection) {
        try {
            return connection.first(client -> client.submit(content));
        } catch (ProblemException e) {
            boolean aboutContent = Set.of(400, 403, 409, 413).contains(e.status());
            throw aboutContent && e.faults().isEmpty()
                    ? invalid(name, Failures.messageOf(e))
                    : Failures.of(e, describe);
        }
    }

    private static CommandFailure invalid(String name, String fault) {
        return new CommandFailure(CommandFailure.INVALID, name + ": " + fault);
    }
}
