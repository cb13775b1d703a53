package dev.conclave.worker.checkout;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of an assignment that {@code schemas/Checkout.avsc} describes. */
record CheckoutSpec(JsonFields fields) {
    String job() {
        return fields.text("job", "");
    }

    /** False for a run that has only a setup, and so needs no git. */
    boolean hasRepository() {
        return fields.get("repository") != null;
    }

    /** {@code OWNER/NAME}, where the repository is hosted. */
    @Nullable
    String name() {
        return fields.object("repository").text("name");
    }

    @Nullable
    String ref() {
        return fields.object("repository").text("ref");
    }

    @Nullable
    String bundle() {
        return fields.object("repository").text("bundle");
    }

    String baseCommit() {
        return fields.object("repository").text("base_commit", "");
    }

    @Nullable
    String branch() {
        return fields.text("branch");
    }

    /** The blobs of the prepared workspace, in the order in which they are unpacked. */
    List<String> snapshotBlobs() {
        String snapshot = fields.text("snapshot", "");
        String layer = fields.text("setup_layer");
        return layer == null ? List.of(snapshot) : List.of(snapshot, layer);
    }

    List<ReusableSetup> cachedSetups() {
        return fields.list("cached_setups").stream()
                .map(cached -> new ReusableSetup(JsonFields.of(cached)))
                .toList();
    }

    String directory() {
        return fields.text("directory", ".");
    }

    /** Lines as in a {@code .gitignore}. */
    List<String> ignore() {
        return texts("ignore");
    }

    @Nullable
    String patch() {
        return fields.text("patch");
    }

    List<String> setup() {
        return texts("setup");
    }

    PathPatterns setupCache() {
        return new PathPatterns(texts("setup_cache"));
    }

    List<String> start() {
        return texts("start");
    }

    List<String> check() {
        return texts("check");
    }

    PathPatterns protect() {
        return fields.get("protect") == null ? PathPatterns.TESTS : new PathPatterns(texts("protect"));
    }

    List<String> texts(String name) {
        return fields.list(name).stream().map(WorkerJson::asText).toList();
    }
}
