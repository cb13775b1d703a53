package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Requests to one server. It follows no redirect, so the token goes nowhere else. */
final class Http {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int CONNECT_MILLIS = 10_000;
    private static final int MAX_PROBLEM_BYTES = 4 << 20;
    private static final int LARGE_BODY_BYTES = 1 << 20;
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[(::|(0:){7})1]", Pattern.CASE_INSENSITIVE);

    private final URI server;
    private final @Nullable String token;

    Http(URI server, @Nullable String token) {
        boolean web = "http".equalsIgnoreCase(server.getScheme()) || "https".equalsIgnoreCase(server.getScheme());
        if (!web
                || server.getHost() == null
                || server.getPort() > 65_535
                || server.getRawUserInfo() != null
                || server.getRawQuery() != null
                || server.getRawFragment() != null) {
            throw new IllegalArgumentException("The server's URL must look like http://HOST:PORT or https://HOST");
        }
        if (token != null && !token.chars().allMatch(c -> c > ' ' && c < 0x7f)) {
            throw new IllegalArgumentException("A token has only ASCII characters, and no spaces or line breaks");
        }
        this.server = URI.create(server.toString().replaceFirst("/+$", ""));
        this.token = token;
    }

    static boolean isLoopback(URI url) {
        return url.getHost() != null && LOOPBACK.matcher(url.getHost()).matches();
    }

    /** Makes text safe as a path segment or a query value. */
    static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    static String query(Map<String, String> parameters) {
        var query = new StringJoiner("&", "?", "").setEmptyValue("");
        parameters.forEach((name, value) -> query.add(encode(name) + "=" + encode(value)));
        return query.toString();
    }

    URI server() {
        return server;
    }

    JsonObject get(String path, Duration patience) {
        return read(open(path, Map.of("Accept", "application/json, */*"), patience));
    }

    /** The body of a successful GET, which the caller closes. */
    InputStream open(String path, Map<String, String> headers, Duration patience) {
        try {
            HttpURLConnection connection = connection(path, patience);
            headers.forEach(connection::setRequestProperty);
            return body(connection);
        } catch (IOException e) {
            throw new ConnectionException(server, e);
        }
    }

    /** A request with no body, whose answer may take long. */
    JsonObject ask(String method, String path, Duration patience) {
        try {
            HttpURLConnection connection = connection(path, patience);
            connection.setRequestMethod(method);
            connection.setRequestProperty("Accept", "application/json, */*");
            // As for a POST below, streaming keeps it from being repeated in silence.
            connection.setDoOutput(true);
            connection.setFixedLengthStreamingMode(0);
            return read(body(connection));
        } catch (HttpRetryException e) {
            throw new ProblemException(e.responseCode(), JsonObject.empty());
        } catch (IOException e) {
            throw new ConnectionException(server, e);
        }
    }

    JsonObject post(String path, String contentType, byte[] content) {
        return post(path, contentType, new ByteArrayInputStream(content), content.length);
    }

    JsonObject post(String path, String contentType, InputStream content, long bytes) {
        return read(post(path, "application/json", contentType, content, bytes));
    }

    /** The body of a reply that is one JSON object a line, which the caller closes. */
    InputStream postForLines(String path, JsonObject request) {
        byte[] content = request.toString().getBytes(UTF_8);
        return post(
                path, "application/x-ndjson", "application/json", new ByteArrayInputStream(content), content.length);
    }

    URI url(String path) {
        return URI.create(server + "/api/v1" + path);
    }

    Optional<String> authorization() {
        return Optional.ofNullable(token).map(given -> "Bearer " + given);
    }

    private InputStream post(String path, String accepted, String contentType, InputStream content, long bytes) {
        try {
            HttpURLConnection connection = connection(path, PATIENCE);
            connection.setRequestMethod("POST");
            connection.setRequestProperty("Accept", accepted + ", */*");
            connection.setRequestProperty("Content-Type", contentType);
            connection.setDoOutput(true);
            // Unless it streams, HttpURLConnection silently repeats a POST that got no reply: a second run.
            connection.setFixedLengthStreamingMode(bytes);
            send(content, bytes, connection.getOutputStream());
            return body(connection);
        } catch (HttpRetryException e) {
            throw new ProblemException(e.responseCode(), JsonObject.empty());
        } catch (IOException e) {
            throw new ConnectionException(server, e);
        }
    }

    JsonObject parse(String reply) {
        try {
            return JsonObject.parse(reply);
        } catch (IllegalArgumentException e) {
            throw new ConclaveException(server + " did not answer with JSON. Is it a Conclave server?", e);
        }
    }

    private HttpURLConnection connection(String path, Duration patience) throws IOException {
        var url = url(path).toURL();
        var connection =
                (HttpURLConnection) (isLoopback(server) ? url.openConnection(Proxy.NO_PROXY) : url.openConnection());
        connection.setInstanceFollowRedirects(false);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(Math.clamp(patience.toMillis(), 1, Integer.MAX_VALUE));
        authorization().ifPresent(value -> connection.setRequestProperty("Authorization", value));
        return connection;
    }

    private static void send(InputStream content, long bytes, OutputStream out) throws IOException {
        try (out) {
            content.transferTo(out);
        } catch (IOException e) {
            if (bytes < LARGE_BODY_BYTES) {
                throw e;
            }
            // A server hangs up on a body far past its limit, and its reply can then no longer be read.
            throw problem(
                    HttpURLConnection.HTTP_ENTITY_TOO_LARGE,
                    "The server hung up on a request of " + bytes + " bytes. Send a smaller one.");
        }
    }

    private InputStream body(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        if (status / 100 == 2) {
            return connection.getInputStream();
        }
        if (status / 100 == 3) {
            String target = connection.getHeaderField("Location");
            connection.disconnect();
            throw problem(status, server + " redirects to " + target + ". Use the server's own URL.");
        }
        try (InputStream error = connection.getErrorStream()) {
            // After a request that it streamed, HttpURLConnection throws the body of this reply away.
            if (error == null && status == HttpURLConnection.HTTP_UNAUTHORIZED) {
                throw problem(status, "The token is missing, wrong, revoked or expired.");
            }
            String text = error == null ? "{}" : new String(error.readNBytes(MAX_PROBLEM_BYTES), UTF_8);
            throw new ProblemException(status, documentIn(text));
        }
    }

    private JsonObject read(InputStream body) {
        try (body) {
            return parse(new String(body.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new ConnectionException(server, e);
        }
    }

    static JsonObject documentIn(String reply) {
        try {
            return JsonObject.parse(reply);
        } catch (IllegalArgumentException e) {
            return JsonObject.empty();
        }
    }

    private static ProblemException problem(int status, String detail) {
        return new ProblemException(status, JsonObject.empty().with("detail", detail));
    }
}
