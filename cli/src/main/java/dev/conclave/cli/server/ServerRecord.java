package dev.conclave.cli.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.client.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a running server leaves in {@code server.json}, so that commands find it and know what it was started with. */
public final class ServerRecord {
    private static final String FILE = "server.json";

    private final ProcessIdentity process;
    private final @Nullable URI url;
    private final boolean exitsWhenIdle;
    private final Fingerprint fingerprint;

    ServerRecord(ProcessIdentity process, @Nullable URI url, boolean exitsWhenIdle, Fingerprint fingerprint) {
        this.process = process;
        this.url = url;
        this.exitsWhenIdle = exitsWhenIdle;
        this.fingerprint = fingerprint;
    }

    /**
     * Records this process as the home's server. Call it once the server is healthy, while holding the home's lock.
     *
     * @param url where it serves the API; null if it runs only other services
     * @param files those that its configuration depends on, existing or not; the first is the configuration file
     * @param variables the names of the environment variables that its configuration depends on
     */
    public static void announce(
            Path home, @Nullable URI url, boolean exitsWhenIdle, List<Path> files, Set<String> variables) {
        ProcessIdentity self = ProcessIdentity.of(ProcessHandle.current().pid())
                .orElseThrow(() -> new ServerException("Could not find the start time of this process."));
        new ServerRecord(self, url, exitsWhenIdle, Fingerprint.take(files, variables, System.getenv())).write(home);
    }

    /** Removes the record. Call it as the first step of shutting down, so that no command turns to this server. */
    public static void withdraw(Path home) {
        try {
            Files.deleteIfExists(home.resolve(FILE));
        } catch (IOException e) {
            throw new ServerException("Could not remove " + home.resolve(FILE), e);
        }
    }

    /** The record of the home's server, unless there is none, it is damaged, or its process has ended. */
    static Optional<ServerRecord> ofLiveServer(Path home) {
        try {
            JsonObject json = JsonObject.parse(new String(Files.readAllBytes(home.resolve(FILE)), UTF_8));
            return Optional.of(from(json)).filter(record -> record.process.isAlive());
        } catch (NoSuchFileException | IllegalArgumentException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw new ServerException("Could not read " + home.resolve(FILE), e);
        }
    }

    /** Where it serves the API. A command that needs one fails here when the server has none. */
    public URI url() {
        if (url == null) {
            throw new ServerException("The server of this home (pid " + pid()
                    + ") does not run run-api. Set CONCLAVE_URL to the one that does.");
        }
        return url;
    }

    public boolean servesApi() {
        return url != null;
    }

    public long pid() {
        return process.pid();
    }

    /** Whether a command started it for its own need, rather than the user by {@code start} or {@code serve}. */
    public boolean exitsWhenIdle() {
        return exitsWhenIdle;
    }

    ProcessIdentity process() {
        return process;
    }

    Fingerprint fingerprint() {
        return fingerprint;
    }

    void write(Path home) {
        JsonObject json = JsonObject.empty()
                .with("url", url == null ? "" : url.toString())
                .with("pid", process.pid())
                .with("start_time", process.startTime())
                .with("exits_when_idle", exitsWhenIdle)
                .with("files", fingerprint.files().stream().map(Path::toString).toList())
                .with("variables", fingerprint.variables())
                .with("salt", fingerprint.salt())
                .with("sha256", fingerprint.sha256());
        try {
            // A temporary file is created with mode 0600.
            Path partial = Files.createTempFile(home, FILE, ".partial");
            Files.writeString(partial, json.toPrettyString() + "\n");
            Files.move(partial, home.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new ServerException("Could not write " + home.resolve(FILE), e);
        }
    }

    private static ServerRecord from(JsonObject json) {
        return new ServerRecord(
                new ProcessIdentity(
                        json.whole("pid").orElse(0L), json.text("start_time").orElse("")),
                json.text("url")
                        .filter(text -> !text.isEmpty())
                        .map(URI::create)
                        .orElse(null),
                json.flag("exits_when_idle").orElse(false),
                new Fingerprint(
                        json.texts("files").stream().map(Path::of).toList(),
                        json.texts("variables"),
                        json.text("salt").orElse(""),
                        json.text("sha256").orElse("")));
    }
}
