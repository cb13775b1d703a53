package dev.conclave.runapi.rest;

import dev.conclave.kit.service.Platform;
import dev.conclave.runapi.cluster.Cluster;
import dev.conclave.runapi.cluster.UnavailableException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Forwards queries and event streams to the audit service, and passes each piece of its answer on as it comes. */
@RestController
final class AuditRoutes {
    /** With no escape and no dot segment, a path means to the audit service what it means here. */
    private static final Pattern PLAIN_PATH = Pattern.compile("(?:/[A-Za-z0-9_-][A-Za-z0-9_.-]*+)++");

    private static final List<String> REQUEST_HEADERS = List.of(HttpHeaders.ACCEPT, "Last-Event-ID");
    private static final List<String> REPLY_HEADERS =
            List.of(HttpHeaders.CONTENT_TYPE, HttpHeaders.CONTENT_DISPOSITION, HttpHeaders.RETRY_AFTER);

    private final Cluster cluster;
    private final KnownRuns known;
    private final String serviceToken;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(3))
            .build();

    AuditRoutes(Platform platform, Cluster cluster, KnownRuns known) {
        this.cluster = cluster;
        this.known = known;
        this.serviceToken = platform.serviceToken();
    }

    @GetMapping("/api/v1/audit/**")
    void query(HttpServletRequest request, HttpServletResponse response) throws IOException, InterruptedException {
        relay(ask(request), response);
    }

    @GetMapping("/api/v1/runs/{id}/events")
    void stream(@PathVariable String id, HttpServletRequest request, HttpServletResponse response)
            throws InterruptedException {
        var _ = known.get(id);
        response.setHeader("X-Accel-Buffering", "no");
        try {
            relay(ask(request), response);
        } catch (IOException | UnavailableException _) {
            // One side has gone. A stream that ends before run.finished tells the client to resume it.
        }
    }

    /** Ends the open streams, which the web server would otherwise wait for. */
    @EventListener(ContextClosedEvent.class)
    void onClose() {
        client.shutdownNow();
    }

    private HttpResponse<InputStream> ask(HttpServletRequest request) throws InterruptedException {
        if (!PLAIN_PATH.matcher(request.getRequestURI()).matches()) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no such route.");
        }
        String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
        try {
            HttpRequest.Builder forwarded = HttpRequest.newBuilder(
                            URI.create(cluster.auditUrl()).resolve(request.getRequestURI() + query))
                    .header(HttpHeaders.AUTHORIZATION, "Bearer " + serviceToken);
            REQUEST_HEADERS.forEach(name ->
                    Optional.ofNullable(request.getHeader(name)).ifPresent(value -> forwarded.header(name, value)));
            return client.send(forwarded.build(), HttpResponse.BodyHandlers.ofInputStream());
        } catch (IllegalArgumentException e) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "The query or a header is malformed. Percent-encode its values.", e);
        } catch (IOException e) {
            throw new ResponseStatusException(
                    HttpStatus.SERVICE_UNAVAILABLE, "The audit service does not answer. Try again once it is back.", e);
        }
    }

    private static void relay(HttpResponse<InputStream> answer, HttpServletResponse response) throws IOException {
        try (InputStream body = answer.body()) {
            response.setStatus(answer.statusCode());
            REPLY_HEADERS.forEach(
                    name -> answer.headers().firstValue(name).ifPresent(value -> response.setHeader(name, value)));
            response.flushBuffer();
            byte[] buffer = new byte[32 * 1024];
            for (int read = read(body, buffer); read >= 0; read = read(body, buffer)) {
                response.getOutputStream().write(buffer, 0, read);
                response.flushBuffer();
            }
        }
    }

    /** Spring would take the cause for a client that has gone, and end the reply as if it were whole. */
    private static int read(InputStream body, byte[] buffer) {
        try {
            return body.read(buffer);
        } catch (IOException _) {
            throw new UnavailableException("The audit service broke off its answer.");
        }
    }
}
