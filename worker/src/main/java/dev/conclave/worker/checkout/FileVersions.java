package dev.conclave.worker.checkout;

import dev.conclave.worker.evidence.Hunk;
import java.io.IOException;
import java.util.List;

/**
 * The texts behind a {@link Change}. A version is a mode and an object, as in its {@code before} and {@code after}, and a
 * text has one character for each byte.
 */
record FileVersions(SandboxGit git) {
    private static final long TEXT_BYTES = 2 << 20;
    private static final String PLAIN_FILE = "100";

    static boolean isPlainFile(String version) {
        return version.startsWith(PLAIN_FILE);
    }

    static String modeOf(String version) {
        return version.substring(0, version.indexOf(' '));
    }

    /** Empty for what is absent, a link, or too large to be source code. */
    String text(String version) throws IOException, InterruptedException {
        return isPlainFile(version) && Long.parseLong(git.run("cat-file", "-s", objectOf(version))) <= TEXT_BYTES
                ? git.run("cat-file", "blob", objectOf(version)) + "\n"
                : "";
    }

    String store(String text) throws IOException, InterruptedException {
        return "100644 " + git.feed(text, "hash-object", "-w", "--no-filters", "--stdin");
    }

    List<Hunk> hunks(Change change) throws IOException, InterruptedException {
        return between(plain(change.before()), plain(change.after()));
    }

    List<Hunk> hunks(String before, String after) throws IOException, InterruptedException {
        return between(store(before), store(after));
    }

    private List<Hunk> between(String before, String after) throws IOException, InterruptedException {
        return Hunk.parse(git.run("diff", "--text", "--no-ext-diff", "--unified=0", objectOf(before), objectOf(after)));
    }

    private String plain(String version) throws IOException, InterruptedException {
        return isPlainFile(version) ? version : store("");
    }

    private static String objectOf(String version) {
        return version.substring(version.indexOf(' ') + 1);
    }
}
