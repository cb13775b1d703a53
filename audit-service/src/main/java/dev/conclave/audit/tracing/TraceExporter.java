package dev.conclave.audit.tracing;

import dev.conclave.audit.query.RowFilter;
import dev.conclave.audit.query.RowPage;
import dev.conclave.audit.query.RowPager;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.loop.BackgroundLoop;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * Sends the trace of each run that has ended, in the order of the trail. Its place is stored, so while the collector or
 * this service is away, traces only wait. One instance at a time holds the place.
 */
public final class TraceExporter extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(TraceExporter.class);

    private static final Duration TIME_OUT = Duration.ofSeconds(10);
    private static final Duration OLDEST = Duration.ofDays(3);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
    private static final int RUNS_AT_ONCE = 50;
    private static final int REQUEST_BYTES = 1 << 20;

    /** The collector will never take these spans. Any other refusal, such as of a key, can be mended. */
    private static final Set<Integer> REFUSED_FOR_GOOD = Set.of(400, 413);

    private record Ending(long position, String runId, Instant time) {}

    private final TracingSettings settings;
    private final JdbcClient jdbc;
    private final RowPager pages;
    private final Clock clock;
    private final String node;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Instant pausedUntil = Instant.EPOCH;
    private int failures;

    public TraceExporter(TracingSettings settings, Database database, RowPager pages, Clock clock, String node) {
        super("tracing", Duration.ofSeconds(1), Duration.ofSeconds(1));
        this.settings = settings;
        this.jdbc = database.jdbc();
        this.pages = pages;
        this.clock = clock;
        this.node = node;
        jdbc.sql("insert into trace_cursor (position) values (?) on conflict do nothing")
                .param(pages.lastPosition())
                .update();
    }

    @Override
    protected void pass() throws InterruptedException {
        List<Ending> endings = clock.instant().isBefore(pausedUntil) ? List.of() : nextEndings();
        if (endings.isEmpty() || !holdPlace()) {
            return;
        }
        try {
            export(endings);
            jdbc.sql("update trace_cursor set position = greatest(position, ?)")
                    .param(endings.getLast().position())
                    .update();
            failures = 0;
            wake();
        } catch (IOException e) {
            pausedUntil = clock.instant().plusSeconds(Math.min(failures++, LONGEST_PAUSE.toSeconds()));
            if (Integer.bitCount(failures) == 1) {
                warn(e, failures);
            }
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn()
                .addKeyValue("attempt", inARow)
                .addKeyValue("cause", cause.toString())
                .log("Traces wait to be exported");
    }

    private List<Ending> nextEndings() {
        return jdbc.sql("""
                select position, run_id, time_ms from events
                where type = 'run.finished' and position > (select position from trace_cursor) and position <= ?
                order by position limit ?""")
                .params(pages.lastPosition(), RUNS_AT_ONCE)
                .query((row, _) -> new Ending(row.getLong(1), row.getString(2), Instant.ofEpochMilli(row.getLong(3))))
                .list();
    }

    private boolean holdPlace() {
        return jdbc.sql(
                                "update trace_cursor set holder = :node, held_until = now() + interval '1 minute' where holder = :node or held_until <= now()")
                        .param("node", node)
                        .update()
                == 1;
    }

    private void export(List<Ending> endings) throws IOException, InterruptedException {
        var waiting = new ArrayList<Span>();
        int bytes = 0;
        for (Ending ending : endings) {
            var spans = new RunSpans(ending.runId(), settings.prompts());
            var filter = new RowFilter(
                    Optional.of(ending.runId()),
                    List.of("run_id = ?", "(type = any (?) or tool is not null)"),
                    List.of(ending.runId(), RunSpans.TYPES.toArray(String[]::new)));
            long position = 0;
            for (boolean more = ending.time().isAfter(clock.instant().minus(OLDEST)); more; ) {
                RowPage page = pages.after(position, filter, RowPager.MAX_ROWS);
                for (RowPage.Entry row : page.entries()) {
                    position = row.position();
                    for (Span span : spans.onRow(RowJson.parse(row.json()))) {
                        waiting.add(span);
                        bytes += span.getSerializedSize();
                    }
                    if (bytes > REQUEST_BYTES) {
                        send(waiting);
                        waiting.clear();
                        bytes = 0;
                    }
                }
                more = page.more();
            }
        }
        if (!waiting.isEmpty()) {
            send(waiting);
        }
    }

    private void send(List<Span> spans) throws IOException, InterruptedException {
        var export = ExportTraceServiceRequest.newBuilder();
        ResourceSpans.Builder service = export.addResourceSpansBuilder();
        service.getResourceBuilder()
                .addAttributesBuilder()
                .setKey("service.name")
                .getValueBuilder()
                .setStringValue("conclave");
        service.addScopeSpansBuilder().addAllSpans(spans).getScopeBuilder().setName("dev.conclave");
        HttpRequest.Builder request = HttpRequest.newBuilder(settings.url())
                .timeout(TIME_OUT)
                .POST(HttpRequest.BodyPublishers.ofByteArray(export.build().toByteArray()));
        settings.headers().forEach(request::header);
        HttpResponse<InputStream> reply = client.send(
                request.setHeader("Content-Type", "application/x-protobuf").build(),
                HttpResponse.BodyHandlers.ofInputStream());
        reply.body().close();
        if (REFUSED_FOR_GOOD.contains(reply.statusCode())) {
            LOG.atWarn()
                    .addKeyValue("status", reply.statusCode())
                    .addKeyValue("spans", spans.size())
                    .log("The collector refused spans, which are dropped");
        } else if (reply.statusCode() / 100 != 2) {
            throw new IOException("The collector answered " + reply.statusCode());
        }
    }
}
