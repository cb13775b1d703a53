package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.SnapshotNames;
import dev.conclave.protocol.WorkerVariables;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Fills the workspace that a whole run starts from, and packs it, doing as little again as it can.
 *
 * <p>With the same source and image, an earlier run's snapshot serves whole. With other code but the same files that
 * {@code setup_cache} names, what the earlier setup made is unpacked over the new checkout, and only that is packed.
 */
final class WorkspaceBuilder {
    private final JobContext context;
    private final CheckoutSpec checkout;
    private final String imageId;
    private final List<OutputFile> packed = new ArrayList<>();
    private final List<String> reused = new ArrayList<>();
    private @Nullable String base;
    private @Nullable String workspaceKey;
    private @Nullable String setupKey;

    WorkspaceBuilder(JobContext context) {
        this.context = context;
        checkout = context.checkout();
        imageId = context.sandbox().inherited().getOrDefault(WorkerVariables.PROGRAMS_ID, "");
    }

    /** Returns how the setup ended, if it failed. */
    Optional<UserCommand.Ending> build() throws IOException, InterruptedException {
        if (checkout.fields().text("snapshot") != null) {
            takeOver();
            return Optional.empty();
        }
        if (checkout.name() == null) {
            workspaceKey = workspaceKeyOf(checkout.bundle());
            Optional<ReusableSetup> same = withSameWorkspace();
            if (same.isPresent()) {
                restore(same.get());
                return Optional.empty();
            }
        }
        if (!context.unpackedBlobs().isEmpty()) {
            throw new SetupException(
                    "The earlier workspace that this run was to reuse has just been removed. Run it again.");
        }
        checkOut();
        if (checkout.setup().isEmpty()) {
            finishWithoutSetup();
            return Optional.empty();
        }
        return setUp();
    }

    @Nullable
    String base() {
        return base;
    }

    List<OutputFile> artifacts() {
        return packed;
    }

    /** What the bridge and the scheduler need to know of it. */
    JsonFields description() {
        return JsonFields.EMPTY
                .with(SnapshotNames.IMAGE_ID, imageId)
                .with(SnapshotNames.WORKSPACE_KEY, workspaceKey)
                .with(SnapshotNames.SETUP_KEY, setupKey)
                .with(SnapshotNames.REUSED, reused);
    }

    /** A run that has a parent starts from the parent's workspace, whatever has changed since. */
    private void takeOver() throws IOException, InterruptedException {
        context.restore();
        reused.addAll(checkout.snapshotBlobs());
        base = checkout.hasRepository() ? checkout.baseCommit() : null;
    }

    private void restore(ReusableSetup earlier) throws IOException, InterruptedException {
        if (!checkout.setup().isEmpty()) {
            context.say("Reusing the setup of an earlier run on the same files.");
        }
        context.restore(earlier.blobs());
        reused.addAll(earlier.blobs());
        base = earlier.baseCommit();
        setupKey = earlier.setupKey();
    }

    private void checkOut() throws IOException, InterruptedException {
        boolean filesAreTheBase = checkout.name() == null && checkout.bundle() == null;
        if (filesAreTheBase) {
            Workspace.writeFiles(context.workspace(), context.session().assignment());
        }
        if (checkout.hasRepository()) {
            BaseCheckout.Pinned pinned = BaseCheckout.checkOut(context);
            base = pinned.commit();
            workspaceKey = checkout.name() == null ? workspaceKey : workspaceKeyOf(pinned.contents());
        }
        if (!filesAreTheBase) {
            Workspace.writeFiles(context.workspace(), context.session().assignment());
        }
        if (!Files.isDirectory(context.session().directory())) {
            throw new SetupException("The repository has no folder '" + checkout.directory()
                    + "'. Give --dir (repository.directory) from the repository's root.");
        }
    }

    private void finishWithoutSetup() throws IOException, InterruptedException {
        if (!reuseSnapshot(null)) {
            noteLeftovers();
            pack(SnapshotNames.SNAPSHOT, SnapshotWriter::addWholeWorkspace);
        }
    }

    private Optional<UserCommand.Ending> setUp() throws IOException, InterruptedException {
        SandboxFolders folders = context.folders();
        SetupLayer layer = checkout.setupCache().patterns().isEmpty() ? null : new SetupLayer(context, imageId);
        if (layer != null && reuseLayer(layer)) {
            return Optional.empty();
        }
        TreeListing home = TreeListing.of(folders.home());
        TreeListing system = folders.listSystem();
        UserCommand.Ending setup = UserCommand.run(context.session(), "The setup", checkout.setup());
        if (!setup.passed()) {
            return Optional.of(setup);
        }
        noteLeftovers();
        Contents outsideWorkspace = writer -> {
            writer.addHomeChanges(home);
            writer.addSystemChanges(system);
        };
        if (layer == null) {
            pack(SnapshotNames.SNAPSHOT, SnapshotWriter::addWholeWorkspace, outsideWorkspace);
        } else {
            SetupLayer.Split split = layer.split();
            setupKey = layer.keyAfter(split);
            pack(SnapshotNames.SNAPSHOT, writer -> writer.addWorkspace(split.rest()));
            pack(
                    SnapshotNames.SETUP_LAYER,
                    writer -> writer.addWorkspaceChanges(split.made(), split.after()),
                    outsideWorkspace);
        }
        return Optional.empty();
    }

    private boolean reuseLayer(SetupLayer layer) throws IOException, InterruptedException {
        Optional<ReusableSetup> earlier = layer.unpackEarlier();
        if (earlier.isEmpty()) {
            return false;
        }
        setupKey = earlier.get().setupKey();
        String blob = requireNonNull(earlier.get().layer());
        if (!reuseSnapshot(blob)) {
            reused.add(blob);
            noteLeftovers();
            List<String> rest = layer.split().rest();
            pack(SnapshotNames.SNAPSHOT, writer -> writer.addWorkspace(rest));
        }
        return true;
    }

    /** A hosted repository is known to be unchanged only once it has been fetched. That still saves packing it. */
    private boolean reuseSnapshot(@Nullable String layer) {
        return withSameWorkspace()
                .filter(same -> Objects.equals(same.layer(), layer))
                .map(same -> reused.addAll(same.blobs()))
                .isPresent();
    }

    private Optional<ReusableSetup> withSameWorkspace() {
        return checkout.cachedSetups().stream()
                .filter(earlier -> earlier.workspaceKey().equals(workspaceKey))
                .filter(earlier -> context.unpackedBlobs().isEmpty()
                        || context.unpackedBlobs().equals(earlier.blobs()))
                .findFirst();
    }

    private String workspaceKeyOf(@Nullable String source) {
        return Digests.sha256(WorkerJson.write(Arrays.asList(
                imageId,
                System.getProperty("os.arch"),
                String.valueOf(source),
                String.valueOf(checkout.ref()),
                checkout.ignore(),
                new JsonFields(new TreeMap<>(context.session().assignment().files())))));
    }

    private void noteLeftovers() throws IOException, InterruptedException {
        if (base != null) {
            PatchRepository patches = context.openLedger(base);
            patches.hideLeftovers();
            patches.saveIndex();
        }
    }

    private interface Contents {
        void addTo(SnapshotWriter writer) throws IOException, InterruptedException;
    }

    private void pack(String name, Contents... parts) throws IOException, InterruptedException {
        Path file = context.file(name);
        try (var writer = new SnapshotWriter(context.folders(), file)) {
            for (Contents part : parts) {
                part.addTo(writer);
            }
        }
        packed.add(new OutputFile(name, file, Files.size(file)));
        long bytes = packed.stream().mapToLong(OutputFile::bytes).sum();
        if (bytes > context.session().assignment().limits().artifactBytes()) {
            packed.clear();
            throw new SetupException(
                    "The workspace and all that the setup made take " + bytes + " bytes when packed, which"
                            + " is more than four times limits.repository_bytes. Raise that, or put the tools into an image.");
        }
    }
}
