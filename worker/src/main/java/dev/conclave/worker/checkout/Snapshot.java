package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** Folders as one file: a zip with a tar archive of each, since tar keeps links, modes and times. */
final class Snapshot {
    private static final Map<String, String> ENVIRONMENT = Map.of("LC_ALL", "C");
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    private Snapshot() {}

    static void pack(Map<String, Path> folders, Path file) throws IOException, InterruptedException {
        try (var zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file), 1 << 16))) {
            zip.setLevel(Deflater.BEST_SPEED);
            for (Map.Entry<String, Path> folder : folders.entrySet()) {
                var command = new ArrayList<>(
                        List.of("tar", "--create", "--file=-", "--format=pax", "--anchored", "--no-wildcards"));
                mountsIn(folder.getValue()).forEach(mount -> command.add("--exclude=./" + mount));
                command.add(".");
                zip.putNextEntry(new ZipEntry(folder.getKey()));
                new Program(command, folder.getValue(), ENVIRONMENT).run(InputStream.nullInputStream(), zip);
            }
        }
    }

    /** A file that is there already stays: the worker wrote it for this sandbox, with this relay's port. */
    static void unpack(Path file, Map<String, Path> folders) throws IOException, InterruptedException {
        List<String> command = List.of("tar", "--extract", "--file=-", "--skip-old-files", "--no-same-owner");
        try (var zip = new ZipInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 16))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                new Program(command, requireNonNull(folders.get(entry.getName())), ENVIRONMENT)
                        .run(zip, OutputStream.nullOutputStream());
            }
        }
    }

    /** What the profile mounts there is the host's, and is in every sandbox anyway. */
    private static List<String> mountsIn(Path folder) throws IOException {
        Path table = Path.of("/proc/self/mountinfo");
        String prefix = FileNames.text(folder) + "/";
        return !Files.isReadable(table)
                ? List.of()
                : new String(Files.readAllBytes(table), UTF_8)
                        .lines()
                        .map(line -> ESCAPE.matcher(line.split(" ", 6)[4])
                                .replaceAll(code -> Matcher.quoteReplacement(
                                        Character.toString(Integer.parseInt(code.group(1), 8)))))
                        .filter(mount -> mount.startsWith(prefix))
                        .map(mount -> mount.substring(prefix.length()))
                        .toList();
    }
}
