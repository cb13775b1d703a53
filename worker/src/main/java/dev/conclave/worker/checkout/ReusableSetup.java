package dev.conclave.worker.checkout;

import dev.conclave.protocol.SnapshotNames;
import dev.conclave.worker.json.JsonFields;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an earlier run prepared, as {@code schemas/CachedSetup.avsc} describes it. */
record ReusableSetup(JsonFields fields) {
    String workspaceKey() {
        return fields.text(SnapshotNames.WORKSPACE_KEY, "");
    }

    @Nullable
    String setupKey() {
        return fields.text(SnapshotNames.SETUP_KEY);
    }

    @Nullable
    String baseCommit() {
        return fields.text("base_commit");
    }

    @Nullable
    String layer() {
        return fields.object("setup_layer").text("sha256");
    }

    /** In the order in which they are unpacked. */
    List<String> blobs() {
        return Stream.of(fields.object("snapshot").text("sha256"), layer())
                .filter(Objects::nonNull)
                .toList();
    }
}
