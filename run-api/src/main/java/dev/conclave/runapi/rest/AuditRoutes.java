package dev.conclave.runapi.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.access.OpenRequests;
import dev.conclave.runapi.http.AuditServiceClient;
import dev.conclave.runapi.http.EmptyQuery;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.scheduler.cluster.UnavailableException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Forwards queries and event streams to the audit service, and passes each piece of its answer on as it comes. */
@RestController
final class AuditRoutes {
    private static final List<String> REQUEST_HEADERS = List.of(HttpHeaders.ACCEPT, "Last-Event-ID");
    private static final List<String> REPLY_HEADERS =
            List.of(HttpHeaders.CONTENT_TYPE, HttpHeaders.CONTENT_DISPOSITION, HttpHeaders.RETRY_AFTER);

    private final AuditServiceClient audit;
    private final RunLookup known;
    private final OpenRequests calls;

    AuditRoutes(AuditServiceClient audit, RunLookup known, OpenRequests calls) {
        this.audit = audit;
        this.known = known;
        this.calls = calls;
    }

    @GetMapping("/api/v1/audit/{route:events|export|domains|costs|verify|key}")
    void query(@PathVariable String route, Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        String scope = caller.isConfined() && !route.equals("key") ? scopeOf(caller, route, request) : "";
        relay(ask("/api/v1/audit/" + route, scope, request), caller, response);
    }

    @PostMapping("/api/v1/audit/rotate-key")
    void rotateKey(Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        EmptyQuery.require(request);
        relay(
                audit.post("/api/v1/audit/rotate-key?actor=" + URLEncoder.encode(caller.id(), UTF_8), ""),
                caller,
                response);
    }

    @GetMapping("/api/v1/runs/{id}/events")
    void stream(@PathVariable String id, Caller caller, HttpServletRequest request, HttpServletResponse response)
            throws InterruptedException {
        var _ = known.get(id);
        response.setHeader("X-Accel-Buffering", "no");
        try {
            relay(ask("/api/v1/runs/" + id + "/events", "", request), caller, response);
        } catch (IOException | UnavailableException _) {
            // One side has gone. A stream that ends before run.finished tells the client to resume it.
        }
    }

    /** What keeps a runner's query to its own runs: nothing if it names one, and otherwise the filter by owner. */
    private String scopeOf(Caller runner, String route, HttpServletRequest request) {
        String[] named = request.getParameterValues("run_id");
        if (named != null) {
            for (String id : named) {
                if (!runner.seesRunsOf(known.ownerOf(id))) {
                    throw AccessErrors.noSuchRun(id);
                }
            }
            return "";
        }
        if (route.equals("verify")) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN, "A runner may not verify the whole trail. Name one of your runs.");
        }
        return AuditServiceClient.ownedBy(runner.id());
    }

    private HttpResponse<InputStream> ask(String path, String scope, HttpServletRequest request)
            throws InterruptedException {
        String query = Stream.of(scope, Objects.requireNonNullElse(request.getQueryString(), ""))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("&"));
        return audit.get(
                query.isEmpty() ? path : path + "?" + query,
                REQUEST_HEADERS.stream()
                        .filter(name -> request.getHeader(name) != null)
                        .collect(Collectors.toMap(name -> name, request::getHeader)));
    }

    /** The web server swallows an interrupt while it waits for a slow client, so a lapsed token closes the source too. */
    private void relay(HttpResponse<InputStream> answer, Caller caller, HttpServletResponse response)
            throws IOException {
        try (InputStream body = answer.body();
                var _ = calls.watch(caller, body)) {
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
