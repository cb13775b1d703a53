package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/**
 * A company's mirror of the public package registries, on loopback. {@code /HOST/PATH} is that registry's page, with its
 * links turned to the mirror. Only the test's own process reaches the registries.
 */
final class RegistryMirror implements AutoCloseable {
    static final String HOST = "mirror.example.test";

    private static final List<String> REGISTRIES = List.of(
            "registry.npmjs.org", "pypi.org", "files.pythonhosted.org", "repo.maven.apache.org", "proxy.golang.org");

    private final HttpServer server =
            HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 64);
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    private final Map<HttpRequest, HttpResponse<byte[]>> fetched = new ConcurrentHashMap<>();

    RegistryMirror() throws IOException {
        REGISTRIES.forEach(registry -> server.createContext("/" + registry + "/", this::serve));
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
    }

    String authority() {
        return HOST + ":" + server.getAddress().getPort();
    }

    String url() {
        return "http://" + authority();
    }

    /** Outside a sandbox, {@link #HOST} has no address. */
    String loopbackUrl() {
        return url().replace(HOST, "127.0.0.1");
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpResponse<byte[]> page = fetch(HttpRequest.newBuilder(
                            URI.create("https:/" + exchange.getRequestURI().getRawPath()))
                    .header(
                            "Accept",
                            Objects.requireNonNullElse(
                                    exchange.getRequestHeaders().getFirst("Accept"), "*/*"))
                    .build());
            String type = page.headers().firstValue("content-type").orElse("application/octet-stream");
            byte[] body = type.contains("json") || type.contains("html") ? withOwnLinks(page.body()) : page.body();
            exchange.getResponseHeaders().set("content-type", type);
            exchange.sendResponseHeaders(page.statusCode(), body.length);
            exchange.getResponseBody().write(body);
        }
    }

    private HttpResponse<byte[]> fetch(HttpRequest request) {
        HttpResponse<byte[]> page = fetched.get(request);
        if (page == null) {
            page = client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            if (page.statusCode() == 200) {
                fetched.put(request, page);
            }
        }
        return page;
    }

    private byte[] withOwnLinks(byte[] page) {
        String text = new String(page, UTF_8);
        for (String registry : REGISTRIES) {
            text = text.replace("https://" + registry + "/", url() + "/" + registry + "/");
        }
        return text.getBytes(UTF_8);
    }

    @Override
    public void close() {
        server.stop(0);
        client.shutdownNow();
    }
}
