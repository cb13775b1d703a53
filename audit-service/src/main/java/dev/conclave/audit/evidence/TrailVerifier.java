package dev.conclave.audit.evidence;

import static java.util.Objects.requireNonNull;

import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.RunCheck;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.rows.Column;
import dev.conclave.audit.rows.Row;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Verifies what the database and the blob store hold, in one snapshot and in flat memory. */
public final class TrailVerifier {
    /** Held shared by a verification, whose snapshot may still refer to blobs that retention has since released. */
    static final String BLOB_LOCK = "'orphaned_blobs'::regclass::oid::bigint";

    /** Each holds a connection for long, and the writer needs one too. */
    private static final int AT_ONCE = 2;

    private static final int FETCH_ROWS = 100;

    /** The order names the table, since the list has a column of the same name that is text. */
    private static final String ROWS = "select %s, seal, json from events where run_id = ? order by events.seq"
            .formatted(Column.each(column -> column.sqlName() + "::text"));

    private final Database database;
    private final JdbcClient jdbc;
    private final Keyring keys;
    private final CheckpointSigner checkpoints;
    private final CheckpointAnchor anchor;
    private final BlobStore blobs;
    private final Semaphore turns = new Semaphore(AT_ONCE, true);

    public TrailVerifier(
            Database database, Keyring keys, CheckpointSigner checkpoints, CheckpointAnchor anchor, BlobStore blobs) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.keys = keys;
        this.checkpoints = checkpoints;
        this.anchor = anchor;
        this.blobs = blobs;
    }

    public VerificationResult verifyAll() {
        return inSnapshot(ofCheckpoints -> jdbc.sql(
                        "select run_id from events union select run_id from marks order by 1")
                .withFetchSize(FETCH_ROWS)
                .query(runs -> {
                    VerificationResult verdict = ofCheckpoints;
                    while (runs.next()) {
                        String runId = runs.getString(1);
                        verdict = verdict.plus(
                                runId == null
                                        ? VerificationResult.of(
                                                0, List.of(EvidenceFault.of("extra_row", "A row belongs to no run.")))
                                        : checkRun(runId, true));
                    }
                    return verdict;
                }));
    }

    /**
     * Checks all checkpoints too, since any of them may have listed the run. Empty if they hold and there is no trace of
     * it.
     */
    public Optional<VerificationResult> verifyRun(String runId) {
        return inSnapshot(ofCheckpoints -> withRun(ofCheckpoints, runId));
    }

    Optional<VerificationResult> withRun(VerificationResult ofCheckpoints, String runId) {
        VerificationResult verdict = ofCheckpoints.plus(checkRun(runId, true));
        return verdict.ok() && verdict.events() + verdict.removedEvents() == 0
                ? Optional.empty()
                : Optional.of(verdict);
    }

    /** Signs what is unsigned, takes a snapshot, and hands the work the verdict on the checkpoints in it. */
    <T> T inSnapshot(Function<VerificationResult, T> work) {
        turns.acquireUninterruptibly();
        try {
            checkpoints.catchUp();
            // Read first, or it could move on to a checkpoint that is younger than the snapshot.
            Optional<String> remembered = anchor.read();
            return requireNonNull(database.transactions().execute(_ -> {
                jdbc.sql("set transaction isolation level repeatable read, read only")
                        .update();
                jdbc.sql("select pg_advisory_xact_lock_shared(" + BLOB_LOCK + "), set_config('jit', 'off', true)")
                        .query()
                        .singleRow();
                List<EvidenceFault> rolledBack =
                        remembered.flatMap(anchor::check).stream().toList();
                return work.apply(
                        new CheckpointCheck(jdbc, keys.history()).run().plus(VerificationResult.of(0, rolledBack)));
            }));
        } finally {
            turns.release();
        }
    }

    /** Needs {@link #inSnapshot}, or the turns of both the writers and the signers. */
    VerificationResult checkRun(String runId, boolean withBlobs) {
        KeyHistory history = keys.history();
        var check = new RunCheck(
                runId,
                jdbc.sql("select run_id, kind, seq, hash from marks where run_id = ?")
                        .param(runId)
                        .query((row, _) -> CheckpointSigner.mark(row))
                        .list());
        return jdbc.sql(ROWS).withFetchSize(FETCH_ROWS).param(runId).query(rows -> {
            boolean holds = true;
            while (holds && rows.next()) {
                Row row = row(rows);
                holds = check.row(
                                row.link(),
                                row.json(),
                                history.atPosition(row.number(Column.POSITION))
                                        .seal(row.sealedText())
                                        .equals(rows.getString("seal")))
                        && (!withBlobs || checkBlobs(check, row));
            }
            return check.verdict();
        });
    }

    private boolean checkBlobs(RunCheck check, Row row) {
        try {
            for (String blob : Row.blobsIn(row.text(Column.BLOBS))) {
                if (!check.blob(blob, sha256 -> blobs.find(sha256).map(_ -> blobs.open(sha256)))) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read a blob of run " + row.text(Column.RUN_ID), e);
        }
    }

    static Row row(ResultSet result) throws SQLException {
        var columns = new EnumMap<Column, String>(Column.class);
        for (Column column : Column.values()) {
            String value = result.getString(column.sqlName());
            if (value != null) {
                columns.put(column, value);
            }
        }
        return new Row(columns, String.valueOf(result.getString("json")));
    }
}
