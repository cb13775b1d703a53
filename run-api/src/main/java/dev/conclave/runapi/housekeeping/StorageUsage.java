package dev.conclave.runapi.housekeeping;

import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.service.Platform;
import dev.conclave.scheduler.retention.RetentionQueries;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What takes the disk of this instance's home, and which setting would free some of it. */
public final class StorageUsage {
    /**
     * The reply of the route.
     *
     * @param folders the bytes in each folder of the home, and in the blobs' folder wherever that is
     * @param schemas the bytes of each schema, which are also in the folder {@code postgres} if that is embedded
     */
    record Report(String home, List<Size> folders, List<Size> schemas, long freeBytes, List<String> advice) {}

    record Size(String name, long bytes) {}

    private static final Duration OLD_WORKSPACE = Duration.ofDays(14);
    private static final Duration OLD_RUN = Duration.ofDays(365);

    private final Platform platform;
    private final RetentionSettings settings;
    private final RetentionQueries old;

    StorageUsage(Platform platform, RetentionSettings settings, RetentionQueries old) {
        this.platform = platform;
        this.settings = settings;
        this.old = old;
    }

    /** The sizes of the files below the folder. It follows no link, and passes over what vanishes or cannot be read. */
    public static long bytesIn(Path folder) throws IOException {
        var bytes = new AtomicLong();
        Files.walkFileTree(folder, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                // The broker makes the indexes of an open segment 10 MiB long, and leaves them sparse.
                String name = String.valueOf(file.getFileName());
                bytes.addAndGet(name.matches("[0-9]{20}\\.(time)?index") ? 0 : attributes.size());
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException cause) {
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException cause) {
                return FileVisitResult.CONTINUE;
            }
        });
        return bytes.get();
    }

    Report measure() throws IOException {
        Path home = platform.home().root();
        var folders = new TreeMap<String, Long>();
        try (Stream<Path> entries = Files.list(home)) {
            for (Path folder : entries.filter(Files::isDirectory).toList()) {
                folders.put(String.valueOf(folder.getFileName()), bytesIn(folder.toRealPath()));
            }
        }
        if (!platform.blobFolder().startsWith(home)) {
            folders.put("blobs", bytesIn(platform.blobFolder()));
        }
        return new Report(
                home.toString(),
                largestFirst(folders),
                largestFirst(old.schemaBytes()),
                Files.getFileStore(home).getUsableSpace(),
                advice());
    }

    private static List<Size> largestFirst(Map<String, Long> bytes) {
        return bytes.entrySet().stream()
                .map(entry -> new Size(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingLong(Size::bytes).reversed())
                .toList();
    }

    private List<String> advice() {
        Instant now = platform.clock().instant();
        var advice = new ArrayList<String>();
        long workspaces = old.countWorkspaces(now.minus(OLD_WORKSPACE));
        if (settings.workspaces().isEmpty() && workspaces > 0) {
            advice.add("retention.workspaces_days: %d would remove the snapshots and uploads of old runs (%d)."
                    .formatted(OLD_WORKSPACE.toDays(), workspaces));
        }
        long runs = old.countRuns(now.minus(OLD_RUN));
        if (settings.runs().isEmpty() && runs > 0) {
            advice.add("retention.runs_days: %d would delete old runs (%d).".formatted(OLD_RUN.toDays(), runs));
        }
        return advice;
    }
}
