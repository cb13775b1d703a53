package dev.conclave.scheduler.retention;

import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.protocol.SnapshotNames;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import dev.conclave.schemas.UnreadableRecordException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Removes an ended run, or its workspace, in one transaction with the event that says so. It deletes no blob itself. */
public final class RunEraser {
    /** All that stays of a run here. */
    public record Erasure(String runId, String owner, String erasedBy, Instant erasedAt) {}

    private record Ended(String owner, Instant at) {}

    private static final Set<String> SNAPSHOTS = Set.of(SnapshotNames.SNAPSHOT, SnapshotNames.SETUP_LAYER);

    /** The large texts of a run's result are stored just after its end. */
    private static final Duration PUBLISHING = Duration.ofSeconds(10);

    private final Database database;
    private final JdbcClient jdbc;
    private final BlobReleaseStore releases;
    private final OutcomeStore outcomes;
    private final Outbox outbox;
    private final EventFactory events;
    private final Clock clock;

    public RunEraser(
            Database database,
            BlobReleaseStore releases,
            OutcomeStore outcomes,
            Outbox outbox,
            EventFactory events,
            Clock clock) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.releases = releases;
        this.outcomes = outcomes;
        this.outbox = outbox;
        this.events = events;
        this.clock = clock;
    }

    public Optional<Erasure> erasureOf(String runId) {
        return jdbc.sql("select owner, erased_by, erased_at from erased_runs where id = ?")
                .param(runId)
                .query((row, _) -> new Erasure(
                        runId,
                        row.getString(1),
                        row.getString(2),
                        row.getObject(3, OffsetDateTime.class).toInstant()))
                .optional();
    }

    /** Empty, with nothing changed, unless the run is there and has ended. */
    public Optional<BlobRelease> erase(String runId, String actor) {
        return database.transactions().execute(_ -> {
            jdbc.sql("select pg_advisory_xact_lock(hashtext('conclave.runs.erasure'), hashtext(?))")
                    .param(runId)
                    .query()
                    .singleRow();
            return lockEnded(runId, "true").map(run -> {
                List<String> blobs = names("""
                        select unnest(blob_names(plan)) from plans where run_id = :run
                        union select sha256 from blob_owners where run_id = :run
                        union select sha256 from sent_blobs where run_id = :run""", runId);
                jdbc.sql("delete from runs where id = ?").param(runId).update();
                BlobRelease release = release(runId, run, EventTypes.RUN_DELETED, actor, blobs);
                jdbc.sql("insert into erased_runs values (?, ?, ?, ?)")
                        .params(runId, run.owner(), actor, release.releasedAt().atOffset(ZoneOffset.UTC))
                        .update();
                outbox.add(Topics.CONTROL, RetentionSettings.ERASED_KEY + runId, null);
                return release;
            });
        });
    }

    /** Has an ended run give up its snapshots and the uploads that it was given. False if it has done so before. */
    public boolean expireWorkspace(String runId, String actor) {
        return database.transactions().execute(_ -> {
            Optional<Ended> run = lockEnded(runId, "not workspace_expired");
            if (run.isEmpty()) {
                return false;
            }
            jdbc.sql("update runs set workspace_expired = true where id = ?")
                    .param(runId)
                    .update();
            var blobs = new TreeSet<>(names("""
                    select sha256 from plans, blob_owners
                    where plans.run_id = :run and blob_owners.run_id is null and sha256 = any (blob_names(plan))""", runId));
            snapshotsOf(runId).forEach(blobs::add);
            if (blobs.isEmpty()) {
                return true;
            }
            jdbc.sql("insert into expired_blobs (run_id, sha256) select ?, unnest(?::text[])")
                    .params(runId, blobs.toArray(String[]::new))
                    .update();
            var _ = release(runId, run.get(), EventTypes.WORKSPACE_EXPIRED, actor, List.copyOf(blobs));
            return true;
        });
    }

    /** Gives up the uploads that were made before the cutoff and that no run uses, and says how many. */
    public int expireUploads(Instant cutoff, String actor) {
        return database.transactions().execute(_ -> {
            List<String> blobs = jdbc.sql("delete from " + RetentionQueries.UNUSED_UPLOADS + " returning sha256")
                    .param(cutoff.atOffset(ZoneOffset.UTC))
                    .query((row, _) -> row.getString(1))
                    .list();
            if (!blobs.isEmpty()) {
                releases.add(new BlobRelease(
                        UUID.randomUUID().toString(), null, null, actor, blobs, cutoff, clock.instant()));
            }
            return blobs.size();
        });
    }

    /** A run that cannot be read must not hold up the others. Its snapshots go when it is erased. */
    private List<String> snapshotsOf(String runId) {
        try {
            return outcomes.agents(runId).values().stream()
                    .flatMap(outcome -> outcome.getArtifacts().stream())
                    .filter(artifact -> SNAPSHOTS.contains(artifact.getName()))
                    .map(Artifact::getSha256)
                    .toList();
        } catch (UnreadableRecordException damaged) {
            return List.of();
        }
    }

    private BlobRelease release(String runId, Ended run, String type, String actor, List<String> blobs) {
        jdbc.sql("""
                        delete from blob_owners
                        where run_id is null and owner = :owner and sha256 = any (:blobs)
                          and not exists (select from runs_using(sha256) as used (run), runs
                                          where runs.id = used.run and runs.owner = :owner)""")
                .param("owner", run.owner())
                .param("blobs", blobs.toArray(String[]::new))
                .update();
        Instant now = clock.instant();
        Instant lastUse = Collections.min(List.of(run.at().plus(PUBLISHING), now));
        var release = new BlobRelease(events.ofRun(runId, type, "").getId(), runId, type, actor, blobs, lastUse, now);
        releases.add(release);
        return release;
    }

    private Optional<Ended> lockEnded(String runId, String condition) {
        return jdbc.sql("select owner, finished_at from runs where id = ? and finished_at is not null and " + condition
                        + " for update")
                .param(runId)
                .query((row, _) -> new Ended(
                        row.getString(1), row.getObject(2, OffsetDateTime.class).toInstant()))
                .optional();
    }

    private List<String> names(String sql, String runId) {
        return jdbc.sql(sql)
                .param("run", runId)
                .query((row, _) -> row.getString(1))
                .list();
    }
}
