package dev.conclave.sandbox.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.e2b.E2bHttp.Retry;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * The daemon in one sandbox, as {@code packages/envd/spec} of {@code e2b-dev/infra} has it. An agent can take it over, so
 * it never sees the API's key, and its replies are not trusted.
 */
final class Envd {
    static final int PORT = 49_983;

    private static final Duration UPLOAD_PATIENCE = Duration.ofMinutes(3);
    private static final int ENVELOPE = 5;

    /** How a command ended, with its two streams as one. */
    record Result(int code, String output) {}

    private final E2bHttp wire;
    private final URI url;
    private final Vm vm;

    Envd(E2bHttp wire, E2bSettings settings, Vm vm) {
        if (!vm.token().matches("[!-~]+")) {
            throw new SandboxException("E2B gave the sandbox no access token, so anyone could enter it. Build the"
                    + " template again, for a newer envd.");
        }
        this.wire = wire;
        this.vm = vm;
        url = settings.envdUrl(vm);
    }

    /** As a form, which every version of the daemon takes. The file will be root's. */
    void upload(Path file, String target) throws FileNotFoundException {
        String boundary = Tokens.random();
        HttpRequest request = request("/files?username=root&path=" + URLEncoder.encode(target, UTF_8))
                .header("Content-Type", "multipart/form-data; boundary=" + boundary)
                .POST(BodyPublishers.concat(
                        BodyPublishers.ofString("--" + boundary
                                + "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"upload\"\r\n\r\n"),
                        BodyPublishers.ofFile(file),
                        BodyPublishers.ofString("\r\n--" + boundary + "--\r\n")))
                .build();
        require("take a file", wire.send(request, UPLOAD_PATIENCE, Retry.ANY_PASSING_FAULT));
    }

    /** Runs a command to its end: {@code process.Process/Start}, a server stream of the Connect protocol, in JSON. */
    Result run(String user, List<String> command, Map<String, String> variables, Duration patience) {
        byte[] message = Json.MAPPER.writeValueAsBytes(Map.of(
                "process",
                Map.of("cmd", command.getFirst(), "args", command.subList(1, command.size()), "envs", variables),
                "stdin",
                false));
        HttpRequest request = request("/process.Process/Start")
                .header("Content-Type", "application/connect+json")
                .header("Connect-Protocol-Version", "1")
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString((user + ":").getBytes(UTF_8)))
                .POST(BodyPublishers.ofByteArray(ByteBuffer.allocate(ENVELOPE + message.length)
                        .put((byte) 0)
                        .putInt(message.length)
                        .put(message)
                        .array()))
                .build();
        HttpResponse<byte[]> reply = wire.send(request, patience, Retry.IF_NOT_DONE);
        require("run a command", reply);
        return resultOf(reply.body());
    }

    /** Protobuf's JSON leaves out a field that has its default, such as the exit code 0. */
    static Result resultOf(byte[] stream) {
        var output = new ByteArrayOutputStream();
        try {
            for (ByteBuffer rest = ByteBuffer.wrap(stream); rest.remaining() >= ENVELOPE; ) {
                int length = rest.getInt(rest.position() + 1);
                int start = rest.position() + ENVELOPE;
                rest.position(start + length);
                JsonNode message = Json.MAPPER.readTree(stream, start, length);
                if (message.has("error")) {
                    throw new SandboxException("E2B's daemon would not run a command: "
                            + tail(message.at("/error/message").asString("")));
                }
                for (JsonNode bytes : message.at("/event/data")) {
                    output.writeBytes(Base64.getDecoder().decode(bytes.asString()));
                }
                if (message.at("/event/end").isObject()) {
                    return new Result(message.at("/event/end/exitCode").asInt(0), tail(output.toString(UTF_8)));
                }
            }
        } catch (JacksonException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new SandboxException("The reply of E2B's daemon cannot be read.", e);
        }
        throw new SandboxException("E2B's daemon broke off before the command had ended.");
    }

    private static String tail(String text) {
        return text.substring(Math.max(0, text.length() - 4096));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(url + path))
                .header("E2b-Sandbox-Id", vm.id())
                .header("E2b-Sandbox-Port", String.valueOf(PORT))
                .header("X-Access-Token", vm.token());
    }

    private void require(String purpose, HttpResponse<byte[]> reply) {
        if (reply.statusCode() != 200) {
            throw new SandboxException(
                    "E2B's daemon would not " + purpose + " (" + E2bHttp.complaint(reply, vm.token()) + ").");
        }
    }
}
