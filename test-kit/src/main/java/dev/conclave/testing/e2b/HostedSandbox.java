package dev.conclave.testing.e2b;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One sandbox of the stand-in, with the routes of its daemon that write a file and run a command. */
public final class HostedSandbox {
    private static final Map<String, String> HOMES = Map.of("root", "/root", "user", "/home/user");
    private static final Map<String, Object> BROKEN = Map.of();

    private final String id = "i" + Tokens.sha256(Tokens.random()).substring(0, 20);
    private final JsonNode request;
    private final String token;
    private final Map<String, String> ofTemplate;
    private final Guest guest;
    private final Instant started;
    private final Set<BlockingQueue<Map<String, Object>>> streams = ConcurrentHashMap.newKeySet();
    private volatile Instant end;
    private volatile boolean paused;

    HostedSandbox(JsonNode request, boolean secure, Map<String, String> ofTemplate, Guest guest, Instant now) {
        this.request = request;
        this.ofTemplate = ofTemplate;
        this.guest = guest;
        token = secure ? Tokens.random() : "";
        started = now;
        end = now.plusSeconds(request.path("timeout").asLong(15));
    }

    public String id() {
        return id;
    }

    /** The body that created it. */
    public JsonNode request() {
        return request;
    }

    /** When E2B's own time-out will kill it. */
    public Instant end() {
        return end;
    }

    public boolean isPaused() {
        return paused;
    }

    /** Where a path of the sandbox is on this machine. */
    public Path file(String path) {
        return guest.file(path);
    }

    void endAt(Instant time) {
        end = time;
    }

    synchronized void pause() throws IOException {
        paused = true;
        guest.freeze();
        streams.forEach(stream -> stream.add(BROKEN));
    }

    synchronized void resume() throws IOException {
        guest.thaw();
        paused = false;
    }

    synchronized void kill() throws IOException {
        paused = true;
        streams.forEach(stream -> stream.add(BROKEN));
        guest.destroy();
    }

    /** The fields of {@code Sandbox}. */
    ObjectNode summary() {
        ObjectNode json = Json.MAPPER
                .createObjectNode()
                .put("sandboxID", id)
                .put("templateID", "id-of-" + request.path("templateID").asString())
                .put("clientID", "6532622b")
                .put("envdVersion", "0.6.13")
                .putNull("domain");
        return token.isEmpty() ? json : json.put("envdAccessToken", token);
    }

    /** The fields of {@code SandboxDetail}. */
    ObjectNode detail() {
        ObjectNode json = summary()
                .put("state", paused ? "paused" : "running")
                .put("startedAt", started.toString())
                .put("endAt", end.toString())
                .put("cpuCount", 2)
                .put("memoryMB", 2048)
                .put("diskSizeMB", 10_240);
        return request.has("metadata") ? json.set("metadata", request.get("metadata")) : json;
    }

    void serve(Call call, boolean hollow) throws IOException, InterruptedException {
        if (paused) {
            call.refuse(502, "The sandbox was not found");
        } else if (!token.isEmpty() && !token.equals(call.header("X-Access-Token"))) {
            call.refuse(401, "unauthorized access, please provide a valid access token");
        } else if (call.route().equals("POST /files")) {
            upload(call);
        } else if (call.route().equals("POST /process.Process/Start")
                && call.header("Content-Type").equals("application/connect+json")) {
            start(call, hollow);
        } else {
            call.refuse(404, "page not found");
        }
    }

    private void upload(Call call) throws IOException {
        String home = HOMES.get(call.query().getOrDefault("username", "user"));
        byte[] form = call.exchange().getRequestBody().readAllBytes();
        String text = new String(form, ISO_8859_1);
        String boundary = "--" + call.header("Content-Type").replaceFirst("multipart/form-data; *boundary=", "");
        int start = text.indexOf("\r\n\r\n") + 4;
        int stop = text.lastIndexOf("\r\n" + boundary + "--");
        if (home == null
                || !text.startsWith(boundary)
                || stop < start
                || !text.substring(0, start).contains("name=\"file\"")) {
            call.refuse(400, "not a form with a file, or no such user");
            return;
        }
        Path path = Path.of(home).resolve(call.query().getOrDefault("path", ""));
        Files.createDirectories(file(path + "/.."));
        Files.write(file(path.toString()), Arrays.copyOfRange(form, start, stop));
        call.reply(200, List.of(Map.of("path", path.toString(), "name", "" + path.getFileName(), "type", "file")));
    }

    private void start(Call call, boolean hollow) throws IOException, InterruptedException {
        var in = new DataInputStream(call.exchange().getRequestBody());
        in.readByte();
        JsonNode config = Json.MAPPER.readTree(in.readNBytes(in.readInt())).path("process");
        String login = new String(
                Base64.getDecoder().decode(call.header("Authorization").replace("Basic ", "")), UTF_8);
        String user = login.isEmpty() ? "user" : login.substring(0, login.indexOf(':'));
        String home = HOMES.get(user);
        if (home == null) {
            call.refuse(401, "invalid username: '" + user + "'");
            return;
        }
        var command = new ArrayList<>(List.of(config.path("cmd").asString()));
        config.path("args").forEach(argument -> command.add(argument.asString()));
        var variables = new HashMap<>(Map.of("HOME", home, "USER", user));
        variables.putAll(ofTemplate);
        Stream.of(request.path("envVars"), config.path("envs"))
                .forEach(given -> given.forEachEntry((name, value) -> variables.put(name, value.asString())));

        var events = new LinkedBlockingQueue<Map<String, Object>>();
        synchronized (this) {
            if (paused) {
                call.refuse(502, "The sandbox was not found");
                return;
            }
            streams.add(events);
            follow(
                    guest.run(
                            hollow ? List.of("true") : command,
                            config.path("cwd").asString(home),
                            variables),
                    events);
        }
        try {
            call.exchange().getResponseHeaders().set("Content-Type", "application/connect+json");
            call.exchange().sendResponseHeaders(200, 0);
            OutputStream out = call.exchange().getResponseBody();
            for (Map<String, Object> event = events.take(); !event.isEmpty(); event = events.take()) {
                envelope(out, 0, Map.of("event", event));
                if (event.containsKey("end")) {
                    envelope(out, 2, Map.of());
                    return;
                }
            }
        } finally {
            streams.remove(events);
        }
    }

    /** As the real daemon, it reports the end only when both streams have closed, and leaves out an exit code of 0. */
    private static void follow(Process process, BlockingQueue<Map<String, Object>> events) {
        events.add(Map.of("start", Map.of("pid", process.pid())));
        events.add(Map.of("keepalive", Map.of()));
        var errors = CompletableFuture.runAsync(
                () -> report(process.getErrorStream(), "stderr", events),
                Thread.ofPlatform().daemon()::start);
        Thread.ofPlatform().daemon().start(() -> {
            report(process.getInputStream(), "stdout", events);
            errors.join();
            int code = process.onExit().join().exitValue();
            var end = new HashMap<String, Object>(Map.of("exited", true, "status", "exit status " + code));
            if (code != 0) {
                end.putAll(Map.of("exitCode", code, "error", "exit status " + code));
            }
            events.add(Map.of("end", end));
        });
    }

    private static void report(InputStream output, String name, BlockingQueue<Map<String, Object>> events) {
        byte[] chunk = new byte[32 * 1024];
        try (output) {
            for (int length = output.read(chunk); length >= 0; length = output.read(chunk)) {
                events.add(Map.of(
                        "data", Map.of(name, Base64.getEncoder().encodeToString(Arrays.copyOf(chunk, length)))));
            }
        } catch (IOException e) {
            events.add(BROKEN);
        }
    }

    private static void envelope(OutputStream out, int flags, Object message) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(message);
        out.write(ByteBuffer.allocate(5 + json.length)
                .put((byte) flags)
                .putInt(json.length)
                .put(json)
                .array());
        out.flush();
    }
}
