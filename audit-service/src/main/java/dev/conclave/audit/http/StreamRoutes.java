package dev.conclave.audit.http;

import dev.conclave.audit.query.QueryParameters;
import dev.conclave.audit.query.RowPage;
import dev.conclave.audit.query.RowPager;
import dev.conclave.audit.rows.Row;
import dev.conclave.audit.store.CommitListener;
import dev.conclave.kit.database.NotificationListener;
import dev.conclave.schemas.EventTypes;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The live stream of a run. Each client reads the table at its own pace, on its own virtual thread. */
@RestController
class StreamRoutes {
    private static final String LAST_EVENT_ID = "Last-Event-ID";
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(10);

    private final RowPager pages;
    private final CommitListener commits;

    StreamRoutes(RowPager pages, CommitListener commits) {
        this.pages = pages;
        this.commits = commits;
    }

    @GetMapping("/api/v1/runs/{id}/events")
    void stream(
            @PathVariable String id,
            @RequestHeader(name = LAST_EVENT_ID, defaultValue = "0") String lastEventId,
            @RequestParam MultiValueMap<String, String> query,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        var _ = QueryParameters.read(query, Function.identity());
        long seq = QueryParameters.read(
                Map.of(LAST_EVENT_ID, List.of(lastEventId)),
                header -> header.whole(LAST_EVENT_ID, 0, Long.MAX_VALUE).orElse(0L));
        if (!Row.isRunId(id)) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "That is not the id of a run.");
        }
        if (pages.expired(id)) {
            throw new ResponseStatusException(
                    HttpStatus.GONE,
                    "The events of run " + id + " were removed, by audit.retention_days or with the run.");
        }
        response.setHeader("X-Accel-Buffering", "no");
        Writer out = ResponseWriter.text(response, "text/event-stream");
        try (NotificationListener.Watch watch = commits.watch(id)) {
            follow(id, seq, watch, out);
            out.flush();
        }
    }

    private void follow(String runId, long after, NotificationListener.Watch watch, Writer out)
            throws IOException, InterruptedException {
        long seq = after;
        while (!commits.hasStopped()) {
            boolean more = false;
            try {
                RowPage page = pages.ofRun(runId, seq);
                // A client that resumes at or past the end will never be sent run.finished.
                if (seq == after && after > 0 && pages.finishedBy(runId, after)) {
                    return;
                }
                for (RowPage.Entry entry : page.entries()) {
                    out.write("id: " + entry.seq() + "\ndata: " + entry.json() + "\n\n");
                    if (entry.type().equals(EventTypes.RUN_FINISHED)) {
                        return;
                    }
                    seq = entry.seq();
                }
                more = page.more();
            } catch (RuntimeException e) {
                // The stream outlasts an outage: it is woken when the database is back.
                if (!AuditProblemHandler.isOutage(e)) {
                    throw e;
                }
            }
            out.flush();
            if (!more && !watch.await(KEEP_ALIVE)) {
                out.write(": keep-alive\n\n");
            }
        }
    }
}
