package dev.conclave.gateway.git.mirror;

import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.protocol.Sentences;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.RefUpdate;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.PushResult;
import org.eclipse.jgit.transport.ReceiveCommand;
import org.eclipse.jgit.transport.RemoteRefUpdate;
import org.springframework.util.FileSystemUtils;

/** Holds the objects of a push apart, so that nothing enters a mirror which the forge has not accepted. */
public final class Quarantine implements Closeable {
    /**
     * What the forge made of a push.
     *
     * @param faults why it refused each ref, by name; empty if it took them all
     * @param stale whether a ref was not where the mirror has it
     * @param messages what it printed
     */
    public record Answer(Map<String, String> faults, boolean stale, String messages) {}

    private static final Set<RemoteRefUpdate.Status> UNDECIDED =
            Set.of(RemoteRefUpdate.Status.NOT_ATTEMPTED, RemoteRefUpdate.Status.AWAITING_REPORT);

    private final MirrorStore mirrors;
    private final RepositoryName name;
    private final Path objects;
    private final Repository repository;

    Quarantine(MirrorStore mirrors, RepositoryName name, Path objects) throws IOException {
        this.mirrors = mirrors;
        this.name = name;
        this.objects = objects;
        Files.createDirectory(objects.resolve("pack"));
        repository = mirrors.builderOf(name)
                .setObjectDirectory(objects.toFile())
                .addAlternateObjectDirectory(
                        mirrors.folderOf(name).resolve("objects").toFile())
                .build();
    }

    /** It has the mirror's refs and objects, and keeps new objects to itself. */
    public Repository repository() {
        return repository;
    }

    /**
     * Each ref moves only from the commit that the rules saw, so the forge settles a race for one branch name.
     *
     * @param beforeSending called for each command that the forge's list of refs does not already rule out
     */
    public Answer forward(List<ReceiveCommand> commands, ConnectionScope scope, Consumer<ReceiveCommand> beforeSending)
            throws IOException, Refusal {
        var updates = new ArrayList<RemoteRefUpdate>();
        for (ReceiveCommand command : commands) {
            String source = command.getType() == ReceiveCommand.Type.DELETE
                    ? null
                    : command.getNewId().name();
            updates.add(new RemoteRefUpdate(
                    repository, source, command.getNewId(), command.getRefName(), true, null, command.getOldId()));
        }
        RemoteRepository remote = mirrors.remoteOf(name, scope);
        remote.beforePush(() -> IntStream.range(0, commands.size())
                .filter(i -> UNDECIDED.contains(updates.get(i).getStatus()))
                .mapToObj(commands::get)
                .forEach(beforeSending));
        PushResult result = remote.run(repository, transport -> {
            transport.setPushAtomic(updates.size() > 1);
            transport.setPushThin(true);
            return transport.push(NullProgressMonitor.INSTANCE, updates);
        });
        var faults = new HashMap<String, String>();
        boolean stale = false;
        for (RemoteRefUpdate update : result.getRemoteUpdates()) {
            switch (update.getStatus()) {
                case OK -> {}
                case UP_TO_DATE, NON_EXISTING, REJECTED_REMOTE_CHANGED -> {
                    stale = true;
                    faults.put(
                            update.getRemoteName(),
                            "someone else has changed it on the forge" + Sentences.FETCH_FIRST + "to see how");
                }
                default ->
                    faults.put(
                            update.getRemoteName(),
                            "the forge refused it: "
                                    + remote.scrub(Objects.toString(
                                            update.getMessage(),
                                            update.getStatus().name())));
            }
        }
        return new Answer(faults, stale, remote.scrub(result.getMessages()));
    }

    /** Moves the objects into the mirror, and then its refs. */
    public void admit(List<ReceiveCommand> commands) throws IOException {
        Path packs = mirrors.folderOf(name).resolve("objects/pack");
        try (MirrorStore.Turn _ = mirrors.turnAt(name);
                Stream<Path> files = Files.list(objects.resolve("pack"));
                Repository mirror = mirrors.builderOf(name).build()) {
            for (Path file :
                    files.filter(one -> !one.toString().endsWith(".keep")).toList()) {
                if (Files.notExists(packs.resolve(file.getFileName()))) {
                    Files.move(file, packs.resolve(file.getFileName()), StandardCopyOption.ATOMIC_MOVE);
                }
            }
            for (ReceiveCommand command : commands) {
                RefUpdate update = mirror.updateRef(command.getRefName());
                update.setForceUpdate(true);
                update.setNewObjectId(command.getNewId());
                RefUpdate.Result result =
                        command.getType() == ReceiveCommand.Type.DELETE ? update.delete() : update.update();
                if (!MirrorStore.UPDATED.contains(result)) {
                    throw new IOException("Could not update " + command.getRefName() + ": " + result);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        repository.close();
        FileSystemUtils.deleteRecursively(objects);
    }
}
