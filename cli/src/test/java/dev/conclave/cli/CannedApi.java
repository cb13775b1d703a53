package dev.conclave.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A loopback server that gives set replies, written with single quotes, and keeps the requests. */
final class CannedApi implements AutoCloseable {
    final List<String> requests = new CopyOnWriteArrayList<>();
    volatile byte[] submitted;
    volatile String authorization;

    private record Reply(int status, Supplier<String> body) {}

    private final Map<String, Reply> replies = new ConcurrentHashMap<>();
    private final HttpServer server;

    CannedApi() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Thread::startVirtualThread);
        server.createContext("/api/v1", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    void on(String route, int status, String body) {
        replies.put(route, new Reply(status, () -> body));
    }

    void on(String route, Supplier<String> body) {
        replies.put(route, new Reply(200, body));
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String request = exchange.getRequestMethod() + " "
                + exchange.getRequestURI().toString().replace("/api/v1", "");
        if (request.equals("POST /runs")) {
            submitted = exchange.getRequestBody().readAllBytes();
        }
        authorization = exchange.getRequestHeaders().getFirst("Authorization");
        requests.add(request);
        Reply reply = replies.getOrDefault(
                request.replaceFirst("\\?.*", ""), new Reply(404, () -> "{'detail':'No such thing.'}"));
        byte[] body = reply.body().get().replace('\'', '"').getBytes(UTF_8);
        exchange.sendResponseHeaders(reply.status(), 0);
        exchange.getResponseBody().write(body);
        exchange.close();
    }
}
