package dev.conclave.cli.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.process.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The user's git, with no hook or monitor of the repository's. Input and output are strings with one character for each
 * byte, so that a file name passes through whatever its encoding.
 */
record LocalGit(Path directory, Map<String, String> environment) {
    private static final List<String> COMMAND = List.of(
            "git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "core.hooksPath=/dev/null",
            "-c",
            "core.splitIndex=false",
            "-c",
            "gc.auto=0");

    /** Git sets these for a hook, and they would lead away from the repository that was named. */
    private static final Set<String> REDIRECTIONS = Set.of(
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_OBJECT_DIRECTORY",
            "GIT_COMMON_DIR",
            "GIT_PREFIX",
            "GIT_NAMESPACE");

    record Ending(int status, String output, String errors) {
        boolean succeeded() {
            return status == 0;
        }
    }

    static LocalGit in(Path directory, Map<String, String> environment) {
        var kept = new HashMap<>(environment);
        kept.keySet().removeAll(REDIRECTIONS);
        kept.put("GIT_LITERAL_PATHSPECS", "1");
        return new LocalGit(directory, kept);
    }

    static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    static String textOf(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    LocalGit with(String variable, String value) {
        var more = new HashMap<>(environment);
        more.put(variable, value);
        return new LocalGit(directory, more);
    }

    /** What it prints, without the last line break. */
    String run(String... arguments) {
        return feed("", arguments);
    }

    String feed(String input, String... arguments) {
        Ending ending = attemptWith(input, arguments);
        if (!ending.succeeded()) {
            throw new CommandFailure(
                    CommandFailure.FAILED, "git " + arguments[0] + " failed in " + directory + ":\n" + ending.errors());
        }
        return ending.output();
    }

    /** The items of an output that {@code -z} separates. */
    List<String> items(String... arguments) {
        return Pattern.compile("\0")
                .splitAsStream(run(arguments))
                .filter(item -> !item.isEmpty())
                .toList();
    }

    /** A file or folder of git's own, such as {@code index}, wherever this checkout keeps it. */
    Path pathInGit(String name) {
        return directory.resolve(textOf(run("rev-parse", "--git-path", name)));
    }

    Ending attempt(String... arguments) {
        return attemptWith("", arguments);
    }

    private Ending attemptWith(String input, String... arguments) {
        var builder = new ProcessBuilder(
                        Stream.concat(COMMAND.stream(), Stream.of(arguments)).toList())
                .directory(directory.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            CompletableFuture<String> output = readAll(process.getInputStream());
            CompletableFuture<String> errors = readAll(process.getErrorStream());
            try (OutputStream pipe = process.getOutputStream()) {
                pipe.write(input.getBytes(ISO_8859_1));
            } catch (IOException readsNoMore) {
                // Its exit status tells whether that is a fault.
            }
            return new Ending(
                    process.onExit().join().exitValue(),
                    output.join().replaceFirst("\n\\z", ""),
                    textOf(errors.join()).strip());
        } catch (IOException e) {
            throw new CommandFailure(
                    CommandFailure.FAILED,
                    "A local repository needs git, which could not be started. Install it, and put it on the PATH.\n"
                            + e.getMessage());
        }
    }

    private static CompletableFuture<String> readAll(InputStream stream) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (stream) {
                        return new String(stream.readAllBytes(), ISO_8859_1);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> Thread.ofPlatform().daemon().start(task));
    }
}
