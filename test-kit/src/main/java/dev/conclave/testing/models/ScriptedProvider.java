package dev.conclave.testing.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * Serves Anthropic Messages, OpenAI's two APIs and Gemini's on loopback, streamed or not, under any path prefix. What
 * {@link ServiceRules} refuses never reaches the script. A script that decides by {@link ModelRequest#toolResults()} can serve many agents at once.
 */
public final class ScriptedProvider implements AutoCloseable {
    private static final Map<String, WireApi> APIS = Map.of(
            "/messages",
            new AnthropicMessages(),
            "/chat/completions",
            new OpenAiChat(),
            "/responses",
            new OpenAiResponses(),
            ":generateContent",
            new GeminiContent(),
            ":streamGenerateContent",
            new GeminiContent());

    private final HttpServer server;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final List<ModelRequest> requests = new CopyOnWriteArrayList<>();
    private volatile Function<ModelRequest, Reply> script;

    private ScriptedProvider(HttpServer server, Function<ModelRequest, Reply> script) {
        this.server = server;
        this.script = script;
    }

    public static ScriptedProvider start(Function<ModelRequest, Reply> script) throws IOException {
        var provider = new ScriptedProvider(
                HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 256), script);
        provider.server.createContext("/", provider::serve);
        provider.server.setExecutor(provider.threads);
        provider.server.start();
        return provider;
    }

    /** Replaces the script, and forgets the requests so far. */
    public void script(Function<ModelRequest, Reply> next) {
        requests.clear();
        script = next;
    }

    /** The base URL for Anthropic's API. For OpenAI's, add {@code /v1}. */
    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public List<ModelRequest> requests() {
        return List.copyOf(requests);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        var headers = new HashMap<String, String>();
        exchange.getRequestHeaders()
                .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
        var request = new ModelRequest(
                exchange.getRequestURI().getPath(),
                headers,
                Json.MAPPER.readTree(exchange.getRequestBody().readAllBytes()));
        requests.add(request);
        Optional<WireApi> api = APIS.entrySet().stream()
                .filter(entry -> request.path().endsWith(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
        if (request.path().endsWith("/count_tokens")) {
            send(exchange, 200, WireApi.object().put("input_tokens", Reply.Usage.SMALL.input()));
        } else if (request.path().endsWith(":countTokens")) {
            send(exchange, 200, WireApi.object().put("totalTokens", Reply.Usage.SMALL.input()));
        } else if (api.isEmpty()) {
            refuse(exchange, Reply.error(404, "not_found_error", "No route " + request.path()));
        } else {
            String id = Tokens.random().substring(0, 16);
            Optional<Reply.Refusal> broken = ServiceRules.refusalOf(request);
            switch (broken.isPresent() ? broken.get() : script.apply(request)) {
                case Reply.Refusal refusal -> refuse(exchange, refusal);
                case Reply.Answer answer
                when request.streams() -> stream(exchange, answer, api.get().events(request, answer, id));
                case Reply.Answer answer -> send(exchange, 200, api.get().whole(request, answer, id));
            }
        }
        exchange.close();
    }

    private static void stream(HttpExchange exchange, Reply.Answer answer, List<String> events) throws IOException {
        exchange.getResponseHeaders().set("content-type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
        OutputStream body = exchange.getResponseBody();
        body.write(events.getFirst().getBytes(UTF_8));
        body.flush();
        answer.afterFirstEvent().run();
        if (answer.cut()) {
            // The server answers a handler's exception by dropping the connection, with no last chunk.
            throw new IOException("The script cuts this stream");
        }
        body.write(String.join("", events.subList(1, events.size())).getBytes(UTF_8));
    }

    private static void refuse(HttpExchange exchange, Reply.Refusal refusal) throws IOException {
        refusal.headers().forEach(exchange.getResponseHeaders()::set);
        send(
                exchange,
                refusal.status(),
                WireApi.typed("error")
                        .set("error", WireApi.typed(refusal.type()).put("message", refusal.message())));
    }

    private static void send(HttpExchange exchange, int status, JsonNode json) throws IOException {
        byte[] body = json.toString().getBytes(UTF_8);
        exchange.getResponseHeaders().set("content-type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
