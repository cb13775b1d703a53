package dev.conclave.audit.evidence;

import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.Checkpoint;
import dev.conclave.audit.proof.RunMark;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.StatementJson;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.database.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Signs checkpoints. Instances take turns at it, but hold up no writer of events. */
public final class CheckpointSigner {
    /** Bounds the marks of one checkpoint, each of which every bundle of its runs carries. */
    private static final int MAX_ROWS = 5000;

    private static final Duration POLL = Duration.ofMillis(10);

    private static final String TAKE_TURN = """
            select pg_advisory_xact_lock('checkpoints'::regclass::oid::bigint),
                   set_config('idle_in_transaction_session_timeout', '30s', true)
            """;

    private static final String NEW_HEADS = """
            select distinct on (run_id) run_id, 'head' as kind, seq, hash, position
            from (select run_id, seq, hash, position from events where position > ? and position <= ? order by position limit %d) as fresh
            order by run_id, position desc
            """.formatted(MAX_ROWS);

    private record Latest(long number, long through, SignedStatement signed) {}

    private record Head(RunMark mark, long position) {}

    private final Database database;
    private final JdbcClient jdbc;
    private final Keyring keys;
    private final CheckpointAnchor anchor;
    private final Clock clock;

    public CheckpointSigner(Database database, Keyring keys, CheckpointAnchor anchor, Clock clock) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.keys = keys;
        this.anchor = anchor;
        this.clock = clock;
    }

    /** Returns once every row that was stored before the call is covered. */
    public synchronized void catchUp() {
        long end = awaitSettled();
        Optional<Latest> latest = latest();
        while (through(latest) < end) {
            long before = through(latest);
            database.transactions().executeWithoutResult(_ -> signNewHeads(end));
            latest = latest();
            if (through(latest) == before) {
                // The rows are gone. Verification will say so.
                break;
            }
        }
        latest.ifPresent(checkpoint -> anchor.advanceTo(checkpoint.signed()));
    }

    /** Runs the removal and signs the marks that it gives, in one transaction. */
    synchronized void recordRemoval(Supplier<List<RunMark>> removal) {
        database.transactions().executeWithoutResult(_ -> {
            var _ = takeTurn();
            signRemoval(removal.get());
        });
        catchUp();
    }

    /** Keeps other signers out until the caller's transaction ends, and gives the number of the last checkpoint. */
    long takeTurn() {
        jdbc.sql(TAKE_TURN).query().singleRow();
        return latest().map(Latest::number).orElse(0L);
    }

    /** Needs {@link #takeTurn}. */
    void signRemoval(List<RunMark> marks) {
        Optional<Latest> latest = latest();
        sign(latest, through(latest), marks);
    }

    /** The mark in a result with the columns of the table {@code marks}. */
    static RunMark mark(ResultSet row) throws SQLException {
        return new RunMark(
                String.valueOf(row.getString("run_id")),
                String.valueOf(row.getString("kind")),
                new ChainLink(row.getLong("seq"), String.valueOf(row.getString("hash"))));
    }

    /** The statement in a result with the columns of the table {@code checkpoints}. */
    static SignedStatement signed(ResultSet row) throws SQLException {
        return new SignedStatement(String.valueOf(row.getString("text")), String.valueOf(row.getString("signature")));
    }

    /** The last stored position, once every writer of earlier ones has ended. */
    private long awaitSettled() {
        long end = jdbc.sql("select coalesce(max(position), 0) from events")
                .query(Long.class)
                .single();
        while (jdbc.sql("select settled_position() < least(?, (select coalesce(max(position), 0) from events))")
                .param(end)
                .query(Boolean.class)
                .single()) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        return end;
    }

    private void signNewHeads(long end) {
        jdbc.sql(TAKE_TURN).query().singleRow();
        Optional<Latest> latest = latest();
        List<Head> heads = jdbc.sql(NEW_HEADS)
                .params(through(latest), end)
                .query((row, _) -> new Head(mark(row), row.getLong("position")))
                .list();
        sign(
                latest,
                heads.stream().mapToLong(Head::position).max().orElse(0),
                heads.stream().map(Head::mark).toList());
    }

    private void sign(Optional<Latest> latest, long through, List<RunMark> marks) {
        if (marks.isEmpty()) {
            return;
        }
        long number = latest.map(Latest::number).orElse(0L) + 1;
        KeyHistory history = keys.history();
        // Never vouches for a forged one. So the last signature stands for all, and a forgery leaves a break for good.
        String previous = latest.map(Latest::signed)
                .filter(history.atCheckpoint(number - 1)::accepts)
                .map(SignedStatement::digest)
                .orElse(Checkpoint.NO_PREVIOUS);
        SignedStatement signed = history.current()
                .sign(StatementJson.write(new Checkpoint(
                        Checkpoint.FORMAT,
                        number,
                        previous,
                        PlainJson.time(clock.instant()),
                        through,
                        Checkpoint.digests(marks))));
        jdbc.sql("insert into checkpoints (number, through, text, signature) values (?, ?, ?, ?)")
                .params(number, through, signed.text(), signed.signature())
                .update();
        // Marks that are in the way belong to a checkpoint that was deleted. They stay, for verification to find.
        jdbc.sql("""
                        insert into marks (checkpoint, run_id, kind, seq, hash)
                        select ?, * from unnest(?::text[], ?::text[], ?::bigint[], ?::text[]) on conflict do nothing""")
                .params(
                        number,
                        marks.stream().map(RunMark::runId).toArray(String[]::new),
                        marks.stream().map(RunMark::kind).toArray(String[]::new),
                        marks.stream().mapToLong(mark -> mark.link().seq()).toArray(),
                        marks.stream().map(mark -> mark.link().hash()).toArray(String[]::new))
                .update();
    }

    private Optional<Latest> latest() {
        return jdbc.sql("select number, through, text, signature from checkpoints order by number desc limit 1")
                .query((row, _) -> new Latest(row.getLong("number"), row.getLong("through"), signed(row)))
                .optional();
    }

    private static long through(Optional<Latest> latest) {
        return latest.map(Latest::through).orElse(0L);
    }
}
