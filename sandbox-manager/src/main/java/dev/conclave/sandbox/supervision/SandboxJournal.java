package dev.conclave.sandbox.supervision;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.NoteKeeper;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/**
 * What a restarted manager must know of each sandbox and cannot ask the backend: one small file for each attempt, or a note
 * where the backend keeps those. It is written before {@code agent.started}, so an attempt with no entry has never been announced and may start anew.
 */
record SandboxJournal(Path folder, List<NoteKeeper> keepers) {
    private static final Logger LOG = LoggerFactory.getLogger(SandboxJournal.class);

    /** The sandbox of one attempt. */
    record Entry(
            String backend,
            String sandboxId,
            String tokenSha256,
            Sandbox.@Nullable Image image,
            List<String> unenforced,
            Stopwatch stopwatch) {
        Entry with(Stopwatch changed) {
            return new Entry(backend, sandboxId, tokenSha256, image, unenforced, changed);
        }
    }

    Optional<Entry> read(Attempt attempt) {
        try {
            Optional<String> text = Files.exists(file(attempt))
                    ? Optional.of(Files.readString(file(attempt)))
                    : keepers.stream()
                            .flatMap(keeper -> keeper.noteOf(attempt.key()).stream())
                            .findFirst();
            return text.map(json -> Json.MAPPER.readValue(json, Entry.class));
        } catch (IOException | JacksonException | SandboxException e) {
            LOG.atWarn()
                    .addKeyValue("attempt", attempt.key())
                    .addKeyValue("cause", e.toString())
                    .log("Could not read the entry of a sandbox");
            return Optional.empty();
        }
    }

    void write(Attempt attempt, Entry entry) {
        for (NoteKeeper keeper : keepers) {
            if (keeper.alias().equals(entry.backend())) {
                keeper.note(entry.sandboxId(), attempt.key(), Json.MAPPER.writeValueAsString(entry));
                return;
            }
        }
        Path partial = folder.resolve(file(attempt).getFileName() + ".partial");
        try {
            Files.write(partial, Json.MAPPER.writeValueAsBytes(entry));
            Files.move(partial, file(attempt), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new SandboxException("Could not write to " + folder + " (" + e + "). Is the disk full?", e);
        }
    }

    void remove(Attempt attempt) {
        delete(file(attempt));
    }

    void retain(Collection<Attempt> attempts) {
        Set<Path> kept = attempts.stream().map(this::file).collect(Collectors.toSet());
        try (Stream<Path> files = Files.list(folder)) {
            files.filter(file -> !kept.contains(file)).forEach(SandboxJournal::delete);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not list " + folder, e);
        }
    }

    private Path file(Attempt attempt) {
        return folder.resolve(Tokens.sha256(attempt.key()) + ".json");
    }

    private static void delete(Path file) {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.atWarn()
                    .addKeyValue("file", file)
                    .addKeyValue("cause", e.toString())
                    .log("Could not remove the entry of a sandbox");
        }
    }
}
