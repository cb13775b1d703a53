package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.pages.PdfReaderTest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.ToolCall;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

@Tag("server")
class ToolsTest {
    private static final String SECRET = "env-secret-0123456789";

    private static Origin origin;
    private static TestGateway gateway;
    private static String docs;

    @BeforeAll
    static void start() throws Exception {
        origin = Origin.plain();
        docs = "docs.example.test:" + origin.port();
        gateway =
                new TestGateway("""
                gateway: {hosts: {docs.example.test: 127.0.0.1, cdn.example.test: 127.0.0.1}, fetch_seconds: 2}
                apis:
                  tracker: {base_url: "URL/api", headers: {Authorization: "Bearer ${FROM_ENV}"}, methods: [GET, POST]}
                  other: {base_url: "URL/other"}
                  gone: {base_url: "http://127.0.0.1:%d"}
                web_search: {base_url: "URL", api_key: made-up-search-key}
                """.formatted(Origin.closedPort()).replace("URL", "http://127.0.0.1:" + origin.port()));
        origin.on("/search", exchange -> {
            boolean fails = origin.requests.getLast().body().contains("fail");
            Origin.reply(exchange, fails ? 403 : 200, "application/json", fails ? "bad key made-up-search-key" : """
                    {"organic": [{"title": "One", "link": "https://a.test/é", "snippet": "first", "position": 1},
                                 {"title": "Two", "link": "https://b.test/"}, {"title": "No link"}]}""");
        });
    }

    @AfterAll
    static void stop() throws Exception {
        gateway.close();
        origin.close();
    }

    @BeforeEach
    void forgetRequests() {
        origin.requests.clear();
    }

    @Test
    void shouldAddTheOperatorsHeadersAndMaskThemWhenTheyAreEchoedInPieces() throws Exception {
        Agent agent = gateway.agent(policy("private").setApis(List.of("tracker")));
        origin.on("/api/echo", exchange -> {
            exchange.getResponseHeaders().set("X-Echo", SECRET);
            exchange.getResponseHeaders().set("Set-Cookie", "session=1");
            exchange.sendResponseHeaders(401, 0);
            for (byte one : ("bad token " + SECRET + "!").getBytes(UTF_8)) {
                exchange.getResponseBody().write(one);
                exchange.getResponseBody().flush();
            }
        });

        var response = agent.post(
                "/apis/tracker/echo?a=1",
                "{}",
                "Authorization",
                "own",
                "X-HTTP-Method-Override",
                "DELETE",
                "X-Own",
                "1");

        Origin.Seen seen = origin.requests.getFirst();
        assertThat(seen.target() + seen.body()).isEqualTo("/api/echo?a=1{}");
        assertThat(seen.headers().get("Authorization")).containsExactly("Bearer " + SECRET);
        assertThat(seen.headers()).containsKey("X-Own").doesNotContainKey("X-HTTP-Method-Override");
        assertThat(response.body()).matches("bad token \\[redacted]\\*+!");
        assertThat(response.headers().toString()).contains("[redacted]").doesNotContain(SECRET, "session");
        assertThat(calls(agent, 2))
                .extracting(call -> call.getPhase() + " " + call.getTarget() + " " + call.getStatus())
                .containsExactly("decision tracker POST /echo null", "outcome tracker POST /echo 401");
    }

    @Test
    void shouldMaskASecretInAReplyThatWasCompressedUnasked() throws Exception {
        origin.on("/api/zipped", exchange -> {
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
            exchange.sendResponseHeaders(200, 0);
            try (var zipped = new GZIPOutputStream(exchange.getResponseBody())) {
                zipped.write(SECRET.getBytes(UTF_8));
            }
        });

        assertThat(gateway.agent(policy("private").setApis(List.of("tracker")))
                        .get("/apis/tracker/zipped")
                        .body())
                .startsWith("[redacted]");
    }

    @Test
    void shouldPassARedirectOnAndKeepTheConnectionToTheApi() throws Exception {
        Agent agent = gateway.agent(policy("public").setApis(List.of("tracker")));
        origin.redirect("/api/moved", "http://" + docs + "/elsewhere");

        assertThat(agent.get("/apis/tracker/moved").statusCode()).isEqualTo(302);
        assertThat(agent.get("/apis/tracker").body()).isEqualTo("hello");

        assertThat(origin.requests).extracting(Origin.Seen::target).containsExactly("/api/moved", "/api");
        assertThat(origin.requests.getLast().fromPort())
                .isEqualTo(origin.requests.getFirst().fromPort());
    }

    @ParameterizedTest
    @CsvSource({
        "GET /apis/other/x, 403, not granted",
        "GET /apis/unknown, 403, not granted",
        "DELETE /apis/tracker/1, 403, apis.tracker.methods",
        "GET /apis/tracker/%2e%2e/other, 403, base path",
        "POST /apis/gone/x, 403, takes only",
        "GET /apis/gone/x, 502, gave no reply",
        "GET /tools/web_fetch, 405, POST",
        "POST /tools/web_search, 400, query"
    })
    void shouldSayWhyACallIsNotMade(String line, int status, String hint) throws Exception {
        Agent agent = gateway.agent(policy("public").setApis(List.of("tracker", "unknown", "gone")));

        assertThat(agent.raw(line + " HTTP/1.1\r\n\r\n")).contains("HTTP/1.1 " + status, hint);
        assertThat(origin.requests).isEmpty();
    }

    @Test
    void shouldSearchWithTheKeyAndShowWhatTheToolsListAdmits() throws Exception {
        Agent narrow = gateway.agent(policy("allowlist").setToolAllow(Map.of("web_search", List.of("a.test"))));

        var all = gateway.agent(policy("allowlist")).post("/tools/web_search", "{'query':'java'}");
        var some = narrow.post("/tools/web_search", "{'query':'java'}");

        assertThat(origin.requests.getFirst().body()).isEqualTo("{\"q\":\"java\"}");
        assertThat(origin.requests.getFirst().headers().getFirst("X-API-KEY")).isEqualTo("made-up-search-key");
        assertThat(Json.MAPPER.readTree(all.body()).findValuesAsString("title")).containsExactly("One", "Two");
        assertThat(some.body())
                .isEqualTo("{\"results\":[{\"title\":\"One\",\"snippet\":\"first\",\"url\":\"https://a.test/é\"}]}");
        assertThat(calls(narrow, 2)).extracting(ToolCall::getTarget).containsExactly("java", "java");
    }

    @Test
    void shouldNotSearchInPrivateModeNorShowTheKeyInAnError() throws Exception {
        assertThat(gateway.agent(policy("private"))
                        .post("/tools/web_search", "{'query':'q'}")
                        .statusCode())
                .isEqualTo(403);
        assertThat(origin.requests).isEmpty();
        assertThat(gateway.agent(policy("public"))
                        .post("/tools/web_search", "{'query':'fail'}")
                        .body())
                .contains("answered 403: bad key [redacted]");
    }

    @Test
    void shouldFetchAPageAsReadableTextThroughARedirect() throws Exception {
        String html = """
                <title>Café</title><style>p {}</style><h1>Head</h1><p>Some   <b>bold</b> words<br>and <a href=next>more</a>
                <script>hidden()</script><pre>a
                  b</pre><table><tr><td>1<td>2</table><a href="javascript:x()">no link</a>""";
        origin.redirect("/start", "guide/the page");
        origin.on("/guide", exchange -> Origin.reply(exchange, 200, "text/html; charset=utf-8", html));
        Agent agent = gateway.agent(policy("allowlist", docs));

        JsonNode page = fetch(agent, "/start");

        assertThat(page.path("url").asString()).isEqualTo("http://" + docs + "/guide/the%20page");
        assertThat(page.path("title").asString()).isEqualTo("Café");
        assertThat(page.path("text").asString())
                .isEqualTo(
                        "# Head\n\nSome bold words\nand more\n\n```\na\n  b\n```\n\n|  |  |\n| --- | --- |\n| 1 | 2 |\n\nno link");
        assertThat(page.path("links").findValuesAsString("url")).containsExactly("http://" + docs + "/guide/next");
        assertThat(page.path("content_sha256").asString())
                .isEqualTo(Tokens.sha256(html))
                .isEqualTo(calls(agent, 4).getLast().getContentSha256());
    }

    @Test
    void shouldFetchAPdfThatIsSentAsAMereDownload() throws Exception {
        byte[] pdf = PdfReaderTest.pdf("", "Totals rose");
        origin.on("/report", exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "application/octet-stream");
            exchange.sendResponseHeaders(200, pdf.length);
            exchange.getResponseBody().write(pdf);
        });

        JsonNode page;
        try (var patient = new TestGateway("gateway: {hosts: {docs.example.test: 127.0.0.1}}")) {
            page = fetch(patient.agent(policy("allowlist", docs)), "/report");
        }

        assertThat(page.path("text").asString()).as("%s", page).isEqualTo("[Page 1]\nTotals rose");
        assertThat(page.path("content_sha256").asString()).isEqualTo(Tokens.sha256(pdf));
    }

    @Test
    void shouldCheckEveryHopAgainstTheToolsOwnList() throws Exception {
        origin.redirect("/away", "http://cdn.example.test:" + origin.port() + "/");
        Agent agent = gateway.agent(policy("public").setToolAllow(Map.of("web_fetch", List.of(docs))));

        assertThat(fetch(agent, "/away").toString()).contains("cdn.example.test", "web_fetch has a list");

        assertThat(origin.requests).hasSize(1);
        assertThat(calls(agent, 3).getLast())
                .returns("cdn.example.test", ToolCall::getHost)
                .returns("denied", ToolCall::getDecision);
    }

    @Test
    void shouldLimitAFetchInRedirectsSizeTypeAndTime() throws Exception {
        origin.redirect("/loop", "/loop");
        origin.on("/large", exchange -> Origin.reply(exchange, 200, "text/plain", "x".repeat(6 << 20)));
        origin.on("/picture", exchange -> Origin.reply(exchange, 200, "image/png", "png"));
        origin.on("/slow", _ -> Origin.until(new CountDownLatch(1)).run());
        Agent agent = gateway.agent(policy("public"));

        assertThat(fetch(agent, "/loop").toString()).contains("more than 5 times");
        assertThat(origin.requests).hasSize(6);
        JsonNode large = fetch(agent, "/large");
        assertThat(large.path("truncated").asBoolean()).isTrue();
        assertThat(large.path("text").asString()).hasSize(200_000);
        assertThat(fetch(agent, "/picture").toString()).contains("image/png, not text");
        assertThat(fetch(agent, "/slow").toString()).contains("gateway.fetch_seconds");
        assertThat(agent.post("/tools/web_fetch", "{'url':'notes.txt'}").body()).contains("http:// or https://");
    }

    private static JsonNode fetch(Agent agent, String path) throws Exception {
        return Json.MAPPER.readTree(agent.post("/tools/web_fetch", "{'url':'http://" + docs + path + "'}")
                .body());
    }

    private static List<ToolCall> calls(Agent agent, int count) {
        return await().until(() -> agent.events(EventTypes.TOOL), events -> events.size() == count).stream()
                .map(Event::getTool)
                .toList();
    }
}
