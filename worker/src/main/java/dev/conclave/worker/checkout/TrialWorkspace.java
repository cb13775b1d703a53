package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.FileNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Switches the workspace from one set of tests to the next, in place. What a run of the check left is removed unless git
 * ignores it, so a build stays warm, as it does in a developer's own checkout.
 */
final class TrialWorkspace {
    private final PatchRepository patches;
    private final Path workspace;
    private final Path spared;
    private final String sparedRules;
    private Map<String, String> shown;
    private Instant lastWritten = Instant.now();

    /** To be made while the workspace has those changes, and before the check has run. */
    TrialWorkspace(JobContext context, PatchRepository patches, List<Change> changes)
            throws IOException, InterruptedException {
        this.patches = patches;
        workspace = context.workspace();
        spared = context.file("spared");
        shown = versionsIn(changes);
        sparedRules = patches.git().items("ls-files", "-z", "--others", "--directory", "--exclude-standard").stream()
                .map(path -> "/" + path.replaceAll("[\\\\*?\\[ ]", "\\\\$0").replace('\n', '?') + "\n")
                .collect(Collectors.joining());
    }

    /** Equal for two lists that give the same files. */
    static Map<String, String> versionsIn(List<Change> changes) {
        var originals = new HashMap<String, String>();
        var versions = new HashMap<String, String>();
        for (Change change : changes) {
            originals.putIfAbsent(change.path(), change.before());
            versions.put(change.path(), change.after());
        }
        versions.entrySet().removeAll(originals.entrySet());
        return versions;
    }

    void show(List<Change> changes) throws IOException, InterruptedException {
        Files.writeString(spared, sparedRules, ISO_8859_1);
        patches.show(changes);
        patches.git().run("-c", "core.excludesFile=" + FileNames.text(spared), "clean", "--force", "-d", "--quiet");
        Map<String, String> previous = shown;
        Map<String, String> next = versionsIn(changes);
        shown = next;
        markAsNew(Stream.concat(previous.keySet().stream(), next.keySet().stream())
                .distinct()
                .filter(path -> !previous.getOrDefault(path, "").equals(next.getOrDefault(path, "")))
                .toList());
    }

    /** Python trusts a compiled file whose source has the same size and second, so no two versions share a second. */
    private void markAsNew(List<String> paths) throws IOException {
        Instant now = Instant.now();
        lastWritten = now.isAfter(lastWritten.plusSeconds(1)) ? now : lastWritten.plusSeconds(1);
        for (String path : paths) {
            Path file = FileNames.resolve(workspace, SandboxGit.textOf(path));
            if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                Files.setLastModifiedTime(file, FileTime.from(lastWritten));
            }
        }
    }
}
