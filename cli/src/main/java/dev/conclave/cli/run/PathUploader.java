package dev.conclave.cli.run;

import dev.conclave.cli.checkout.FileSelection;
import dev.conclave.cli.checkout.LocalRepository;
import dev.conclave.cli.checkout.Scratch;
import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.runfile.RunFileDraft;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ProblemException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The server reads no path. This uploads what a run file's paths name, and puts the uploads in their place. */
final class PathUploader {
    private static final String PATH = "repository.path";
    private static final String DIRECTORY = "repository.directory";
    private static final String IGNORE = "repository.ignore";
    private static final long MAX_ATTACHMENT_BYTES = 64L << 20;

    private interface Upload {
        String sendWith(ConclaveClient client) throws IOException;
    }

    private final RunFileDraft draft;
    private final Locations locations;
    private final ProcessEnvironment process;
    private final ServerConnection connection;

    PathUploader(RunFileDraft draft, Locations locations, ServerConnection connection) {
        this.draft = draft;
        this.locations = locations;
        this.connection = connection;
        process = locations.process();
    }

    void upload() throws IOException {
        // A mistyped attachment is found before a large repository is sent.
        Map<String, Path> attachments = attachments();
        Optional<Path> folder = pathAt(PATH);
        if (folder.isPresent()) {
            uploadRepository(locations.repositoryAround(folder.get()));
        }
        attachments.forEach((item, file) -> {
            draft.remove(item + ".path");
            draft.set(item + ".sha256", send(client -> client.uploadAttachment(file)));
            if (!draft.has(item + ".name")) {
                draft.set(item + ".name", file.getFileName().toString());
            }
        });
    }

    private Map<String, Path> attachments() throws IOException {
        var files = new LinkedHashMap<String, Path>();
        for (String item : draft.items("attachments")) {
            Path file = pathAt(item + ".path").orElse(null);
            if (file == null) {
                continue;
            }
            if (draft.has(item + ".sha256")) {
                throw draft.fault(item, "has both path and sha256; remove one");
            }
            if (!Files.isRegularFile(file)) {
                throw draft.fault(item + ".path", file + (Files.exists(file) ? " is not a file." : ": no such file."));
            }
            if (!Files.isReadable(file)) {
                throw draft.fault(item + ".path", file + " cannot be read: permission denied.");
            }
            if (Files.size(file) > MAX_ATTACHMENT_BYTES) {
                throw draft.fault(item + ".path", file + " is larger than 64 MiB, the limit of an attachment.");
            }
            files.put(item, file);
        }
        return files;
    }

    private void uploadRepository(LocalRepository repository) throws IOException {
        if (draft.has("repository.bundle") || draft.has("repository.name")) {
            throw draft.fault("repository", "needs exactly one of name, path and bundle");
        }
        settleDirectory(repository);
        var selection = new FileSelection(
                patterns("repository.include", repository), patterns("repository.exclude", repository));
        List<String> ignored = Stream.concat(repository.ownIgnoreRules().stream(), draft.texts(IGNORE).stream())
                .toList();
        try (var scratch = Scratch.create()) {
            Path bundle = repository.bundle(scratch, selection, process::warn);
            process.note("Sending " + repository.top() + " (" + Math.ceilDiv(Files.size(bundle), 1024) + " KiB)");
            draft.set("repository.bundle", send(client -> client.upload(bundle)));
        }
        List.of(PATH, "repository.include", "repository.exclude").forEach(draft::remove);
        if (!ignored.isEmpty()) {
            draft.set(IGNORE, ignored);
        }
    }

    /** The key is relative to the root. The option may also be relative to where the user stands, as a shell completes it. */
    private void settleDirectory(LocalRepository repository) throws IOException {
        Optional<Path> given = pathAt(DIRECTORY);
        if (given.isEmpty()) {
            boolean runsCommands =
                    Stream.of("setup", "start", "synthesis.check").anyMatch(draft::has);
            repository
                    .folderWithin(Path.of("."))
                    .filter(here -> runsCommands && !here.isEmpty())
                    .ifPresent(here -> process.note("Commands run at the root of the repository. To run them in " + here
                            + ", add --dir " + here));
            return;
        }
        Optional<String> nearby =
                draft.optionBehind(DIRECTORY).isPresent() ? repository.folderWithin(given.get()) : Optional.empty();
        if (nearby.isPresent()) {
            draft.set(DIRECTORY, nearby.get());
        } else if (!Files.isDirectory(repository.top().resolve(given.get())) && !draft.has("files")) {
            throw draft.fault(DIRECTORY, repository.top() + " has no folder " + given.get() + ".");
        }
    }

    /** A pattern that starts with {@code ./} is one that a shell has completed, from where the user stands. */
    private List<String> patterns(String field, LocalRepository repository) throws IOException {
        List<String> patterns = draft.texts(field);
        if (patterns.stream()
                .anyMatch(one -> one.isBlank() || one.startsWith("!") || one.contains("\n") || one.contains("\0"))) {
            throw draft.fault(field, "must be paths in the repository, or patterns as in a .gitignore with no '!'");
        }
        String here = repository
                .folderWithin(Path.of("."))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> "/" + folder)
                .orElse("");
        return patterns.stream()
                .map(pattern -> pattern.startsWith("./") ? here + pattern.substring(1) : pattern)
                .toList();
    }

    private Optional<Path> pathAt(String field) {
        try {
            return draft.text(field).filter(path -> !path.isEmpty()).map(Path::of);
        } catch (InvalidPathException e) {
            throw draft.fault(field, "is not a path: " + e.getReason());
        }
    }

    private String send(Upload upload) {
        return connection.first(client -> {
            try {
                return upload.sendWith(client);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } catch (ProblemException e) {
                if (e.status() != 413) {
                    throw e;
                }
                throw new CommandFailure(
                        CommandFailure.INVALID,
                        FailureHandler.messageOf(e)
                                + "\nLeave large files out with --exclude. A shallow clone is sent without its history.");
            }
        });
    }
}
