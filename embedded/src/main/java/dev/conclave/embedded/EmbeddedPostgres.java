package dev.conclave.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Postgres server as a child process, which syncs every commit, asks for a password and ends when this process does.
 * One that dies before that is started again.
 *
 * <p>Only the binaries come from zonky. Its launcher is made for tests, and does none of that.
 */
public final class EmbeddedPostgres implements AutoCloseable {
    public static final String USER = "conclave";

    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedPostgres.class);
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final Duration RESTART_DELAY = Duration.ofSeconds(2);

    /** Runs the server until standard input closes, which the kernel sees to even when this process is killed. */
    private static final String SUPERVISOR = """
            trap '' INT TERM HUP
            exec 3<&0
            "$@" </dev/null 3<&- &
            server=$!
            { read -r _ <&3; kill -INT "$server"; } &
            wait "$server"
            """;

    private final int port;
    private volatile Process supervisor;
    private boolean closed;

    private EmbeddedPostgres(Process supervisor, int port) {
        this.supervisor = supervisor;
        this.port = port;
    }

    /**
     * Starts the database in the folder, or a new one. The caller must be the folder's only user.
     *
     * @param programs where to keep the unpacked programs
     */
    public static EmbeddedPostgres start(Path folder, Path programs, String password)
            throws IOException, InterruptedException {
        PostgresPrograms postgres = PostgresPrograms.in(programs);
        Path data = Files.createDirectories(folder).resolve("data");
        Path log = folder.resolve("postgres.log");
        if (Files.isDirectory(data)) {
            stopLeftover(postgres, data, log);
        } else {
            initialise(postgres, data, log, password);
        }
        int port = Loopback.freePorts(1).getFirst();
        // In a session of its own, the server is not stopped under the services by a terminal's Ctrl-C.
        var command = new ArrayList<>(List.of("setsid", "sh", "-c", SUPERVISOR, "postgres-supervisor"));
        command.addAll(postgres.command(
                "postgres",
                "-D",
                data.toString(),
                "--port=" + port,
                "--listen_addresses=" + Loopback.HOST,
                "--unix_socket_directories=",
                "--dynamic_shared_memory_type=mmap"));
        var server = new EmbeddedPostgres(launch(command, log), port);
        server.awaitReady(password, log);
        Thread.ofPlatform().daemon().name("postgres-watch").start(() -> server.keepRunning(command, log));
        return server;
    }

    public int port() {
        return port;
    }

    public String url(String database) {
        return "jdbc:postgresql://" + Loopback.HOST + ":" + port + "/" + database;
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        supervisor.getOutputStream().close();
        try {
            supervisor.waitFor(PATIENCE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void keepRunning(List<String> command, Path log) {
        try {
            do {
                supervisor.waitFor();
                Thread.sleep(RESTART_DELAY);
            } while (restart(command, log));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** False once it is closed. */
    private synchronized boolean restart(List<String> command, Path log) {
        if (!closed) {
            try {
                // The new server begins a new log, so the end of the old one is kept here.
                List<String> lines =
                        new String(Files.readAllBytes(log), UTF_8).lines().toList();
                LOG.atError()
                        .addKeyValue("last_lines", lines.subList(Math.max(0, lines.size() - 3), lines.size()))
                        .log("The embedded Postgres has died, and is started again");
                supervisor = launch(command, log);
            } catch (IOException e) {
                LOG.atError()
                        .addKeyValue("cause", e.toString())
                        .log("Could not start the embedded Postgres, and will try again");
            }
        }
        return !closed;
    }

    private static void initialise(PostgresPrograms postgres, Path data, Path log, String password)
            throws IOException, InterruptedException {
        // Made under another name, so that a start that is cut short leaves no half database to be opened.
        Path partial = Files.createTempDirectory(data.getParent(), "initialising-");
        Path passwordFile = Files.writeString(Files.createTempFile(data.getParent(), "password-", ""), password);
        try {
            List<String> initdb = postgres.command(
                    "initdb",
                    "--pgdata=" + partial,
                    "--username=" + USER,
                    "--pwfile=" + passwordFile,
                    "--auth=scram-sha-256",
                    "--encoding=UTF8",
                    "--locale=C",
                    "--locale-provider=builtin",
                    "--builtin-locale=C.UTF-8");
            if (launch(initdb, log).waitFor() != 0) {
                throw failure("could not create its database", log);
            }
        } finally {
            Files.delete(passwordFile);
        }
        Files.move(partial, data, StandardCopyOption.ATOMIC_MOVE);
    }

    /** The server of a killed process may still be shutting down; after a reboot its id may be another program's. */
    private static void stopLeftover(PostgresPrograms postgres, Path data, Path log)
            throws IOException, InterruptedException {
        Path pidFile = data.resolve("postmaster.pid");
        String pid;
        try {
            pid = Files.readString(pidFile).lines().findFirst().orElse("");
        } catch (NoSuchFileException e) {
            return;
        }
        Path directory = Path.of("/proc", pid, "cwd");
        if (Files.exists(directory) && Files.isSameFile(directory, data)) {
            launch(postgres.command("pg_ctl", "stop", "--pgdata=" + data, "--mode=fast"), log)
                    .waitFor();
        } else {
            Files.deleteIfExists(pidFile);
        }
    }

    private static Process launch(List<String> command, Path log) throws IOException {
        var builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().keySet().retainAll(Set.of("PATH"));
        return builder.start();
    }

    private void awaitReady(String password, Path log) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            try (Connection _ = DriverManager.getConnection(url("postgres"), USER, password)) {
                return;
            } catch (SQLException e) {
                boolean wrongPassword = "28P01".equals(e.getSQLState());
                if (wrongPassword || !supervisor.isAlive() || Instant.now().isAfter(deadline)) {
                    close();
                    throw failure("did not start: " + e.getMessage(), log);
                }
                Thread.sleep(25);
            }
        }
    }

    private static IOException failure(String what, Path log) throws IOException {
        return new IOException(
                "The embedded Postgres " + what + "\n" + Files.readString(log).strip());
    }
}
