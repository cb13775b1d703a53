package dev.conclave.audit.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.Checkpoint;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.PrivateFiles;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.StatementJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * The latest checkpoint, in a file outside the database. It shows when the database has been put back to an earlier
 * state, in which everything else would agree.
 */
public final class CheckpointAnchor {
    private final Path file;
    private final JdbcClient jdbc;
    private final Keyring keys;

    public CheckpointAnchor(Path file, JdbcClient jdbc, Keyring keys) {
        this.file = file;
        this.jdbc = jdbc;
        this.keys = keys;
    }

    /** Moves on to a later checkpoint, unless the file is evidence of a loss: that stays until a person removes it. */
    void advanceTo(SignedStatement latest) {
        Optional<String> remembered = read();
        String text = StatementJson.write(latest) + "\n";
        if (remembered.filter(text::equals).isEmpty()
                && remembered.flatMap(this::check).isEmpty()) {
            try {
                PrivateFiles.replace(file, text);
            } catch (IOException e) {
                throw new UncheckedIOException("Could not write " + file, e);
            }
        }
    }

    Optional<String> read() {
        try {
            return Optional.of(new String(Files.readAllBytes(file), UTF_8));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read " + file, e);
        }
    }

    /** Whether the database lacks the checkpoint that {@link #read} gave. */
    Optional<EvidenceFault> check(String remembered) {
        Optional<SignedStatement> signed = StatementJson.read(remembered, SignedStatement.class);
        Optional<Checkpoint> checkpoint = signed.flatMap(Checkpoint::in);
        if (checkpoint.isEmpty()) {
            return Optional.of(
                    EvidenceFault.of("rolled_back", file + " holds no checkpoint. Restore it, or move it aside."));
        }
        boolean held = jdbc.sql("select exists (select from checkpoints where number = ? and text = ?)")
                .params(checkpoint.get().number(), signed.orElseThrow().text())
                .query(Boolean.class)
                .single();
        // Whoever has a retired key could otherwise undo the rotation, and go on from here with that key.
        return held && keys.history().atCheckpoint(checkpoint.get().number()).accepts(signed.orElseThrow())
                ? Optional.empty()
                : Optional.of(EvidenceFault.atCheckpoint(
                        "rolled_back",
                        checkpoint.get().number(),
                        "of " + checkpoint.get().time() + " is not in the database, so rows may be gone with it."
                                + " If the database was rebuilt or restored on purpose, move " + file + " aside"));
    }
}
