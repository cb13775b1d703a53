package dev.conclave.scheduler.setups;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.SnapshotNames;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.CachedSetup;
import dev.conclave.schemas.Changes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.JsonNode;

/**
 * The table {@code cached_setups}. A row belongs to the last run that made or reused its blobs, and goes with that run.
 * The worker decides whether one fits, since only it has the files and knows the image.
 */
public final class SetupCacheStore {
    /** Enough for the branches that someone works on in turns. */
    private static final int KEPT_FOR_A_RECIPE = 8;

    private final JdbcClient jdbc;
    private final BlobStore blobs;

    public SetupCacheStore(Database database, BlobStore blobs) {
        this.jdbc = database.jdbc();
        this.blobs = blobs;
    }

    /** What the run may reuse, newest first. One whose blobs have been pruned is left out. */
    public List<CachedSetup> offeredTo(String runId, RunPlan plan) {
        return SetupScope.of(plan).stream()
                .flatMap(scope ->
                        jdbc.sql("""
                                select * from cached_setups
                                where owner = (select owner from runs where id = ?) and recipe = ?
                                order by seq desc""").params(runId, scope.recipe()).query((row, _) -> read(row, scope)).list().stream())
                .filter(cached -> isStored(cached.getSnapshot()) && isStored(cached.getSetupLayer()))
                .toList();
    }

    /** Takes note of how a run's preparation ended, if that left something to reuse. */
    public void remember(String runId, RunPlan plan, AgentFinished preparation) {
        Optional<SetupScope> scope = SetupScope.of(plan);
        Optional<Artifact> snapshot = SnapshotArtifacts.named(SnapshotNames.SNAPSHOT, preparation);
        if (scope.isEmpty()
                || snapshot.isEmpty()
                || !preparation.getStatus().equals(Status.SUCCEEDED)
                || !(preparation.getOutput() instanceof String output)) {
            return;
        }
        JsonNode keys = Json.MAPPER.readTree(output);
        String workspaceKey = hashIn(keys, SnapshotNames.WORKSPACE_KEY);
        if (workspaceKey == null) {
            return;
        }
        Optional<Artifact> layer = SnapshotArtifacts.setupLayerOf(preparation);
        Changes changes = preparation.getChanges();
        jdbc.sql("""
                        insert into cached_setups (run_id, owner, recipe, source, image_id, workspace_key, setup_key,
                            base_commit, snapshot_sha256, snapshot_bytes, layer_sha256, layer_bytes)
                        select id, owner, :recipe, :source, coalesce(:image, ''), :workspace, :setup,
                            :base, :snapshot, :snapshot_bytes, :layer, :layer_bytes
                        from runs where id = :run
                        on conflict do nothing""")
                .param("run", runId)
                .param("recipe", scope.get().recipe())
                .param("source", scope.get().source())
                .param("image", hashIn(keys, SnapshotNames.IMAGE_ID))
                .param("workspace", workspaceKey)
                .param("setup", hashIn(keys, SnapshotNames.SETUP_KEY))
                .param("base", changes == null ? null : changes.getBaseCommit())
                .param("snapshot", snapshot.get().getSha256())
                .param("snapshot_bytes", snapshot.get().getBytes())
                .param("layer", layer.map(Artifact::getSha256).orElse(null))
                .param("layer_bytes", layer.map(Artifact::getBytes).orElse(0L))
                .update();
        forgetOlder(runId, scope.get());
    }

    /** Keeps the newest row of each of the last few workspaces. Rows that another run is removing are left to it. */
    private void forgetOlder(String runId, SetupScope scope) {
        jdbc.sql("""
                        with peers as (
                            select seq, workspace_key from cached_setups
                            where owner = (select owner from runs where id = ?) and recipe = ?),
                        kept as (select max(seq) as seq from peers group by workspace_key order by 1 desc limit ?)
                        delete from cached_setups where seq in (
                            select seq from cached_setups
                            where seq in (select seq from peers except select seq from kept)
                            for update skip locked)""").params(runId, scope.recipe(), KEPT_FOR_A_RECIPE).update();
    }

    private static CachedSetup read(ResultSet row, SetupScope scope) throws SQLException {
        String layer = row.getString("layer_sha256");
        return CachedSetup.newBuilder()
                .setImageId(row.getString("image_id"))
                .setWorkspaceKey(row.getString("workspace_key"))
                .setSetupKey(row.getString("setup_key"))
                .setSameSource(scope.source() != null && scope.source().equals(row.getString("source")))
                .setBaseCommit(row.getString("base_commit"))
                .setSnapshot(new Artifact(
                        SnapshotNames.SNAPSHOT, row.getString("snapshot_sha256"), row.getLong("snapshot_bytes")))
                .setSetupLayer(
                        layer == null
                                ? null
                                : new Artifact(SnapshotNames.SETUP_LAYER, layer, row.getLong("layer_bytes")))
                .build();
    }

    private boolean isStored(@Nullable Artifact artifact) {
        return artifact == null || blobs.find(artifact.getSha256()).isPresent();
    }

    /** The output comes from a sandbox, so anything but a hash reads as absent. */
    private static @Nullable String hashIn(JsonNode keys, String name) {
        JsonNode value = keys.path(name);
        return value.isString() && value.stringValue().matches("[0-9a-f]{64}") ? value.stringValue() : null;
    }
}
