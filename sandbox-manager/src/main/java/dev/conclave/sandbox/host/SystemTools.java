package dev.conclave.sandbox.host;

import dev.conclave.sandbox.backend.SandboxException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** The programs that every Linux has, for what Java cannot do. */
final class SystemTools {
    private SystemTools() {}

    /** Never from the server's PATH: under a root server, {@code setpriv} runs as root. */
    static String path(String program) {
        return Stream.of("/usr/bin/", "/bin/")
                .map(folder -> folder + program)
                .filter(file -> Files.isExecutable(Path.of(file)))
                .findFirst()
                .orElseThrow(() -> new SandboxException(
                        "The program " + program + " is missing. Install the packages util-linux and coreutils."));
    }

    /** Signals those of the processes that still exist. */
    static void signal(String signal, Collection<Long> pids) {
        if (!pids.isEmpty()) {
            var arguments = new ArrayList<>(List.of("-c", "kill -s " + signal + " \"$@\"", "sh"));
            pids.forEach(pid -> arguments.add(pid.toString()));
            succeeds("sh", arguments);
        }
    }

    /**
     * Removes what an agent left, which may have folders with no permissions, paths longer than the kernel takes, and
     * links to anywhere. Java's own file walk fails on the first two.
     */
    static void removeTree(Path folder) {
        List<String> removal = List.of("-rf", "--", folder.toString());
        if (!succeeds("rm", removal)) {
            succeeds("chmod", List.of("-R", "u+rwX", "--", folder.toString()));
            if (!succeeds("rm", removal)) {
                throw new SandboxException("Could not remove " + folder + ". Look at what is left in it.");
            }
        }
    }

    /** Copies a folder into an empty one. Where the file system has reflinks, the two share their blocks. */
    static void copyTree(Path from, Path to) {
        if (!succeeds("cp", List.of("-aT", "--reflink=auto", "--", from.toString(), to.toString()))) {
            throw new SandboxException("Could not copy " + from + ". The disk may be full.");
        }
    }

    private static boolean succeeds(String program, List<String> arguments) {
        var builder = new ProcessBuilder(path(program))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.command().addAll(arguments);
        builder.environment().clear();
        try {
            return builder.start().onExit().join().exitValue() == 0;
        } catch (IOException e) {
            throw new SandboxException("Could not run " + program + ": " + e.getMessage(), e);
        }
    }
}
