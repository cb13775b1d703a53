package dev.conclave.audit;

import static dev.conclave.audit.Samples.NOON;
import static dev.conclave.audit.Samples.at;
import static dev.conclave.audit.Samples.egress;
import static dev.conclave.audit.Samples.fetch;
import static dev.conclave.audit.Samples.message;
import static dev.conclave.audit.Samples.modelCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.audit.rows.RowJson;
import dev.conclave.schemas.Event;
import dev.conclave.testing.TestPlatform;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Tag("server")
class QueryingTest {
    private static final List<Event> EVENTS = List.of(
            at(NOON, message("a", "100% of \"C:\\Été\"")),
            at(NOON.plusSeconds(10), Samples.shellResult("a", "=cmd()", "no such file")),
            at(NOON.plusSeconds(20), egress("a", "egress", "docs.example.test", "allowed")),
            at(NOON.plusSeconds(50), egress("a", "egress.closed", "docs.example.test", "allowed")),
            // Stored after an event that is younger.
            at(NOON.plusSeconds(30), egress("b", "egress", "cdn.example.test", "denied")),
            at(NOON.plusSeconds(60), fetch("b", "decision", "docs.example.test")),
            at(NOON.plusSeconds(61), fetch("b", "outcome", "docs.example.test")),
            at(NOON.plusSeconds(70), modelCall("a", "small", "0.1")),
            at(NOON.plusSeconds(80), modelCall("b", "small", "0.2")),
            at(NOON.plus(Duration.ofDays(1)), modelCall("b", "local", null)));

    private static TestPlatform platform;
    private static RunningAudit audit;

    @BeforeAll
    static void start() throws Exception {
        platform = TestPlatform.create("");
        audit = RunningAudit.start(platform.platform());
        EVENTS.get(8).setAgent("bob");
        EVENTS.get(8).setAttempt(2);
        audit.store(EVENTS.toArray(Event[]::new));
        audit.store(IntStream.range(0, 100)
                .mapToObj(i -> at(NOON.plus(Duration.ofDays(9)), message("large", i + "x".repeat(60_000))))
                .toArray(Event[]::new));
    }

    @AfterAll
    static void stop() throws Exception {
        audit.close();
        platform.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run_id=a                                                 | 0 1 2 3 7
            agent=bob                                                | 8
            attempt=2                                                | 8
            type=egress,tool                                         | 2 4 5 6
            tool=shell                                               | 1
            tool=web_fetch&run_id=b                                  | 5 6
            host=Docs.Example.test.                                  | 2 3 5 6
            decision=denied                                          | 4
            since=2026-03-01T12:00:20Z&until=2026-03-01T12:00:50Z    | 2 4
            since=2026-03-01T13:00:40+01:00&until=2026-03-02         | 3 5 6 7 8
            since=2026-03-01T12:00:00.0001Z&run_id=a&type=message    | 1
            q=NO+SUCH                                                | 1
            q=%22c:%5C%C3%A9t%C3%A9                                  | 0
            q=%25                                                    | 0
            q=%27%3B--%00                                            |
            run_id=unknown                                           |
            since=2030-01-01                                         |
            """)
    void shouldFilterAndPage(String query, String expected) {
        List<String> ids = Stream.ofNullable(expected)
                .flatMap(list -> Arrays.stream(list.split(" ")))
                .map(index -> EVENTS.get(Integer.parseInt(index)).getId())
                .toList();

        assertThat(audit.ids(query)).isEqualTo(ids);
        assertThat(audit.ids(query + "&limit=1")).isEqualTo(ids);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            events?limit=0                               | limit    | from 1 to 1000
            events?limit=1001                            | limit    | from 1 to 1000
            events?cursor=abc                            | cursor   | next_cursor
            events?runid=a                               | runid    | Did you mean 'run_id'
            events?run_id=a%20b                          | run_id   | id of a run
            events?run_id=a&run_id=b                     | run_id   | more than once
            events?agent=                                | agent    | is empty
            events?attempt=one                           | attempt  | whole number
            events?type=mesage                           | type     | Did you mean 'message'
            events?host=https://a.test/                  | host     | not a host name
            events?decision=maybe                        | decision | allowed, denied
            events?since=yesterday                       | since    | must be a time
            events?since=%2B999999999-01-01T00:00:00Z    | since    | must be a time
            events?since=2026-02-01&until=2026-01-01     | until    | before since
            export?format=xml                            | format   | ndjson
            export?limit=5                               | limit    | not a parameter
            costs?by=week                                | by       | is not known
            domains?by=run                               | by       | not a parameter
            """)
    void shouldNameAWrongParameter(String request, String field, String message) {
        HttpResponse<String> response = audit.get("/audit/" + request);

        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.headers().firstValue("Content-Type")).contains("application/problem+json");
        JsonNode errors = RowJson.parse(response.body()).get("errors");
        assertThat(errors).hasSize(1);
        assertThat(errors.at("/0/field").asString()).isEqualTo(field);
        assertThat(errors.at("/0/message").asString()).contains(message);
    }

    @Test
    void shouldAnswerOtherFaultsWithAProblemToo() {
        assertThat(audit.get("/audit/nothing").body()).contains("\"status\":404");
        assertThat(audit.get("/audit/events?q=%FF").body()).contains("\"status\":400");
    }

    @Test
    void shouldBoundAPageInBytes() {
        JsonNode page = audit.json("/audit/events?run_id=large&limit=1000");

        assertThat(page.get("events")).hasSize(70);
        assertThat(audit.ids("run_id=large&limit=1000")).hasSize(100).doesNotHaveDuplicates();
    }

    @Test
    void shouldCountEachRequestForAHostOnce() {
        assertThat(audit.json("/audit/domains")).isEqualTo(RowJson.parse("""
                {"domains": [
                  {"host": "docs.example.test", "allowed": 2, "denied": 0, "bytes_in": 700, "bytes_out": 0, "runs": 2,
                   "ports": [443], "denied_ports": [],
                   "first_seen": "2026-03-01T12:00:20.000Z", "last_seen": "2026-03-01T12:01:01.000Z"},
                  {"host": "cdn.example.test", "allowed": 0, "denied": 1, "bytes_in": 0, "bytes_out": 0, "runs": 1,
                   "ports": [443], "denied_ports": [443],
                   "first_seen": "2026-03-01T12:00:30.000Z", "last_seen": "2026-03-01T12:00:30.000Z"}],
                 "truncated": false}"""));
        assertThat(audit.json("/audit/domains?limit=1").get("truncated").asBoolean())
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''              | run_id | b 0.2 false, a 0.1 true
            ?by=agent       | agent  | bob 0.2 true, ada 0.1 false
            ?by=model       | model  | small 0.3 true, local 0 false
            ?by=day         | day    | 2026-03-01 0.3 true, 2026-03-02 0 false
            ?by=day,run     | run_id | b 0.2 true, a 0.1 true, b 0 false
            """)
    void shouldAddCostsExactly(String query, String key, String expected) {
        JsonNode report = audit.json("/audit/costs" + query);

        assertThat(report.get("costs"))
                .extracting(
                        cost -> cost.get(key).asString() + " " + cost.get("cost_usd") + " " + cost.get("cost_complete"))
                .containsExactly(expected.split(", "));
        assertThat(report.get("total")).isEqualTo(RowJson.parse("""
                {"cost_usd": 0.3, "cost_complete": false, "calls": 3, "estimated_calls": 0,
                 "tokens": {"input": 30, "output": 9, "cache_read": 0, "cache_write": 0}}"""));
    }

    @Test
    void shouldReportNoCostForNoCalls() {
        JsonNode report = audit.json("/audit/costs?run_id=unknown");

        assertThat(report.get("costs")).isEmpty();
        assertThat(report.at("/total/calls").asInt()).isZero();
    }

    @Test
    void shouldExportTheStoredText() {
        assertThat(audit.get("/audit/export").body().lines())
                .isEqualTo(audit.jdbc()
                        .sql("select json from events order by position")
                        .query(String.class)
                        .list());
    }

    @Test
    void shouldNotLetAnExportThatFailsMidwayLookComplete() {
        audit.jdbc().sql("update events set json = '}' || json where seq = 50").update();
        try {
            assertThatThrownBy(() -> audit.get("/audit/export?format=csv")).hasCauseInstanceOf(IOException.class);
        } finally {
            audit.jdbc()
                    .sql("update events set json = substr(json, 2) where seq = 50")
                    .update();
        }
    }

    @Test
    void shouldExportCsvWithNoFormula() {
        List<String> lines =
                audit.get("/audit/export?format=csv&tool=shell").body().lines().toList();

        assertThat(lines).hasSize(2);
        assertThat(lines.getFirst()).startsWith("time,run_id,seq,");
        assertThat(lines.getLast())
                .startsWith("\"2026-03-01T12:00:10.000Z\",\"a\",2,")
                .contains("\"reported\",\"shell\",\"'=cmd()\",\"no such file\",15,\"'=cmd()\",\"/workspace\",2,");
    }
}
