package dev.conclave.acceptance;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A server on loopback that keeps what is posted to it, as a webhook or a collector does. */
final class Receiver implements AutoCloseable {
    record Post(String path, HttpHeaders headers, ByteString body, int status) {}

    /** What it answers. */
    volatile int status = 200;

    private final List<Post> posts = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    Receiver() throws IOException {
        server.createContext("/", exchange -> {
            try (exchange) {
                var post = new Post(
                        exchange.getRequestURI().getPath(),
                        HttpHeaders.of(exchange.getRequestHeaders(), (_, _) -> true),
                        ByteString.readFrom(exchange.getRequestBody()),
                        status);
                posts.add(post);
                exchange.sendResponseHeaders(post.status(), -1);
            }
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    List<Post> answered(int with) {
        return posts.stream().filter(post -> post.status() == with).toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
