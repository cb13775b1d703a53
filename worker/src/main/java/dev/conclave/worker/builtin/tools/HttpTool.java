package dev.conclave.worker.builtin.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.builtin.gateway.Blocking;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Locale;

/** Makes one request through the gateway: as a proxy for a URL, and as a broker for a path under {@code /apis/}. */
final class HttpTool implements Tool {
    private static final int USUAL_SECONDS = 60;
    private static final int MOST_SECONDS = 600;
    private static final int MOST_BYTES = 1 << 20;

    private final URI gateway;

    HttpTool(URI gateway) {
        this.gateway = gateway;
    }

    @Override
    public String summary(JsonFields arguments) {
        return arguments.text("method", "GET") + " " + arguments.text("url", "");
    }

    @Override
    public ToolResult run(ToolArguments arguments) throws ToolException, IOException, InterruptedException {
        String url = arguments.text("url");
        boolean brokered = url.startsWith("/apis/");
        if (!brokered && !url.matches("(?is)https?://.*")) {
            throw new ToolException("The url must start with http://, https:// or /apis/.");
        }
        HttpRequest request = requestFor(URI.create(brokered ? gateway + url : url), arguments);
        Duration limit = Duration.ofSeconds(arguments.number("timeout_seconds", 1, MOST_SECONDS, USUAL_SECONDS));
        HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .followRedirects(brokered ? HttpClient.Redirect.NEVER : HttpClient.Redirect.NORMAL)
                .proxy(
                        brokered
                                ? HttpClient.Builder.NO_PROXY
                                : ProxySelector.of(new InetSocketAddress(gateway.getHost(), gateway.getPort())))
                .build();
        try {
            return Blocking.call(
                    limit, () -> resultOf(client.send(request, HttpResponse.BodyHandlers.ofInputStream())));
        } catch (IOException e) {
            // The client does not show what a proxy said when it refused a tunnel.
            if (String.valueOf(e.getMessage()).endsWith("got: 403")) {
                throw new ToolException("The network policy does not allow "
                        + request.uri().getAuthority() + ", or a host that it redirects to.");
            }
            throw e;
        } finally {
            client.shutdownNow();
        }
    }

    private static HttpRequest requestFor(URI uri, ToolArguments arguments) throws ToolException {
        Object headers = arguments.given().get("headers");
        if (headers != null && !(headers instanceof JsonFields)) {
            throw new ToolException("The argument 'headers' must be an object of names and values.");
        }
        Object body = arguments.given().get("body");
        HttpRequest.Builder request = HttpRequest.newBuilder(uri)
                .method(
                        arguments.text("method", "GET").toUpperCase(Locale.ROOT),
                        body == null
                                ? HttpRequest.BodyPublishers.noBody()
                                : HttpRequest.BodyPublishers.ofString(WorkerJson.asText(body)))
                .header("User-Agent", "Conclave");
        JsonFields.of(headers).members().forEach((name, value) -> request.setHeader(name, WorkerJson.asText(value)));
        return request.build();
    }

    private static ToolResult resultOf(HttpResponse<InputStream> response) throws IOException {
        var text = new StringBuilder("HTTP " + response.statusCode() + "\n");
        response.headers()
                .map()
                .forEach((name, values) -> values.forEach(
                        value -> text.append(name).append(": ").append(value).append('\n')));
        try (InputStream body = response.body()) {
            byte[] bytes = body.readNBytes(MOST_BYTES);
            String content = new String(bytes, UTF_8);
            text.append('\n')
                    .append(content.contains("\0") ? "[" + bytes.length + " bytes that are not text]" : content);
            if (body.read() >= 0) {
                text.append("\n[cut after ").append(MOST_BYTES).append(" bytes]");
            }
        }
        return new ToolResult(text.toString(), response.statusCode() >= 400, null);
    }
}
