package dev.conclave.worker.builtin.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends JSON to the gateway. It avoids {@code HttpClient}, which takes longer to load than a local agent does to run. */
public final class GatewayClient {
    /** The agent's own time-out is what ends a slow reply. */
    private static final Duration PATIENCE = Duration.ofDays(365);

    private static final int MOST_BYTES = 128 << 20;

    private final String base;

    public GatewayClient(String base) {
        this.base = base;
    }

    public Response get(String path) throws IOException, InterruptedException {
        return Blocking.call(PATIENCE, () -> exchange(path, Map.of(), null));
    }

    /** Where and how the model is served. */
    public Response routeOf(String model) throws IOException, InterruptedException {
        return get("/models/" + URLEncoder.encode(model, UTF_8).replace("+", "%20"));
    }

    public Response post(String path, Map<String, String> headers, JsonFields body)
            throws IOException, InterruptedException {
        return Blocking.call(PATIENCE, () -> exchange(path, headers, body));
    }

    private Response exchange(String path, Map<String, String> headers, @Nullable JsonFields body) throws IOException {
        var connection = (HttpURLConnection) URI.create(base + path).toURL().openConnection(Proxy.NO_PROXY);
        try {
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Accept", "application/json, text/event-stream");
            connection.setRequestProperty("User-Agent", "Conclave");
            headers.forEach(connection::setRequestProperty);
            if (body != null) {
                connection.setRequestProperty("Content-Type", "application/json");
                connection.setDoOutput(true);
                connection.getOutputStream().write(WorkerJson.write(body).getBytes(UTF_8));
            }
            return responseOf(connection);
        } finally {
            connection.disconnect();
        }
    }

    private static Response responseOf(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        var headers = new HashMap<String, String>();
        connection.getHeaderFields().forEach((name, values) -> {
            if (name != null) {
                headers.put(name.toLowerCase(Locale.ROOT), values.getFirst());
            }
        });
        InputStream stream = status < 400 ? connection.getInputStream() : connection.getErrorStream();
        byte[] content = stream == null ? new byte[0] : stream.readNBytes(MOST_BYTES);
        if (content.length == MOST_BYTES) {
            throw new IOException("The reply has more than " + MOST_BYTES + " bytes.");
        }
        return new Response(status, headers, new String(content, UTF_8));
    }
}
