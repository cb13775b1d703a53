package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The live sandbox of one agent. Each call is recorded in the run's audit trail, and waits a while for one that is starting. */
public final class SandboxClient {
    private final Http http;
    private final String path;

    SandboxClient(Http http, String path) {
        this.http = http;
        this.path = path;
    }

    /**
     * Runs a command beside the agent, and writes its output as it comes.
     *
     * @param timeout null for the server's default
     * @throws IOException if the output cannot be written, which stops the command
     */
    public CallEnd exec(
            List<String> command, byte[] input, @Nullable Duration timeout, OutputStream out, OutputStream err)
            throws IOException {
        JsonObject request = JsonObject.empty()
                .with("command", command)
                .with("stdin_base64", Base64.getEncoder().encodeToString(input))
                .withOptional("timeout_seconds", timeout == null ? null : timeout.toSeconds());
        try (var lines = new BufferedReader(new InputStreamReader(http.postForLines(path + "/exec", request), UTF_8))) {
            for (Optional<JsonObject> line = next(lines); line.isPresent(); line = next(lines)) {
                JsonObject piece = line.get();
                if (piece.text("ending").isPresent()) {
                    return CallEnd.from(piece);
                }
                write(piece, "stdout_base64", out);
                write(piece, "stderr_base64", err);
            }
            return CallEnd.BROKEN;
        }
    }

    /** Writes the changes that the agent has made to the repository so far, as a patch. It is recorded as a command. */
    public CallEnd diff(OutputStream patch, OutputStream err) throws IOException {
        return exec(List.of("conclave-diff"), new byte[0], null, patch, err);
    }

    /**
     * Attaches to the sandbox's terminal, in place of whoever had it.
     *
     * @param replay whether the last output of a program that is already running comes first
     */
    public Terminal terminal(int rows, int columns, boolean replay, OutputStream screen) {
        return Terminal.open(
                http, path + "/terminal?rows=" + rows + "&columns=" + columns + "&replay=" + replay, screen);
    }

    private Optional<JsonObject> next(BufferedReader lines) {
        try {
            return Optional.ofNullable(lines.readLine())
                    .map(line -> line.isEmpty() ? JsonObject.empty() : http.parse(line));
        } catch (IOException e) {
            throw new ConnectionException(http.server(), e);
        }
    }

    private static void write(JsonObject piece, String field, OutputStream to) throws IOException {
        Optional<String> bytes = piece.text(field);
        if (bytes.isPresent()) {
            to.write(Base64.getDecoder().decode(bytes.get()));
            to.flush();
        }
    }
}
