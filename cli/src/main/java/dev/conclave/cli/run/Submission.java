package dev.conclave.cli.run;

import dev.conclave.cli.checkout.LocalRepository;
import dev.conclave.cli.checkout.Scratch;
import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** A run file on its way to the server, which knows how to point at its own faults. */
public final class Submission {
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
                    fault -> name + (fault.line() == null ? "" : ":" + fault.line()) + ": "
                            + FailureHandler.describe(fault));
        } catch (NoSuchFileException | InvalidPathException e) {
            throw invalid(name, "no such file. Name a run file, or give a task with --task.");
        } catch (AccessDeniedException e) {
            throw invalid(name, "cannot be read: permission denied.");
        } catch (IOException e) {
            throw invalid(name, "cannot be read: " + FailureHandler.messageOf(e) + ".");
        }
    }

    /** Uploads the local repository that the file names, if any, and names that upload in its place. */
    public Submission withRepository(Locations locations, ServerConnection connection) throws IOException {
        Optional<RepositoryPath> named = RepositoryPath.in(content);
        if (named.isEmpty()) {
            return this;
        }
        ProcessEnvironment process = locations.process();
        LocalRepository repository =
                locations.repositoryAround(Path.of(named.get().path()));
        try (var scratch = Scratch.create()) {
            Path bundle = repository.bundle(scratch, process::warn);
            process.note("Sending " + repository.top() + " (" + Math.ceilDiv(Files.size(bundle), 1024) + " KiB)");
            return new Submission(
                    named.get().replacedBy(connection.first(client -> upload(client, bundle))), name, describe);
        }
    }

    public Run send(ServerConnection connection) {
        try {
            return connection.first(client -> client.submit(content));
        } catch (ProblemException e) {
            boolean aboutContent = Set.of(400, 403, 409, 413).contains(e.status());
            throw aboutContent && e.faults().isEmpty()
                    ? invalid(name, FailureHandler.messageOf(e))
                    : FailureHandler.of(e, describe);
        }
    }

    private static String upload(ConclaveClient client, Path bundle) {
        try {
            return client.upload(bundle);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ProblemException e) {
            if (e.status() != 413) {
                throw e;
            }
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    FailureHandler.messageOf(e)
                            + "\nThe server takes a repository of up to limits.repository_bytes. A shallow clone is sent without its history.");
        }
    }

    private static CommandFailure invalid(String name, String fault) {
        return new CommandFailure(CommandFailure.INVALID, name + ": " + fault);
    }
}
