package dev.conclave.testing.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * E2B's REST API and its sandboxes' daemons, on one port of loopback. Its clock moves only when a test moves it. It keeps
 * a sandbox's network rules for the test to see, and does not enforce them.
 */
public final class E2bStandIn implements AutoCloseable {
    public static final String KEY = "e2b_" + "0123abcd".repeat(5);

    /** Each with its variables. */
    private static final Map<String, Map<String, String>> TEMPLATES =
            Map.of("base", Map.of(), "java", Map.of("JAVA_TOOL_OPTIONS", "-Xmx1m"));

    private static final Pattern OF_ONE = Pattern.compile("(\\w+) (/v2)?/sandboxes/([^/]+)(/\\w+)?");
    private static final int PAGE = 2;

    private record Fault(int status, int times) {}

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final List<Path> shown;
    private final NavigableMap<String, HostedSandbox> sandboxes = new TreeMap<>();
    private final List<String> calls = new CopyOnWriteArrayList<>();
    private final Map<String, Fault> faults = new ConcurrentHashMap<>();
    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private volatile boolean keyReachedASandbox;
    private volatile boolean hollow;

    /** Every sandbox has these folders of this machine, at their own paths. */
    public E2bStandIn(Path... shown) throws IOException {
        this.shown = List.of(shown);
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 64);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    /** Of the API and of every sandbox. */
    public URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    /** The method and path of each request so far. */
    public List<String> calls() {
        return List.copyOf(calls);
    }

    public boolean keyReachedASandbox() {
        return keyReachedASandbox;
    }

    /** Those that run or are paused. */
    public synchronized List<HostedSandbox> sandboxes() {
        return List.copyOf(sandboxes.values());
    }

    /** Has the next requests whose method and path match the expression fail. */
    public void fail(String route, int status, int times) {
        faults.put(route, new Fault(status, times));
    }

    /** From now on every daemon claims success for a command, and runs nothing. */
    public void answerCommandsAtOnce() {
        hollow = true;
    }

    public Instant now() {
        return now;
    }

    /** Kills the running sandboxes whose time is up. */
    public synchronized void advance(Duration time) throws IOException {
        now = now.plus(time);
        for (HostedSandbox sandbox : sandboxes()) {
            if (!sandbox.isPaused() && sandbox.end().isBefore(now)) {
                kill(sandbox);
            }
        }
    }

    @Override
    public void close() throws IOException {
        server.stop(0);
        synchronized (this) {
            for (HostedSandbox sandbox : sandboxes()) {
                kill(sandbox);
            }
        }
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        var call = new Call(exchange);
        calls.add(call.route());
        try (exchange) {
            if (failed(call)) {
                return;
            }
            if (call.header("E2b-Sandbox-Port").equals("49983")) {
                toDaemon(call);
            } else if (call.header("X-API-Key").equals(KEY)) {
                toApi(call);
            } else {
                call.refuse(401, "Invalid API key " + call.header("X-API-Key"));
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized boolean failed(Call call) throws IOException {
        for (Map.Entry<String, Fault> entry : faults.entrySet()) {
            Fault fault = entry.getValue();
            if (fault.times() > 0 && call.route().matches(entry.getKey())) {
                entry.setValue(new Fault(fault.status(), fault.times() - 1));
                call.exchange().getRequestBody().readAllBytes();
                call.refuse(fault.status(), "as the test wished");
                return true;
            }
        }
        return false;
    }

    private void toDaemon(Call call) throws IOException, InterruptedException {
        if (call.exchange().getRequestHeaders().values().toString().contains(KEY)) {
            keyReachedASandbox = true;
        }
        HostedSandbox sandbox;
        synchronized (this) {
            sandbox = sandboxes.get(call.header("E2b-Sandbox-Id"));
        }
        if (sandbox == null) {
            call.refuse(502, "The sandbox was not found");
        } else {
            sandbox.serve(call, hollow);
        }
    }

    private synchronized void toApi(Call call) throws IOException {
        Matcher ofOne = OF_ONE.matcher(call.route());
        HostedSandbox sandbox = ofOne.matches() ? sandboxes.get(ofOne.group(3)) : null;
        switch (sandbox == null ? call.route() : call.route().replace(sandbox.id(), "ID")) {
            case "POST /sandboxes" -> create(call, false);
            case "POST /v2/sandboxes" -> create(call, true);
            case "GET /v2/sandboxes" -> list(call);
            case String route when sandbox != null -> act(call, route, sandbox);
            default -> call.refuse(404, "no such sandbox or route");
        }
    }

    private void act(Call call, String route, HostedSandbox sandbox) throws IOException {
        switch (route) {
            case "GET /sandboxes/ID" -> call.reply(200, sandbox.detail());
            case "DELETE /sandboxes/ID" -> {
                kill(sandbox);
                call.done();
            }
            case "POST /sandboxes/ID/pause" -> {
                if (sandbox.isPaused()) {
                    call.refuse(409, "the sandbox is already paused");
                } else {
                    sandbox.pause();
                    call.done();
                }
            }
            case "POST /sandboxes/ID/timeout" -> {
                if (sandbox.isPaused()) {
                    call.refuse(404, "the sandbox is not running");
                } else {
                    sandbox.endAt(
                            now.plusSeconds(call.json().required("timeout").asLong()));
                    call.done();
                }
            }
            case "POST /sandboxes/ID/connect", "POST /v2/sandboxes/ID/connect" -> {
                boolean paused = sandbox.isPaused();
                Instant asked = now.plusSeconds(call.json().path("timeout").asLong(300));
                sandbox.endAt(paused || asked.isAfter(sandbox.end()) ? asked : sandbox.end());
                sandbox.resume();
                call.reply(paused ? 201 : 200, sandbox.summary());
            }
            default -> call.refuse(404, "no such route");
        }
    }

    private void create(Call call, boolean alwaysSecure) throws IOException {
        JsonNode request = call.json();
        String template = request.path("templateID").asString("");
        Map<String, String> variables = TEMPLATES.get(template);
        if (variables == null) {
            call.refuse(404, "template '" + template + "' not found");
            return;
        }
        boolean secure = alwaysSecure || request.path("secure").asBoolean(false);
        var sandbox = new HostedSandbox(request, secure, variables, new Guest(shown), now);
        sandboxes.put(sandbox.id(), sandbox);
        call.reply(201, sandbox.summary());
    }

    /** In pages that are short, so that every client has to turn them. */
    private void list(Call call) throws IOException {
        Map<String, String> query = call.query();
        // E2B decodes the whole filter once more before it parts the pairs.
        Map<String, String> wanted = Call.pairs(URLDecoder.decode(query.getOrDefault("metadata", ""), UTF_8));
        var page = new ArrayList<JsonNode>();
        for (HostedSandbox sandbox :
                sandboxes.tailMap(query.getOrDefault("nextToken", "")).values()) {
            JsonNode listed = sandbox.detail().without(List.of("envdAccessToken", "domain"));
            if (query.getOrDefault("state", "running,paused")
                            .contains(listed.path("state").asString())
                    && wanted.entrySet().stream()
                            .allMatch(pair -> pair.getValue()
                                    .equals(listed.path("metadata")
                                            .path(pair.getKey())
                                            .asString("")))) {
                if (page.size() == PAGE) {
                    call.exchange().getResponseHeaders().set("X-Next-Token", sandbox.id());
                    break;
                }
                page.add(listed);
            }
        }
        call.reply(200, page);
    }

    private void kill(HostedSandbox sandbox) throws IOException {
        sandboxes.remove(sandbox.id());
        sandbox.kill();
    }
}
