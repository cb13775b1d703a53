package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * A prepared sandbox, or the part of one that its setup made, as a file. It is a zip of tar archives, since tar keeps
 * links, modes and times, and of lists of {@linkplain RawNames raw} names. Any entry may be absent.
 */
final class Snapshot implements AutoCloseable {
    static final String WORKSPACE = "workspace";
    static final String WORKSPACE_CHANGES = "workspace-changes";

    /** The names in {@link #WORKSPACE_CHANGES}. A folder's ends with a slash. */
    static final String WORKSPACE_NAMES = "workspace-names";

    static final String HOME_CHANGES = "home-changes";

    /** The {@link SandboxFolders#system} that the next two were taken from. */
    static final String SYSTEM_FOLDERS = "system-folders";

    static final String SYSTEM_REMOVALS = "system-removals";
    static final String SYSTEM_CHANGES = "system-changes";

    static final Path ROOT = Path.of("/");
    static final Map<String, String> TAR_ENVIRONMENT = Map.of("LC_ALL", "C");

    /** Release 0.1.0 packed the whole home, with the files that a worker writes for its own sandbox. */
    private static final String WHOLE_HOME = "home";

    private final ZipFile zip;

    Snapshot(Path file) throws IOException {
        zip = new ZipFile(file.toFile());
    }

    /** Whether it may be unpacked before the worker of the sandbox has written its own files. */
    boolean canComeFirst() {
        return zip.getEntry(WHOLE_HOME) == null;
    }

    /** False if it has files outside the workspace and the home for which this kind of sandbox has no place. */
    boolean fits(SandboxFolders folders) throws IOException {
        return names(SYSTEM_FOLDERS).stream().allMatch(folders.system()::equals);
    }

    List<String> workspaceNames() throws IOException {
        return names(WORKSPACE_NAMES);
    }

    /** Unpacks all that {@link #fits}. */
    void unpack(SandboxFolders folders) throws IOException, InterruptedException {
        extract(WORKSPACE, folders.workspace(), "--no-same-owner", "--skip-old-files");
        extract(WORKSPACE_CHANGES, folders.workspace(), "--no-same-owner");
        extract(WHOLE_HOME, folders.home(), "--no-same-owner", "--skip-old-files");
        extract(HOME_CHANGES, folders.home(), "--no-same-owner");
        if (fits(folders)) {
            for (String name : names(SYSTEM_REMOVALS)) {
                Files.deleteIfExists(RawNames.resolve(ROOT, name));
            }
            // Root keeps the owners, since a package's files may belong to a user that it has added.
            extract(SYSTEM_CHANGES, ROOT, "--numeric-owner");
        }
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }

    private void extract(String name, Path folder, String... options) throws IOException, InterruptedException {
        ZipEntry entry = zip.getEntry(name);
        if (entry != null) {
            var command = new ArrayList<>(List.of("tar", "--extract", "--file=-"));
            command.addAll(List.of(options));
            try (InputStream archive = zip.getInputStream(entry)) {
                new Program(command, folder, TAR_ENVIRONMENT).run(archive, OutputStream.nullOutputStream());
            }
        }
    }

    private List<String> names(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            return List.of();
        }
        try (InputStream list = zip.getInputStream(entry)) {
            return Stream.of(new String(list.readAllBytes(), ISO_8859_1).split("\0", -1))
                    .filter(item -> !item.isEmpty())
                    .toList();
        }
    }
}
