package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that is in a folder at one moment, so that a later listing can tell what has changed. Names are relative and
 * {@linkplain RawNames raw}, and a folder comes before what it holds. It follows no link and enters no mount.
 */
final class TreeListing {
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");
    private static final int TYPE = 0170000;
    private static final int FOLDER = 0040000;

    /** @param version a file's change time, which no program can set; a folder's owner, since its times mean nothing */
    private record Stamp(int mode, Object version) {
        boolean isFolder() {
            return (mode & TYPE) == FOLDER;
        }
    }

    private final Map<String, Stamp> stamps = new LinkedHashMap<>();
    private final Set<Path> skipped = new HashSet<>(mounts());

    private TreeListing() throws IOException {}

    static TreeListing of(Path folder) throws IOException {
        var listing = new TreeListing();
        listing.addChildren(folder, "");
        return listing;
    }

    /** Of these folders without those, with names relative to the root of the file system. */
    static TreeListing ofAll(List<Path> folders, List<Path> without) throws IOException {
        var listing = new TreeListing();
        listing.skipped.addAll(without);
        for (Path folder : folders) {
            listing.addChildren(
                    folder, folder.getNameCount() == 0 ? "" : folder.toString().substring(1) + "/");
        }
        return listing;
    }

    /** What a backend or a profile mounts is the host's, and is in every sandbox anyway. */
    static Set<Path> mounts() throws IOException {
        Path table = Path.of("/proc/self/mountinfo");
        return !Files.isReadable(table)
                ? Set.of()
                : new String(Files.readAllBytes(table), UTF_8)
                        .lines()
                        .map(line -> ESCAPE.matcher(line.split(" ", 6)[4])
                                .replaceAll(code -> Matcher.quoteReplacement(
                                        Character.toString(Integer.parseInt(code.group(1), 8)))))
                        .map(FileNames::of)
                        .collect(Collectors.toSet());
    }

    Stream<String> names() {
        return stamps.keySet().stream();
    }

    boolean has(String name) {
        return stamps.containsKey(name);
    }

    boolean hasFolder(String name) {
        Stamp stamp = stamps.get(name);
        return stamp != null && stamp.isFolder();
    }

    /** What is new or different. A folder is not different because of what it holds. */
    Stream<String> changedSince(TreeListing earlier) {
        return names().filter(name -> !requireNonNull(stamps.get(name)).equals(earlier.stamps.get(name)));
    }

    Stream<String> removedSince(TreeListing earlier) {
        return earlier.names().filter(name -> !has(name));
    }

    private void addChildren(Path folder, String prefix) throws IOException {
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                if (!skipped.contains(child)) {
                    add(child, prefix + RawNames.lastOf(child));
                }
            }
        } catch (AccessDeniedException | NoSuchFileException _) {
            // What this user cannot read, it has not written either.
        }
    }

    private void add(Path path, String name) throws IOException {
        Map<String, Object> facts;
        try {
            facts = Files.readAttributes(path, "unix:mode,uid,ctime", LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException goneMeanwhile) {
            return;
        }
        int mode = (Integer) requireNonNull(facts.get("mode"));
        var stamp = new Stamp(mode, requireNonNull(facts.get((mode & TYPE) == FOLDER ? "uid" : "ctime")));
        stamps.put(name, stamp);
        if (stamp.isFolder()) {
            addChildren(path, name + "/");
        }
    }
}
