package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.FileNames;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Writes the entries of a {@link Snapshot}. */
final class SnapshotWriter implements Closeable {
    private static final List<String> TAR = List.of("tar", "--create", "--file=-", "--format=pax", "--numeric-owner");

    private final SandboxFolders folders;
    private final ZipOutputStream zip;

    SnapshotWriter(SandboxFolders folders, Path file) throws IOException {
        this.folders = folders;
        zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16));
        zip.setLevel(Deflater.BEST_SPEED);
    }

    void addWholeWorkspace() throws IOException, InterruptedException {
        Path workspace = folders.workspace();
        var command = new ArrayList<>(TAR);
        command.addAll(List.of("--anchored", "--no-wildcards"));
        int prefix = FileNames.text(workspace).length();
        TreeListing.mounts().stream()
                .filter(mount -> mount.startsWith(workspace) && !mount.equals(workspace))
                .forEach(mount ->
                        command.add("--exclude=." + FileNames.text(mount).substring(prefix)));
        command.add(".");
        zip.putNextEntry(new ZipEntry(Snapshot.WORKSPACE));
        new Program(command, workspace, Snapshot.TAR_ENVIRONMENT).run(InputStream.nullInputStream(), zip);
    }

    void addWorkspace(List<String> names) throws IOException, InterruptedException {
        addFiles(Snapshot.WORKSPACE, folders.workspace(), names);
    }

    /** @param after the workspace as it is, to tell the folders among the names */
    void addWorkspaceChanges(List<String> names, TreeListing after) throws IOException, InterruptedException {
        addNames(
                Snapshot.WORKSPACE_NAMES,
                names.stream()
                        .map(name -> after.hasFolder(name) ? name + "/" : name)
                        .toList());
        addFiles(Snapshot.WORKSPACE_CHANGES, folders.workspace(), names);
    }

    void addHomeChanges(TreeListing before) throws IOException, InterruptedException {
        addFiles(
                Snapshot.HOME_CHANGES,
                folders.home(),
                TreeListing.of(folders.home()).changedSince(before).toList());
    }

    void addSystemChanges(TreeListing before) throws IOException, InterruptedException {
        TreeListing after = folders.listSystem();
        List<String> removed = after.removedSince(before).toList();
        List<String> changed = after.changedSince(before).toList();
        if (!removed.isEmpty() || !changed.isEmpty()) {
            addNames(Snapshot.SYSTEM_FOLDERS, List.of(folders.system()));
            addNames(Snapshot.SYSTEM_REMOVALS, removed.reversed());
            addFiles(Snapshot.SYSTEM_CHANGES, Snapshot.ROOT, changed);
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private void addFiles(String entry, Path folder, List<String> names) throws IOException, InterruptedException {
        if (!names.isEmpty()) {
            var command = new ArrayList<>(TAR);
            command.addAll(List.of("--no-recursion", "--no-unquote", "--null", "--files-from=-"));
            zip.putNextEntry(new ZipEntry(entry));
            new Program(command, folder, Snapshot.TAR_ENVIRONMENT).run(new ByteArrayInputStream(joined(names)), zip);
        }
    }

    private void addNames(String entry, List<String> names) throws IOException {
        zip.putNextEntry(new ZipEntry(entry));
        zip.write(joined(names));
    }

    private static byte[] joined(List<String> names) {
        return names.stream()
                .map(name -> name + "\0")
                .collect(Collectors.joining())
                .getBytes(ISO_8859_1);
    }
}
