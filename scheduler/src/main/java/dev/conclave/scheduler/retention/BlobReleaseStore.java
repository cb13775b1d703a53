package dev.conclave.scheduler.retention;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The releases that are still to be carried out, and what the runs' tables know of the uses of a blob. */
public final class BlobReleaseStore {
    private final Database database;
    private final JdbcClient jdbc;
    private final Outbox outbox;
    private final EventFactory events;

    public BlobReleaseStore(Database database, Outbox outbox, EventFactory events) {
        this.database = database;
        this.jdbc = database.jdbc();
        this.outbox = outbox;
        this.events = events;
        outbox.onBlobs(this::noteSent);
    }

    /** The next ones in the order of their ids. */
    public List<BlobRelease> after(String id, int limit) {
        return jdbc.sql("select * from blob_releases where id > ? order by id limit ?")
                .params(id, limit)
                .query((row, _) -> releaseIn(row))
                .list();
    }

    /** Those of the blobs that no run uses and nobody holds as an upload. */
    public List<String> unusedAmong(List<String> blobs) {
        return jdbc.sql("""
                        select blob from unnest(:blobs::text[]) as blob
                        where not exists (select from runs_using(blob))
                          and not exists (select from blob_owners where sha256 = blob and run_id is null)""")
                .param("blobs", blobs.toArray(String[]::new))
                .query((row, _) -> row.getString(1))
                .list();
    }

    /** Whether some run has given the blob up by age. */
    public boolean hasExpired(String sha256) {
        return jdbc.sql("select exists (select from expired_blobs where sha256 = ?)")
                .param(sha256)
                .query(Boolean.class)
                .single();
    }

    public void remove(BlobRelease release) {
        jdbc.sql("delete from blob_releases where id = ?").param(release.id()).update();
    }

    /** Sends its event, if it has one. The trail drops a second copy. */
    public void announce(BlobRelease release) {
        String runId = release.runId();
        String type = release.eventType();
        if (runId == null || type == null) {
            return;
        }
        Event event = events.ofRun(runId, type, "");
        event.setTime(release.releasedAt());
        Control.Builder control = Control.newBuilder().setActor(release.actor()).setAction("delete");
        if (type.equals(EventTypes.WORKSPACE_EXPIRED)) {
            control.setAction("expire")
                    .setChanges(Json.MAPPER.writeValueAsString(
                            Map.of("blobs", new TreeMap<>(Map.of("from", release.blobs(), "to", List.of())))));
        }
        event.setControl(control.build());
        database.transactions().executeWithoutResult(_ -> outbox.add(event));
    }

    /** Joins the caller's transaction. */
    void add(BlobRelease release) {
        jdbc.sql("insert into blob_releases values (?, ?, ?, ?, ?, ?, ?)")
                .param(release.id())
                .param(release.runId())
                .param(release.eventType())
                .param(release.actor())
                .param(release.blobs().toArray(String[]::new))
                .param(release.lastUse().atOffset(ZoneOffset.UTC))
                .param(release.releasedAt().atOffset(ZoneOffset.UTC))
                .update();
        announce(release);
    }

    /** The key of a run's record is its id, or begins with that and a slash. */
    private void noteSent(String key, Set<String> blobs) {
        jdbc.sql("""
                        insert into sent_blobs (run_id, sha256)
                        select id, unnest(:blobs::text[]) from runs where id = split_part(:key, '/', 1)
                        on conflict do nothing""")
                .param("blobs", blobs.toArray(String[]::new))
                .param("key", key)
                .update();
    }

    private static BlobRelease releaseIn(ResultSet row) throws SQLException {
        return new BlobRelease(
                row.getString("id"),
                row.getString("run_id"),
                row.getString("event_type"),
                row.getString("actor"),
                List.of((String[]) row.getArray("blobs").getArray()),
                row.getObject("last_use", OffsetDateTime.class).toInstant(),
                row.getObject("released_at", OffsetDateTime.class).toInstant());
    }
}
