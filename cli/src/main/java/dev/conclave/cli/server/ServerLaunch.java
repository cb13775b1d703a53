package dev.conclave.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One {@code conclave serve} that this command started in the background. */
final class ServerLaunch {
    static final int IDLE_SECONDS = 60;

    private static final int INVALID_CONFIGURATION = 2;
    private static final int HOME_TAKEN = 3;
    private static final int SHOWN_LOG_BYTES = 8_192;

    private final Process process;
    private final Tail log;
    private final Tail output;

    /** What a file gains after it had that length. */
    private record Tail(Path file, long start) {
        /** Makes the file if need be, for the owner alone. */
        static Tail of(Path file) throws IOException {
            try (FileChannel channel = FileChannel.open(
                    file,
                    Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")))) {
                return new Tail(file, channel.size());
            }
        }

        /** The text under a heading, or nothing. */
        String quoted() {
            try (InputStream in = Files.newInputStream(file)) {
                long size = Files.size(file);
                // A log that has shrunk has been rolled.
                in.skipNBytes(Math.max(size < start ? 0 : start, size - SHOWN_LOG_BYTES));
                String text = new String(in.readAllBytes(), UTF_8).stripTrailing();
                return text.isEmpty() ? "" : "\nFrom " + file + ":\n" + text;
            } catch (IOException e) {
                return "\n" + file + " could not be read: " + e;
            }
        }
    }

    private ServerLaunch(Process process, Tail log, Tail output) {
        this.process = process;
        this.log = log;
        this.output = output;
    }

    static ServerLaunch start(ServerSetup setup, boolean lasting) {
        Path launcher = setup.launcher();
        if (launcher == null) {
            throw new ServerException("Cannot start a server from here. Use bin/conclave, or set CONCLAVE_URL.");
        }
        // In a session of its own, the server gets neither the terminal's Ctrl-C nor its hang-up.
        var command =
                new ArrayList<>(List.of("setsid", launcher.toAbsolutePath().toString(), "serve"));
        if (!lasting) {
            command.addAll(List.of("--idle-exit", Integer.toString(IDLE_SECONDS)));
        }
        command.add("--background");
        try {
            if (!Files.isDirectory(setup.home())) {
                Files.setPosixFilePermissions(
                        Files.createDirectories(setup.home()), PosixFilePermissions.fromString("rwx------"));
            }
            Tail log = Tail.of(logOf(setup.home()));
            // Not the log itself, which the server renames when it is full: the JVM's last words would be lost.
            Tail output = Tail.of(setup.home().resolve("server.out"));
            var builder = new ProcessBuilder(command)
                    .directory(setup.home().toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(
                            ProcessBuilder.Redirect.appendTo(output.file().toFile()))
                    .redirectErrorStream(true);
            builder.environment().putAll(setup.addedVariables());
            return new ServerLaunch(builder.start(), log, output);
        } catch (IOException e) {
            throw new ServerException("Could not start a server in " + setup.home(), e);
        }
    }

    static Path logOf(Path home) {
        return home.resolve("server.log");
    }

    /** Whether some server holds the home: one that is starting, serving or shutting down. */
    static boolean isHomeTaken(Path home) {
        Path file = home.resolve("server.lock");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            return channel.tryLock(0, Long.MAX_VALUE, true) == null;
        } catch (OverlappingFileLockException e) {
            return true;
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw new ServerException("Could not check " + file, e);
        }
    }

    /**
     * Whether it may yet serve. False if it gave way to another server.
     *
     * @throws ServerException with what it printed, if it has exited for any other reason
     */
    boolean isUnderWay() {
        if (process.isAlive()) {
            return true;
        }
        int status = process.exitValue();
        if (status == HOME_TAKEN) {
            return false;
        }
        throw new ServerException(
                "The server did not start (exit status " + status + ")." + log.quoted() + output.quoted(),
                status == INVALID_CONFIGURATION);
    }

    /** Ends it if another won the home: one that is slow to find that out could take the home after the winner's end. */
    void yieldTo(ServerRecord winner) {
        boolean won =
                process.pid() == winner.pid() || process.descendants().anyMatch(child -> child.pid() == winner.pid());
        if (!won) {
            process.destroy();
        }
    }
}
