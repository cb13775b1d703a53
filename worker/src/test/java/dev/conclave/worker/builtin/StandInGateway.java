package dev.conclave.worker.builtin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** Plays the gateway with all that is behind it: models whose replies are queued, and pages for its proxy. */
final class StandInGateway implements AutoCloseable {
    final List<JsonFields> calls = new CopyOnWriteArrayList<>();
    final List<String> hosts = new CopyOnWriteArrayList<>();

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 16);
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Queue<HttpHandler> replies = new ConcurrentLinkedQueue<>();

    StandInGateway() throws IOException {
        serve("/", fixed(404, "No such page"));
        serve("/models/claude-", fixed(200, "{\"api\": \"anthropic\"}"));
        serve("/models/gpt-", fixed(200, "{\"api\": \"openai\"}"));
        serve("/models/org/llama", fixed(200, "{\"api\": \"openai\"}"));
        serve("/models/unknown", fixed(404, "{\"error\": {\"message\": \"No provider serves it\"}}"));
        serve("/v1/", exchange -> {
            calls.add(Fixture.json(bodyOf(exchange))
                    .with("path", exchange.getRequestURI().getPath()));
            Objects.requireNonNullElse(replies.poll(), fixed(400, "unscripted")).handle(exchange);
        });
        server.setExecutor(threads);
        server.start();
    }

    void serve(String path, HttpHandler handler) {
        server.createContext(path, exchange -> {
            hosts.add(String.valueOf(exchange.getRequestURI().getHost()));
            handler.handle(exchange);
            exchange.close();
        });
    }

    void willReply(HttpHandler... next) {
        replies.addAll(List.of(next));
    }

    Session session(Path folder, Fixture fixture, String fields) throws IOException {
        var all = new HashMap<>(Fixture.json("{\"driver\": \"builtin\", \"task\": \"the task\", \"max_turns\": 9}")
                .members());
        all.putAll(Fixture.json(fields).members());
        var assignment = new WorkerAssignment("run-1", "solo", new JsonFields(all), Fixture.LIMITS);
        return Workspace.prepare(
                Fixture.sandbox(folder),
                assignment,
                server.getAddress().getPort(),
                fixture,
                fixture.inbox,
                Fixture.QUICK);
    }

    /** The messages of a model call, as JSON. */
    String messagesOf(int call) {
        return WorkerJson.write(calls.get(call).list("messages"));
    }

    static HttpHandler fixed(int status, String body, String... headers) {
        return exchange -> {
            for (int i = 0; i < headers.length; i += 2) {
                exchange.getResponseHeaders().set(headers[i], headers[i + 1]);
            }
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        };
    }

    /** A stream with one event for each line. */
    static HttpHandler events(String lines) {
        return fixed(
                200,
                ": hello\r\n\r\n"
                        + lines.lines()
                                .map(line -> "data: " + line + "\r\n\r\n")
                                .collect(Collectors.joining()));
    }

    /** A chat completion from a server that does not stream. */
    static HttpHandler says(String text) {
        return fixed(200, """
                {"choices": [{"finish_reason": "stop", "message": {"content": %s}}]}""".formatted(WorkerJson.write(text)));
    }

    static HttpHandler callsTool(String name, String arguments) {
        return events("""
                {"choices": [{"finish_reason": "tool_calls", "delta": {"tool_calls": [{"id": "c1", "function": {"name": "%s", "arguments": %s}}]}}]}""".formatted(name, WorkerJson.write(arguments)));
    }

    static String bodyOf(HttpExchange exchange) throws IOException {
        return new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
