package dev.conclave.runapi.calls;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Packet;
import dev.conclave.runapi.access.Caller;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Objects;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ObjectNode;

/** Runs a command in a live sandbox. The reply is one object, or on request a line for each piece of output. */
@RestController
final class ExecRoutes {
    private static final int KEPT_BYTES = 1 << 20;

    private final SandboxConnector sandboxes;

    ExecRoutes(SandboxConnector sandboxes) {
        this.sandboxes = sandboxes;
    }

    @PostMapping("/api/v1/runs/{id}/agents/{name}/exec")
    void exec(
            @PathVariable String id,
            @PathVariable String name,
            Caller caller,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        CallRequest.Exec exec = read(request);
        String accepted = Objects.requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT), "");
        try (PacketConnection wire =
                sandboxes.call(id, name, attempt -> new CallRequest(attempt, caller.id(), exec, null))) {
            var output = new CallOutput(wire);
            if (accepted.contains(MediaType.APPLICATION_NDJSON_VALUE)) {
                stream(output, response);
            } else {
                collect(output, response);
            }
        } catch (IOException callerHasGone) {
            // Closing the wire has stopped the command.
        }
    }

    private static CallRequest.Exec read(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(CallRequest.MOST_BYTES + 1);
        if (body.length > CallRequest.MOST_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The request is over 8 MiB. A command takes 4 MiB of input at most.");
        }
        return Document.parse(TextDecoder.decode(body, "body"), "body", 3).read(CallKeys::exec);
    }

    /** Each tick is an empty line, whose failure tells that the caller has gone. */
    private static void stream(CallOutput output, HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.APPLICATION_NDJSON_VALUE);
        response.setHeader("X-Accel-Buffering", "no");
        response.flushBuffer();
        CallOutcome end = output.relay(packet -> {
            String field = packet.type() == Packet.OUTPUT ? "stdout_base64" : "stderr_base64";
            ObjectNode piece = Json.MAPPER.createObjectNode().put(field, packet.payload());
            send(packet.type() == Packet.TICK ? "" : piece.toString(), response);
        });
        send(Json.MAPPER.writeValueAsString(end), response);
    }

    private static void collect(CallOutput output, HttpServletResponse response) throws IOException {
        var stdout = new ByteArrayOutputStream();
        var stderr = new ByteArrayOutputStream();
        CallOutcome end = output.relay(packet -> {
            ByteArrayOutputStream kept = packet.type() == Packet.OUTPUT ? stdout : stderr;
            kept.write(packet.payload(), 0, Math.min(packet.payload().length, KEPT_BYTES + 1 - kept.size()));
        });
        ObjectNode reply = Json.MAPPER.valueToTree(end);
        reply.put("stdout", textOf(stdout))
                .put("stderr", textOf(stderr))
                .put(
                        "truncated",
                        Math.max(stdout.size(), stderr.size()) > KEPT_BYTES
                                || end.ending().equals(CallOutcome.TOO_MUCH_OUTPUT));
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        send(reply.toString(), response);
    }

    private static String textOf(ByteArrayOutputStream kept) {
        return new String(kept.toByteArray(), 0, Math.min(kept.size(), KEPT_BYTES), UTF_8);
    }

    private static void send(String line, HttpServletResponse response) throws IOException {
        response.getOutputStream().write((line + "\n").getBytes(UTF_8));
        response.flushBuffer();
    }
}
