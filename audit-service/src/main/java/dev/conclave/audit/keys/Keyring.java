package dev.conclave.audit.keys;

import dev.conclave.audit.proof.KeyRotation;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.proof.StatementJson;
import dev.conclave.kit.blobs.PlainJson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The private keys in the key file, newest first. The database says which of them the trail uses. */
public final class Keyring {
    private record Known(String current, List<SignedStatement> rotations, KeyHistory history) {}

    private final Path file;
    private final JdbcClient jdbc;
    private volatile List<SigningKey> keys;
    private volatile @Nullable Known known;

    public Keyring(Path file, JdbcClient jdbc) throws IOException {
        this.file = file;
        this.jdbc = jdbc;
        keys = SigningKey.readAll(file);
    }

    /**
     * The id of the trail in the database, which is begun if there is none.
     *
     * @throws IllegalStateException if the file lacks one of its keys
     */
    public String openTrail() {
        jdbc.sql("insert into trail (public_key) values (?) on conflict do nothing")
                .param(newest())
                .update();
        var _ = history();
        return jdbc.sql("select id::text from trail").query(String.class).single();
    }

    /** As the caller's transaction sees it. A rotation that its successor did not sign ends the history. */
    public KeyHistory history() {
        return jdbc.sql("""
                        select (select public_key from trail),
                               array(select text from key_rotations order by number desc),
                               array(select signature from key_rotations order by number desc)""")
                .query((row, _) -> {
                    var texts = (String[]) row.getArray(2).getArray();
                    var signatures = (String[]) row.getArray(3).getArray();
                    return historyOf(
                            Objects.requireNonNullElseGet(row.getString(1), this::newest),
                            IntStream.range(0, texts.length)
                                    .mapToObj(i -> new SignedStatement(texts[i], signatures[i]))
                                    .toList());
                })
                .single();
    }

    /**
     * The key with that public half. The file is read again for one that another instance has put to use.
     *
     * @param publicKey null, where the database has no trail, for the newest
     */
    public SigningKey keyOf(@Nullable String publicKey) {
        String wanted = publicKey == null ? newest() : publicKey;
        return among(keys, wanted)
                .or(() -> among(reread(), wanted))
                .orElseThrow(() -> new IllegalStateException("The audit trail in this database was begun with another"
                        + " signing key, or rotated to one, that " + file + " lacks. Copy the key file (audit.key in"
                        + " the home that began or rotated it), or set audit.key_file to it. If it is lost, set the"
                        + " trail aside with 'alter schema audit rename to audit_old' to begin a new one."));
    }

    /**
     * Hands the trail to the file's first key, after writing a new one there if the trail has used that already. The
     * caller's transaction must keep every writer and signer out.
     */
    public void rotate(long through, long checkpoint, Instant now) throws IOException {
        KeyHistory before = history();
        String first = reread().getFirst().verifyingKey().pem();
        if (Stream.concat(Stream.of(before.current()), before.retired().stream().map(KeyHistory.Retired::key))
                .anyMatch(used -> used.verifyingKey().pem().equals(first))) {
            SigningKey.prependNew(file);
        }
        SigningKey next = reread().getFirst();
        SignedStatement signed = next.sign(StatementJson.write(new KeyRotation(
                KeyRotation.FORMAT, before.current().verifyingKey().pem(), through, checkpoint, PlainJson.time(now))));
        jdbc.sql("insert into key_rotations (text, signature) values (?, ?)")
                .params(signed.text(), signed.signature())
                .update();
        jdbc.sql("update trail set public_key = ?")
                .param(next.verifyingKey().pem())
                .update();
    }

    /** Checking signatures is slow, and rotations are rare. */
    private KeyHistory historyOf(String current, List<SignedStatement> newestFirst) {
        Known last = known;
        if (last != null && last.current().equals(current) && last.rotations().equals(newestFirst)) {
            return last.history();
        }
        var retired = new ArrayList<KeyHistory.Retired>();
        SigningKey successor = keyOf(current);
        for (SignedStatement signed : newestFirst) {
            Optional<KeyRotation> rotation = StatementJson.read(signed.text(), KeyRotation.class)
                    .filter(read -> read.format().equals(KeyRotation.FORMAT));
            if (rotation.isEmpty() || !successor.verifyingKey().accepts(signed)) {
                break;
            }
            successor = keyOf(rotation.get().retiredKey());
            retired.addFirst(new KeyHistory.Retired(successor, rotation.get()));
        }
        var history = new KeyHistory(keyOf(current), List.copyOf(retired));
        known = new Known(current, newestFirst, history);
        return history;
    }

    private String newest() {
        return keys.getFirst().verifyingKey().pem();
    }

    private List<SigningKey> reread() {
        try {
            List<SigningKey> read = SigningKey.readAll(file);
            keys = read;
            return read;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Optional<SigningKey> among(List<SigningKey> keys, String publicKey) {
        return keys.stream()
                .filter(key -> key.verifyingKey().pem().equals(publicKey))
                .findFirst();
    }
}
