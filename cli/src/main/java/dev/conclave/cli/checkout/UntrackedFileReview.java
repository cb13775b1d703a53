package dev.conclave.cli.checkout;

import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names the untracked files that the user may not mean to hand to agents: nobody has ever chosen to share them. */
final class UntrackedFileReview {
    private static final long LARGE_BYTES = 10L << 20;
    private static final int MAX_NAMED = 10;
    private static final Pattern SECRET = Pattern.compile(String.join(
            "|",
            "\\.env(rc|[._-].*)?",
            ".*\\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate(\\.backup)?|token|secrets?)",
            "id_(rsa|dsa|ecdsa|ed25519).*",
            "\\.(npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials|dev\\.vars)",
            ".*kubeconfig.*",
            ".*(credentials?|secrets?|service[_-]?account)([._-].*)?\\.(json|ya?ml|toml|ini|txt|properties|xml|csv)",
            "credentials"));
    private static final Pattern HARMLESS = Pattern.compile(".*[._-](example|sample|template|dist|pub)");

    private UntrackedFileReview() {}

    /** The names are relative to the top of the checkout. */
    static void warn(Path top, List<String> names, Consumer<String> warnings) {
        name(names.stream().filter(UntrackedFileReview::looksSecret).toList(), "may hold secrets", top, warnings);
        name(names.stream().filter(name -> sizeOf(top, name) >= LARGE_BYTES).toList(), "are large", top, warnings);
    }

    private static boolean looksSecret(String path) {
        String name = path.substring(path.lastIndexOf('/') + 1).toLowerCase(Locale.ROOT);
        return SECRET.matcher(name).matches() && !HARMLESS.matcher(name).matches();
    }

    private static void name(List<String> files, String trait, Path top, Consumer<String> warnings) {
        if (!files.isEmpty()) {
            String named = files.stream()
                    .limit(MAX_NAMED)
                    .map(name ->
                            sizeOf(top, name) < LARGE_BYTES ? name : name + " (" + (sizeOf(top, name) >> 20) + " MiB)")
                    .collect(Collectors.joining(", "));
            String first = files.getFirst();
            warnings.accept("Untracked files that " + trait + " will be sent to the agents: " + named
                    + (files.size() > MAX_NAMED ? " and " + (files.size() - MAX_NAMED) + " more" : "")
                    + ". Leave one out with --exclude "
                    + (first.matches("[\\w./-]+") ? first : "'" + first.replace("'", "'\\''") + "'"));
        }
    }

    /** 0 for a name that this process's locale cannot spell. */
    private static long sizeOf(Path top, String name) {
        return new File(top.toFile(), name).length();
    }
}
