package dev.conclave.gateway.git.mirror;

import dev.conclave.gateway.git.RepositoryName;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** Removes the mirrors that no run has begun to use for some time. A run that needs one again fetches it anew. */
public final class MirrorExpiry {
    private static final String SUFFIX = ".git";

    private MirrorExpiry() {}

    public static void removeUnusedSince(MirrorStore mirrors, Instant cutoff) throws IOException {
        for (RepositoryName name : namesIn(mirrors)) {
            Path mark = mirrors.completionMarkOf(name);
            if (isOlder(mark, cutoff)) {
                try (MirrorStore.Turn _ = mirrors.turnAt(name)) {
                    if (isOlder(mark, cutoff)) {
                        Path aside = Files.createTempDirectory(mirrors.scratch(), "expired");
                        Files.move(mirrors.folderOf(name), aside.resolve("mirror"), StandardCopyOption.ATOMIC_MOVE);
                        FileSystemUtils.deleteRecursively(aside);
                    }
                }
            }
        }
    }

    private static List<RepositoryName> namesIn(MirrorStore mirrors) throws IOException {
        var names = new ArrayList<RepositoryName>();
        if (Files.isDirectory(mirrors.root)) {
            collect(mirrors.root, "", names);
        }
        return names;
    }

    private static void collect(Path folder, String owner, List<RepositoryName> names) throws IOException {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder, Files::isDirectory)) {
            for (Path child : children) {
                String path = owner + child.getFileName();
                if (path.endsWith(SUFFIX)) {
                    RepositoryName.parse(path.substring(0, path.length() - SUFFIX.length()))
                            .ifPresent(names::add);
                } else {
                    collect(child, path + "/", names);
                }
            }
        }
    }

    private static boolean isOlder(Path mark, Instant cutoff) throws IOException {
        return Files.exists(mark) && Files.getLastModifiedTime(mark).toInstant().isBefore(cutoff);
    }
}
