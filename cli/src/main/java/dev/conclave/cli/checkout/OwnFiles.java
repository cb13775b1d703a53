package dev.conclave.cli.checkout;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.process.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Conclave's own state, configuration and secrets, which must not reach an agent even where they lie in a repository. */
public record OwnFiles(Path home, Path configFile) {
    private static final String SECRETS = "secrets.yaml";
    private static final String CONFIGURATION = "conclave.yaml";
    private static final Pattern NAMED_FILE =
            Pattern.compile("\\b(extends|private_key_file)\"?\\s*:\\s*[\"']?([^\"',}#\\r\\n]+)");

    /** Those of them that are below the folder, relative to it.  */
    List<String> within(Path top) throws IOException {
        var all = new LinkedHashSet<Path>(List.of(home));
        if (real(home).equals(top)) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    top + " is Conclave's home, which holds its secrets. Set CONCLAVE_HOME to another folder.");
        }
        addConfiguration(configFile, all);
        if (Files.exists(top.resolve(CONFIGURATION))) {
            addConfiguration(top.resolve(CONFIGURATION), all);
        }
        var inside = new LinkedHashSet<String>();
        for (Path path : all) {
            Path real = real(path);
            if (real.startsWith(top) && !real.equals(top)) {
                inside.add(top.relativize(real).toString());
            }
        }
        return List.copyOf(inside);
    }

    /** Whether an untracked file is taken for another home's, by its name. */
    static boolean looksOwn(String path) {
        return Stream.of(SECRETS, CONFIGURATION, "admin.token").anyMatch(name -> ("/" + path).endsWith("/" + name));
    }

    private static void addConfiguration(Path file, Set<Path> all) throws IOException {
        if (!all.add(file.normalize())) {
            return;
        }
        all.add(file.resolveSibling(SECRETS));
        if (Files.isRegularFile(file)) {
            for (Matcher named = NAMED_FILE.matcher(new String(Files.readAllBytes(file), UTF_8)); named.find(); ) {
                Path other = file.resolveSibling(named.group(2).strip());
                if (named.group(1).equals("extends")) {
                    addConfiguration(other, all);
                } else {
                    all.add(other);
                }
            }
        }
    }

    private static Path real(Path path) throws IOException {
        Path parent = path.getParent();
        return Files.exists(path) || parent == null
                ? path.toRealPath()
                : real(parent).resolve(path.getFileName()).normalize();
    }
}
