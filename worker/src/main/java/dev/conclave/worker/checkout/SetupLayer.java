package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a setup adds to a checkout, kept apart so that it can go on top of another commit. That is sound only if it
 * replaces nothing there but the files that {@code setup_cache} names, which are known to be the same.
 */
final class SetupLayer {
    /**
     * The workspace after the setup, in two parts.
     *
     * @param made what the setup added or changed, outside {@code .git}
     */
    record Split(TreeListing after, List<String> made, List<String> rest) {}

    private final JobContext context;
    private final TreeListing before;
    private final Map<String, String> keyFiles = new TreeMap<>();
    private final String key;

    /** Takes note of the checkout, on which no setup has run yet. */
    SetupLayer(JobContext context, String imageId) throws IOException {
        this.context = context;
        before = TreeListing.of(context.workspace());
        PathPatterns patterns = context.checkout().setupCache();
        for (String name : outsideGit(before.names()).toList()) {
            Path file = RawNames.resolve(context.workspace(), name);
            if (patterns.match(SandboxGit.textOf(name)) && Files.isRegularFile(file)) {
                keyFiles.put(name, Digests.sha256(file));
            }
        }
        key = Digests.sha256(imageId + System.getProperty("os.arch") + keyFiles);
    }

    /** Unpacks the layer of an earlier run with the same key, unless there is none or it would replace a file. */
    Optional<ReusableSetup> unpackEarlier() throws IOException, InterruptedException {
        Optional<ReusableSetup> found = context.checkout().cachedSetups().stream()
                .filter(earlier -> key.equals(earlier.setupKey()) && earlier.layer() != null)
                .findFirst();
        if (found.isEmpty()) {
            return found;
        }
        Path file = context.fetch(requireNonNull(found.get().layer()));
        try (var layer = new Snapshot(file)) {
            Optional<String> clash =
                    layer.workspaceNames().stream().filter(this::wouldReplace).findFirst();
            if (clash.isPresent()) {
                context.say("The setup runs again: it made " + SandboxGit.textOf(clash.get())
                        + ", which is now in the repository.");
                return Optional.empty();
            }
            context.say("Reusing the setup of an earlier run: the files that setup_cache names are the same.");
            layer.unpack(context.folders());
            return found;
        } finally {
            Files.delete(file);
        }
    }

    Split split() throws IOException {
        TreeListing after = TreeListing.of(context.workspace());
        Set<String> made =
                new LinkedHashSet<>(outsideGit(after.changedSince(before)).toList());
        return new Split(
                after,
                List.copyOf(made),
                after.names().filter(name -> !made.contains(name)).toList());
    }

    /** The key under which later runs may find the layer. Null, with a warning, if it fits no other commit. */
    @Nullable
    String keyAfter(Split split) {
        String only = " So it is reused only while nothing in the repository changes.";
        if (keyFiles.isEmpty()) {
            context.say("Warning: setup_cache (--cache-key) matches no file." + only);
            return null;
        }
        Optional<String> altered = Stream.concat(
                        split.made().stream().filter(name -> before.has(name) && !keyFiles.containsKey(name)),
                        outsideGit(split.after().removedSince(before)))
                .findFirst();
        altered.ifPresent(name -> context.say("Warning: The setup alters " + SandboxGit.textOf(name) + "." + only));
        return altered.isEmpty() ? key : null;
    }

    private boolean wouldReplace(String entry) {
        if (entry.endsWith("/")) {
            String folder = entry.substring(0, entry.length() - 1);
            return before.has(folder) && !before.hasFolder(folder);
        }
        return before.has(entry) && !keyFiles.containsKey(entry);
    }

    private static Stream<String> outsideGit(Stream<String> names) {
        return names.filter(name -> !name.equals(".git") && !name.startsWith(".git/"));
    }
}
