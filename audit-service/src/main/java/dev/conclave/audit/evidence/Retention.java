package dev.conclave.audit.evidence;

import dev.conclave.audit.proof.RunMark;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Gatherers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Removes what is older than a given time, and leaves a signed record of how far each run had come. */
public final class Retention {
    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    private static final int RUNS_AT_ONCE = 100;

    /**
     * A run goes whole, once it has ended and its last row is old. The rows of no run never end, and go from the front.
     * Only what a checkpoint covers goes, so that no position is used twice.
     */
    private static final String EXPIRED = """
            select run_id, 'removed' as kind, seq, hash from events
            where position <= (select through from checkpoints order by number desc limit 1)
              and (run_id, seq) in (
                select run_id, coalesce(min(seq) filter (where time_ms >= :cutoff) - 1, max(seq)) from events
                group by run_id
                having run_id = '_system'
                    or max(time_ms) < :cutoff and (bool_or(type in ('run.finished', 'run.rejected')) or min(seq) > 1))
            """;

    /** Only the blobs of messages and model calls may go. run-api keeps runs for good, and with them all others. */
    private static final String REMOVE = """
            with gone as (delete from events where run_id = ? and seq <= ? returning type, blobs),
            noted as (
                insert into orphaned_blobs (sha256, keep)
                select sha256, bool_or(type not in ('message', 'model.requested', 'model.completed'))
                from gone, unnest(blobs) as sha256 group by sha256
                on conflict (sha256) do update set keep = orphaned_blobs.keep or excluded.keep)
            select count(*) > 0 from gone
            """;

    private static final String UNUSED_BLOBS = """
            select sha256 from orphaned_blobs
            where not keep and sha256 ~ '^[0-9a-f]{64}$'
              and not exists (select from events where blobs is not null and blobs @> array[sha256 collate "default"])
            """;

    private final Database database;
    private final JdbcClient jdbc;
    private final TrailVerifier verifier;
    private final CheckpointSigner checkpoints;
    private final BlobStore blobs;

    public Retention(Database database, TrailVerifier verifier, CheckpointSigner checkpoints, BlobStore blobs) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.verifier = verifier;
        this.checkpoints = checkpoints;
        this.blobs = blobs;
    }

    public void removeBefore(Instant cutoff) {
        List<RunMark> expired =
                verifier.inSnapshot(ofCheckpoints -> holds(ofCheckpoints) ? expired(cutoff) : List.of());
        expired.stream()
                .gather(Gatherers.windowFixed(RUNS_AT_ONCE))
                .forEach(runs -> checkpoints.recordRemoval(
                        () -> runs.stream().filter(this::remove).toList()));
        if (!expired.isEmpty()) {
            LOG.atInfo()
                    .addKeyValue("runs", expired.size())
                    .addKeyValue("before", cutoff)
                    .log("Removed old events");
        }
        database.transactions().executeWithoutResult(_ -> deleteBlobs(cutoff));
    }

    /** A run that fails verification stays, or its removal would put a signature on the tampering. */
    private List<RunMark> expired(Instant cutoff) {
        return jdbc
                .sql(EXPIRED)
                .param("cutoff", cutoff.toEpochMilli())
                .query((row, _) -> CheckpointSigner.mark(row))
                .list()
                .stream()
                .filter(mark -> holds(verifier.checkRun(mark.runId(), false)))
                .toList();
    }

    /** False if another instance was quicker. */
    private boolean remove(RunMark mark) {
        return jdbc.sql(REMOVE)
                .params(mark.runId(), mark.link().seq())
                .query(Boolean.class)
                .single();
    }

    private void deleteBlobs(Instant cutoff) {
        if (!jdbc.sql("select pg_try_advisory_xact_lock(" + TrailVerifier.BLOB_LOCK + ")")
                .query(Boolean.class)
                .single()) {
            return;
        }
        for (String sha256 :
                jdbc.sql(UNUSED_BLOBS).query((row, _) -> row.getString(1)).list()) {
            if (deleteIfOld(sha256, cutoff)) {
                jdbc.sql("delete from orphaned_blobs where sha256 = ? and not keep")
                        .param(sha256)
                        .update();
            }
        }
    }

    /** A file that was stored again since may belong to something whose row has not arrived yet. */
    private boolean deleteIfOld(String sha256, Instant cutoff) {
        try {
            return blobs.deleteIfStoredBefore(sha256, cutoff);
        } catch (UncheckedIOException e) {
            LOG.atWarn()
                    .addKeyValue("sha256", sha256)
                    .addKeyValue("cause", String.valueOf(e.getCause()))
                    .log("Could not delete a blob");
            return false;
        }
    }

    private static boolean holds(VerificationResult verdict) {
        verdict.problems()
                .forEach(problem -> LOG.warn("Retention keeps what fails verification: {}", problem.message()));
        return verdict.ok();
    }
}
