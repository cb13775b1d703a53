package dev.conclave.audit.http;

import dev.conclave.audit.query.AuditAggregates;
import dev.conclave.audit.query.CostGroup;
import dev.conclave.audit.query.Csv;
import dev.conclave.audit.query.QueryParameters;
import dev.conclave.audit.query.RowFilter;
import dev.conclave.audit.query.RowPage;
import dev.conclave.audit.query.RowPager;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import org.springframework.http.HttpHeaders;
import org.springframework.util.MultiValueMap;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The routes that take the filters. */
@RestController
@RequestMapping("/api/v1/audit")
class QueryRoutes {
    private static final long DEFAULT_ROWS = 100;
    private static final long DEFAULT_GROUPS = 1000;

    private final RowPager pages;
    private final AuditAggregates reports;

    QueryRoutes(RowPager pages, AuditAggregates reports) {
        this.pages = pages;
        this.reports = reports;
    }

    @GetMapping("/events")
    void events(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        record Request(RowFilter filter, boolean newestFirst, long cursor, long limit) {}
        Request request = QueryParameters.read(
                query,
                given -> new Request(
                        RowFilter.read(given),
                        given.oneOf("order", List.of("oldest", "newest")).equals(Optional.of("newest")),
                        given.cursor(),
                        given.whole("limit", 1, RowPager.MAX_ROWS).orElse(DEFAULT_ROWS)));
        RowPage page = request.newestFirst()
                ? pages.before(request.cursor() == 0 ? Long.MAX_VALUE : request.cursor(), request.filter(), (int)
                        request.limit())
                : pages.after(request.cursor(), request.filter(), (int) request.limit());

        Writer out = ResponseWriter.text(response, "application/json");
        out.write("{\"events\":[");
        String separator = "";
        for (RowPage.Entry entry : page.entries()) {
            out.append(separator).write(entry.json());
            separator = ",";
        }
        out.write("],\"next_cursor\":"
                + page.nextCursor().map(cursor -> '"' + cursor + '"').orElse("null") + "}");
        out.flush();
    }

    /** Ends at the row that was the newest when it began, however fast events arrive. A bundle is {@link EvidenceRoutes}'s. */
    @GetMapping("/export")
    void export(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        record Request(RowFilter filter, String format) {}
        Request request = QueryParameters.read(
                query,
                given -> new Request(
                        RowFilter.read(given),
                        given.oneOf("format", List.of("ndjson", "csv", "bundle"))
                                .orElse("ndjson")));
        boolean csv = request.format().equals("csv");
        long end = pages.lastPosition();

        response.setHeader(HttpHeaders.CONTENT_DISPOSITION, "attachment; filename=\"audit." + request.format() + "\"");
        Writer out = ResponseWriter.text(response, csv ? "text/csv;charset=utf-8" : "application/x-ndjson");
        out.write(csv ? Csv.HEADER : "");
        long position = 0;
        while (position < end) {
            RowPage page = pages.after(position, request.filter(), RowPager.MAX_ROWS);
            for (RowPage.Entry entry : page.entries()) {
                if (entry.position() <= end) {
                    out.write(csv ? Csv.line(entry.json()) : entry.json() + "\n");
                }
            }
            position = page.more() ? page.entries().getLast().position() : end;
        }
        out.flush();
    }

    @GetMapping("/domains")
    void domains(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        record Request(RowFilter filter, int limit) {}
        Request request = QueryParameters.read(query, given -> new Request(RowFilter.read(given), groupLimit(given)));
        ResponseWriter.json(response, reports.domains(request.filter(), request.limit()));
    }

    @GetMapping("/costs")
    void costs(@RequestParam MultiValueMap<String, String> query, HttpServletResponse response) throws IOException {
        record Request(RowFilter filter, List<CostGroup> by, int limit) {}
        Request request = QueryParameters.read(
                query, given -> new Request(RowFilter.read(given), CostGroup.read(given), groupLimit(given)));

        ResponseWriter.json(response, reports.costs(request.filter(), request.by(), request.limit()));
    }

    private static int groupLimit(QueryParameters given) {
        return given.whole("limit", 1, AuditAggregates.MAX_GROUPS)
                .orElse(DEFAULT_GROUPS)
                .intValue();
    }
}
