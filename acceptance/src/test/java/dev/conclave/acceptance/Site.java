package dev.conclave.acceptance;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A web server on loopback, which sandboxes know as {@link SharedServer#SITE_HOST}. */
final class Site implements AutoCloseable {
    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 64);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<String, HttpHandler> pages = new ConcurrentHashMap<>();

    Site() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                pages.getOrDefault(
                                exchange.getRequestURI().normalize().getPath(),
                                missing -> missing.sendResponseHeaders(404, -1))
                        .handle(exchange);
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    String authority() {
        return SharedServer.SITE_HOST + ":" + server.getAddress().getPort();
    }

    String url(String path) {
        return "http://" + authority() + path;
    }

    /** Returns the page's URL. */
    String serve(String path, String type, byte[] content) {
        return serve(path, exchange -> reply(exchange, type, content));
    }

    String serve(String path, HttpHandler handler) {
        pages.put(path, handler);
        return url(path);
    }

    static void reply(HttpExchange exchange, String type, byte[] content) throws IOException {
        exchange.getResponseHeaders().set("content-type", type);
        exchange.sendResponseHeaders(200, content.length);
        exchange.getResponseBody().write(content);
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
