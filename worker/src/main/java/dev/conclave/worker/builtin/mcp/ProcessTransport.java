package dev.conclave.worker.builtin.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.Session;
import dev.conclave.worker.builtin.gateway.Blocking;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** A server in the sandbox, with one message on each line of its standard input and output. */
final class ProcessTransport implements McpTransport {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int MAX_LINE_BYTES = 8 << 20;

    private final Process process;

    ProcessTransport(List<String> command, Session session) throws IOException {
        // The JVM would look for the program on its own PATH, and env looks on the agent's.
        var builder = new ProcessBuilder(Stream.concat(Stream.of("/usr/bin/env", "--"), command.stream())
                        .toList())
                .directory(session.directory().toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().clear();
        builder.environment().putAll(session.environment());
        process = builder.start();
    }

    /** A server that has failed once is ended, since a read that was given up would take its next answer. */
    @Override
    public JsonFields send(JsonFields message) throws IOException, InterruptedException {
        try {
            return Blocking.call(PATIENCE, () -> {
                write(message);
                return message.get("id") == null ? JsonFields.EMPTY : answerTo(message);
            });
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    private JsonFields answerTo(JsonFields request) throws IOException, InterruptedException {
        while (true) {
            JsonFields message = JsonFields.of(WorkerJson.parse(readLine()).orElse(null));
            String method = message.text("method");
            if (method == null && Objects.equals(message.text("id"), request.text("id"))) {
                return message;
            }
            if (method != null && message.get("id") != null) {
                JsonFields reply = JsonFields.EMPTY.with("jsonrpc", "2.0").with("id", message.get("id"));
                JsonFields refusal =
                        JsonFields.EMPTY.with("code", -32601).with("message", "This client takes no requests.");
                write(method.equals("ping") ? reply.with("result", JsonFields.EMPTY) : reply.with("error", refusal));
            }
        }
    }

    private void write(JsonFields message) throws IOException, InterruptedException {
        OutputStream input = process.getOutputStream();
        try {
            input.write((WorkerJson.write(message) + "\n").getBytes(UTF_8));
            input.flush();
        } catch (IOException closed) {
            throw ended();
        }
    }

    private String readLine() throws IOException, InterruptedException {
        InputStream output = process.getInputStream();
        var line = new ByteArrayOutputStream();
        for (int next = output.read(); next != '\n'; next = output.read()) {
            if (next < 0) {
                throw ended();
            }
            if (line.size() == MAX_LINE_BYTES) {
                throw new IOException("Its answer has more than 8 MiB.");
            }
            line.write(next);
        }
        return line.toString(UTF_8);
    }

    private IOException ended() throws InterruptedException {
        int status = process.waitFor();
        return new IOException(
                status == 127 ? "Its program was not found." : "It has ended with status " + status + ".");
    }
}
