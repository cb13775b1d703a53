package dev.conclave.cli.checkout;

import java.util.List;
import java.util.stream.Stream;

/**
 * Where what is sent of a checkout differs from what git would commit. A pattern is read as in a {@code .gitignore} at
 * the root, and an exclusion outranks an inclusion.
 *
 * @param include files that are sent though git ignores them
 * @param exclude files that are not sent, tracked or not
 */
public record FileSelection(List<String> include, List<String> exclude) {
    /** The same choice, as seen from a submodule at that path. */
    FileSelection within(String folder) {
        return new FileSelection(within(folder, include), within(folder, exclude));
    }

    /** The exclusions as git's pathspecs, which cannot otherwise say "at any depth" or "and all below". */
    List<String> excludedPathspecs() {
        return exclude.stream()
                .map(pattern -> (isAnchored(pattern) ? "" : "**/") + pattern.replaceAll("^/|/$", ""))
                .flatMap(glob -> Stream.of(":(glob)" + glob, ":(glob)" + glob + "/**"))
                .toList();
    }

    static boolean isAnchored(String pattern) {
        return pattern.substring(0, pattern.length() - 1).contains("/");
    }

    private static List<String> within(String folder, List<String> patterns) {
        return patterns.stream()
                .flatMap(pattern -> {
                    String rooted = pattern.replaceFirst("^/", "");
                    if (!isAnchored(pattern) || rooted.startsWith("**/")) {
                        return Stream.of(pattern);
                    }
                    return Stream.of(rooted)
                            .filter(path -> path.startsWith(folder + "/") && path.length() > folder.length() + 1)
                            .map(path -> path.substring(folder.length()));
                })
                .toList();
    }
}
