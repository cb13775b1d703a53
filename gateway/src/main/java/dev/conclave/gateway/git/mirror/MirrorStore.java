package dev.conclave.gateway.git.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.lib.StoredConfig;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.transport.FetchResult;
import org.eclipse.jgit.transport.RefSpec;
import org.eclipse.jgit.transport.TagOpt;
import org.eclipse.jgit.transport.TrackingRefUpdate;
import org.springframework.util.FileSystemUtils;

/**
 * A bare mirror of each repository's branches and tags. A run's first request for a repository brings its mirror up to
 * date, and so proves that the credential still opens it. The run's other requests cost the forge nothing.
 */
public final class MirrorStore {
    /** The right to change one mirror's refs. */
    interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    static final Set<RefUpdate.Result> UPDATED = Set.of(
            RefUpdate.Result.NEW, RefUpdate.Result.FAST_FORWARD, RefUpdate.Result.FORCED, RefUpdate.Result.NO_CHANGE);

    final Path root;
    private final Path scratch;
    private final ForgeClient forge;
    private final BranchOwnershipStore ledger;
    private final Map<String, CountDownLatch> busy = new ConcurrentHashMap<>();

    public MirrorStore(Path folder, ForgeClient forge, BranchOwnershipStore ledger) throws IOException {
        root = folder.resolve(
                URLEncoder.encode(forge.settings().url().append("").toString().split("//", 2)[1], UTF_8));
        scratch = folder.resolve(".incoming");
        FileSystemUtils.deleteRecursively(scratch);
        Files.createDirectories(scratch);
        this.forge = forge;
        this.ledger = ledger;
    }

    /**
     * Opens the mirror as a run is to see it.
     *
     * @param onFetch called if this call fetches from the forge
     */
    public Repository open(RepositoryName name, String runId, ConnectionScope scope, Runnable onFetch)
            throws IOException, Refusal {
        JGitIsolation.install();
        if (!isCurrent(name, runId)) {
            try (Turn _ = turnAt(name)) {
                if (!isCurrent(name, runId)) {
                    refresh(name, scope);
                    ledger.setFetchedFor(runId, name, true);
                    onFetch.run();
                }
            }
        }
        return builderOf(name).build();
    }

    /** A place for the objects of one push. The mirror must have been opened for the run. */
    public Quarantine quarantine(RepositoryName name) throws IOException {
        return new Quarantine(this, name, Files.createTempDirectory(scratch, "push"));
    }

    /** On the mirrors' file system, and emptied at each start. */
    public Path scratch() {
        return scratch;
    }

    public Path folderOf(RepositoryName name) {
        return root.resolve(name.key() + ".git");
    }

    FileRepositoryBuilder builderOf(RepositoryName name) {
        return new FileRepositoryBuilder().setGitDir(folderOf(name).toFile()).setBare();
    }

    RemoteRepository remoteOf(RepositoryName name, ConnectionScope scope) throws Refusal {
        return new RemoteRepository(forge, name, scope, scratch);
    }

    Turn turnAt(RepositoryName name) throws IOException {
        var own = new CountDownLatch(1);
        try {
            for (var other = busy.putIfAbsent(name.key(), own);
                    other != null;
                    other = busy.putIfAbsent(name.key(), own)) {
                other.await();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("The gateway is stopping");
        }
        return () -> {
            busy.remove(name.key());
            own.countDown();
        };
    }

    public boolean isCurrent(RepositoryName name, String runId) {
        return Files.exists(completionMarkOf(name)) && ledger.isFetchedFor(runId, name);
    }

    /** A folder without it is what a first fetch left when it was cut short. */
    Path completionMarkOf(RepositoryName name) {
        return folderOf(name).resolve("complete");
    }

    private void refresh(RepositoryName name, ConnectionScope scope) throws IOException, Refusal {
        Path mark = completionMarkOf(name);
        try {
            if (Files.notExists(mark)) {
                create(name);
            }
            try (Repository mirror = builderOf(name).build()) {
                ledger.settleUnansweredPushes(name, fetch(mirror, remoteOf(name, scope)));
            }
            Files.write(mark, new byte[0]);
        } finally {
            if (Files.notExists(mark)) {
                FileSystemUtils.deleteRecursively(folderOf(name));
            }
        }
    }

    private void create(RepositoryName name) throws IOException {
        FileSystemUtils.deleteRecursively(folderOf(name));
        try (Repository mirror = builderOf(name).build()) {
            mirror.create(true);
            StoredConfig config = mirror.getConfig();
            // With version 2, JGit asks for the default branch only in its first fetch.
            config.setString("protocol", null, "version", "0");
            config.save();
        }
    }

    /** Returns the commit of each ref on the forge. */
    private static Map<String, String> fetch(Repository mirror, RemoteRepository remote) throws IOException, Refusal {
        FetchResult result = remote.run(mirror, transport -> {
            transport.setRemoveDeletedRefs(true);
            transport.setTagOpt(TagOpt.NO_TAGS);
            return transport.fetch(
                    NullProgressMonitor.INSTANCE,
                    List.of(new RefSpec("+refs/heads/*:refs/heads/*"), new RefSpec("+refs/tags/*:refs/tags/*")));
        });
        for (TrackingRefUpdate update : result.getTrackingRefUpdates()) {
            if (!UPDATED.contains(update.getResult())) {
                throw new IOException("Could not update %s in %s (%s). Delete that folder to have it fetched anew."
                        .formatted(update.getLocalName(), mirror.getDirectory(), update.getResult()));
            }
        }
        Ref head = result.getAdvertisedRef(Constants.HEAD);
        if (head != null && head.isSymbolic()) {
            mirror.updateRef(Constants.HEAD).link(head.getTarget().getName());
        }
        return result.getAdvertisedRefs().stream()
                .collect(Collectors.toMap(Ref::getName, ref -> ObjectId.toString(ref.getObjectId())));
    }
}
