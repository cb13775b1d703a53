package dev.conclave.embedded;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.file.PathUtils;

/** Postgres's own programs, unpacked from the archive on the class path. */
final class PostgresPrograms {
    private static final String VERSION = "18.6";

    private final Path folder;

    private PostgresPrograms(Path folder) {
        this.folder = folder;
    }

    /** Unpacks them below the parent, unless an earlier call has. */
    static PostgresPrograms in(Path parent) throws IOException {
        Path folder = parent.resolve("postgres-" + VERSION);
        if (!Files.isDirectory(folder)) {
            Path partial = Files.createTempDirectory(Files.createDirectories(parent), "unpacking-");
            PostgresArchive.unpack(partial);
            try {
                Files.move(partial, folder, StandardCopyOption.ATOMIC_MOVE);
            } catch (FileSystemException e) {
                // Another process may have unpacked them at the same time.
                if (!Files.isDirectory(folder)) {
                    throw e;
                }
                PathUtils.deleteDirectory(partial);
            }
        }
        return new PostgresPrograms(folder);
    }

    /**
     * The command line of one program. Postgres refuses to run as root or as a user with no name, and in a user namespace
     * either appears as {@code nobody}.
     */
    List<String> command(String program, String... arguments) throws IOException {
        var command = new ArrayList<String>();
        boolean root = Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0);
        if (root || "?".equals(System.getProperty("user.name"))) {
            command.addAll(List.of("unshare", "--user"));
        }
        command.add(folder.resolve("bin").resolve(program).toString());
        command.addAll(List.of(arguments));
        return command;
    }
}
