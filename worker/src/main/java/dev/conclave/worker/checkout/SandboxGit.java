package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.Sentences;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.forge.OutageRetry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The sandbox's git. Its input and output are strings with one character for each byte, so that a file name passes
 * through whatever its encoding.
 */
record SandboxGit(Path directory, Map<String, String> environment) {
    /** In {@code info/attributes}, which outranks every {@code .gitattributes}: files are taken byte for byte. */
    static final String NO_CONVERSION = "* -text -ident -working-tree-encoding\n";

    /**
     * What git prints for a connection that broke, and for the gateway's "not now". The last is the gateway's answer to a
     * push that had landed before its connection broke: git itself sends that again, with its old view of the branch.
     */
    private static final Pattern OUTAGE = Pattern.compile(
            "returned error: 503|HTTP 503|Empty reply from server|(Recv|Send) failure|RPC failed; curl|early EOF"
                    + "|transfer closed|" + Sentences.FETCH_FIRST);

    /** Git that reads no configuration but the repository's own. */
    static SandboxGit unconfigured(Path directory, Path gitDirectory) {
        return new SandboxGit(
                directory,
                Map.of(
                        "PATH", "/usr/local/bin:/usr/bin:/bin",
                        "GIT_DIR", FileNames.text(gitDirectory),
                        "GIT_CONFIG_NOSYSTEM", "1",
                        "GIT_ATTR_NOSYSTEM", "1"));
    }

    static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    static String textOf(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    SandboxGit with(String variable, String value) {
        var more = new HashMap<>(environment);
        more.put(variable, value);
        return new SandboxGit(directory, more);
    }

    SandboxGit signedBy(String name) {
        return with("GIT_AUTHOR_NAME", name)
                .with("GIT_AUTHOR_EMAIL", emailOf(name))
                .with("GIT_COMMITTER_NAME", name)
                .with("GIT_COMMITTER_EMAIL", emailOf(name));
    }

    static String emailOf(String name) {
        return name + "@conclave.invalid";
    }

    /** What it prints, without the last line break. */
    String run(String... arguments) throws IOException, InterruptedException {
        return feed("", arguments);
    }

    /** Runs a command that calls the forge and is safe to repeat, as often as an outage of the gateway makes it fail. */
    void call(Timing timing, String... arguments) throws IOException, InterruptedException {
        OutageRetry.outlast(
                timing,
                fault -> OUTAGE.matcher(String.valueOf(fault.getMessage())).find(),
                () -> run(arguments));
    }

    String feed(String input, String... arguments) throws IOException, InterruptedException {
        var output = new ByteArrayOutputStream();
        program(arguments).run(new ByteArrayInputStream(input.getBytes(ISO_8859_1)), output);
        String printed = output.toString(ISO_8859_1);
        return printed.endsWith("\n") ? printed.substring(0, printed.length() - 1) : printed;
    }

    /** Empty where it exits with an error. */
    Optional<String> attempt(String... arguments) throws IOException, InterruptedException {
        try {
            return Optional.of(run(arguments));
        } catch (Program.FailedException e) {
            return Optional.empty();
        }
    }

    /** The items of an output that {@code -z} separates. */
    List<String> items(String... arguments) throws IOException, InterruptedException {
        return Pattern.compile("\0")
                .splitAsStream(run(arguments))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    void into(Path file, String... arguments) throws IOException, InterruptedException {
        try (OutputStream output = Files.newOutputStream(file)) {
            program(arguments).run(InputStream.nullInputStream(), output);
        }
    }

    private Program program(String... arguments) {
        return new Program(Stream.concat(Stream.of("git"), Stream.of(arguments)).toList(), directory, environment);
    }
}
