package dev.conclave.scheduler.store;

import dev.conclave.kit.database.Database;
import java.util.Collection;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Whose a run or a blob is. A blob is named by its content, so it may have several owners. */
public final class OwnerStore {
    private final JdbcClient jdbc;

    public OwnerStore(Database database) {
        jdbc = database.jdbc();
    }

    public boolean ownsRun(String owner, String runId) {
        return !runsAmong(owner, Set.of(runId)).isEmpty();
    }

    public Set<String> runsAmong(String owner, Collection<String> runIds) {
        return jdbc.sql("select id from runs where owner = :owner and id = any (:ids)")
                .param("owner", owner)
                .param("ids", runIds.toArray(String[]::new))
                .query((row, _) -> row.getString(1))
                .set();
    }

    /** Whether they uploaded it, or an outcome of a run of theirs refers to it. */
    public boolean ownsBlob(String owner, String sha256) {
        return jdbc.sql("select exists (select from blob_owners where owner = ? and sha256 = ?)")
                .params(owner, sha256)
                .query((row, _) -> row.getBoolean(1))
                .single();
    }

    /** One that is sent again is young again, for retention. */
    public void addUpload(String owner, String sha256) {
        jdbc.sql("""
                insert into blob_owners (owner, sha256) values (?, ?)
                on conflict (owner, sha256, coalesce(run_id, '')) do update set stored_at = now()""").params(owner, sha256).update();
    }

    /** Each run has rows of its own, so that the transactions of two runs never wait for each other. */
    void addBlobsOfRun(String runId, Collection<String> blobs) {
        if (!blobs.isEmpty()) {
            jdbc.sql("""
                    insert into blob_owners (owner, sha256, run_id)
                    select owner, unnest(:blobs::text[]), id from runs where id = :run
                    on conflict do nothing""")
                    .param("blobs", blobs.toArray(String[]::new))
                    .param("run", runId)
                    .update();
        }
    }
}
