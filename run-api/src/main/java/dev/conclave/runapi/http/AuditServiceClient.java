package dev.conclave.runapi.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.HeartbeatBoundCall;
import dev.conclave.scheduler.cluster.UnavailableException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** The way to the audit service. It answers the service token in full, so whoever asks here must do the narrowing. */
public final class AuditServiceClient {
    private static final String AWAY = "The audit service does not answer. Try again once it is back.";

    private final ClusterView cluster;
    private final String serviceToken;
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .connectTimeout(Duration.ofSeconds(3))
            .build();

    AuditServiceClient(Platform platform, ClusterView cluster) {
        this.cluster = cluster;
        this.serviceToken = platform.serviceToken();
    }

    /** The parameter that keeps a query to the runs of one owner. */
    public static String ownedBy(String owner) {
        return "owner=" + URLEncoder.encode(owner, UTF_8);
    }

    /** The caller closes the body. */
    public HttpResponse<InputStream> get(String pathAndQuery, Map<String, String> headers) throws InterruptedException {
        return send(HttpRequest.newBuilder(), pathAndQuery, headers);
    }

    /** The caller closes the body. */
    public HttpResponse<InputStream> post(String pathAndQuery, String text) throws InterruptedException {
        return send(
                HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(text)),
                pathAndQuery,
                Map.of(HttpHeaders.CONTENT_TYPE, "text/plain"));
    }

    private HttpResponse<InputStream> send(
            HttpRequest.Builder request, String pathAndQuery, Map<String, String> headers) throws InterruptedException {
        try {
            request.uri(URI.create(cluster.auditUrl()).resolve(pathAndQuery))
                    .header(HttpHeaders.AUTHORIZATION, "Bearer " + serviceToken);
            headers.forEach(request::header);
            return HeartbeatBoundCall.send(client, request.build(), cluster);
        } catch (IllegalArgumentException e) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "The query or a header is malformed. Percent-encode its values.", e);
        } catch (IOException e) {
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, AWAY, e);
        }
    }

    /** Whether an event of one of the owner's runs refers to the blob. */
    public boolean hasBlob(String owner, String sha256) throws InterruptedException {
        HttpResponse<InputStream> answer =
                get("/api/v1/audit/export?" + ownedBy(owner) + "&blob=" + URLEncoder.encode(sha256, UTF_8), Map.of());
        try (InputStream rows = answer.body()) {
            if (answer.statusCode() != HttpStatus.OK.value()) {
                throw new UnavailableException(AWAY);
            }
            return rows.read() >= 0;
        } catch (IOException e) {
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, AWAY, e);
        }
    }

    /** The first row of that type in the run's trail. */
    public Optional<JsonNode> firstEvent(String runId, String type) throws InterruptedException {
        HttpResponse<InputStream> answer = get(
                "/api/v1/audit/events?limit=1&run_id=" + URLEncoder.encode(runId, UTF_8) + "&type=" + type, Map.of());
        try (InputStream page = answer.body()) {
            if (answer.statusCode() != HttpStatus.OK.value()) {
                throw new UnavailableException(AWAY);
            }
            return Json.MAPPER.readTree(page).path("events").valueStream().findFirst();
        } catch (IOException | JacksonException e) {
            throw new ResponseStatusException(HttpStatus.SERVICE_UNAVAILABLE, AWAY, e);
        }
    }

    /** Ends the open streams, which the web server would otherwise wait for. */
    @EventListener(ContextClosedEvent.class)
    void onClose() {
        client.shutdownNow();
    }
}
