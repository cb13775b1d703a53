package dev.conclave.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConclaveClientTest {
    private record Request(String line, String authorization, String lastEventId, String body) {}

    private final Queue<HttpHandler> replies = new ConcurrentLinkedQueue<>();
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private ConclaveClient client;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            requests.add(new Request(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI(),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    exchange.getRequestHeaders().getFirst("Last-Event-ID"),
                    new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1)));
            replies.remove().handle(exchange);
            exchange.close();
        });
        server.start();
        client = new ConclaveClient(
                URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/"), "t0k", Duration.ofMillis(200));
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    @Test
    void shouldSubmitTheBytesUnchangedAndReadTheRun() {
        byte[] file = "task: é".getBytes(StandardCharsets.UTF_16);
        reply(202, """
                {"id":"r1","status":"succeeded","created_at":"2026-01-02T03:04:05.678Z","cost_usd":0.10,"novel":[1],
                 "metadata":{"team":"shop"},"denied_hosts":["cdn.example.test"],
                 "agents":[{"name":"a","status":"failed","failure":{"kind":"timeout","message":"slow"},
                   "tokens":{"input":1,"output":2,"cache_read":3,"cache_write":4},"duration_ms":1500,
                   "artifacts":[{"name":"out.txt","sha256":"ab","bytes":3}]}],
                 "synthesis_agents":[{"name":"chairman"}],
                 "result":{"final_answer":"42","confidence":67,"dissenting_views":["41"]}}""");

        Run run = client.submit(file);

        assertThat(requests.getFirst().body().getBytes(ISO_8859_1)).isEqualTo(file);
        assertThat(requests.getFirst().authorization()).isEqualTo("Bearer t0k");
        assertThat(run.succeeded()).isTrue();
        assertThat(run.costUsd()).isEqualTo(new BigDecimal("0.10"));
        assertThat(run.createdAt()).isEqualTo(Instant.parse("2026-01-02T03:04:05.678Z"));
        assertThat(run.metadata()).isEqualTo(Map.of("team", "shop"));
        assertThat(run.allAgents()).extracting(Agent::name).containsExactly("a", "chairman");
        assertThat(run.agents().getFirst().failure()).isEqualTo(new Agent.Failure("timeout", "slow"));
        assertThat(run.agents().getFirst().tokens()).isEqualTo(10);
        assertThat(run.agents().getFirst().artifacts()).containsExactly(new Agent.Artifact("out.txt", "ab", 3));
        assertThat(run.result().dissentingViews()).containsExactly("41");
        assertThat(run.json().toString()).contains("\"novel\":[1]");
    }

    @Test
    void shouldNeverSubmitTwice() {
        replies.add(HttpExchange::close);
        reply(202, "{}");

        assertThatThrownBy(() -> client.submit(new byte[] {1}))
                .isInstanceOfSatisfying(
                        ConnectionException.class,
                        e -> assertThat(e.wasRefused()).isFalse());
        assertThat(requests).hasSize(1);
    }

    @Test
    void shouldThrowAProblemWithEveryFault() {
        reply(400, """
                {"title":"Bad Request","detail":"2 faults","errors":[
                  {"field":"task","line":3,"message":"is empty"},{"message":"is not YAML"}]}""");

        assertThatThrownBy(() -> client.submit(new byte[0]))
                .hasMessage("2 faults")
                .isInstanceOfSatisfying(ProblemException.class, e -> {
                    assertThat(e.status()).isEqualTo(400);
                    assertThat(e.faults())
                            .containsExactly(
                                    new ProblemException.Fault("task", 3, "is empty"),
                                    new ProblemException.Fault("", null, "is not YAML"));
                });
    }

    @ParameterizedTest
    @ValueSource(ints = {401, 502})
    void shouldKeepTheStatusOfAReplyThatIsNoProblemDocument(int status) {
        reply(status, "<html>no</html>");

        assertThatThrownBy(() -> client.cancel("r1"))
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.status()).isEqualTo(status));
    }

    @Test
    void shouldSayWhenTheServerIsSomethingElse() {
        reply(200, "<html>hello</html>");

        assertThatThrownBy(client::status).hasMessageContaining("Is it a Conclave server?");
    }

    @Test
    void shouldFollowNoRedirect() {
        replies.add(exchange -> {
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.sendResponseHeaders(302, -1);
        });

        assertThatThrownBy(() -> client.run("r1")).hasMessageContaining("redirects to /elsewhere");
        assertThat(requests).hasSize(1);
    }

    @Test
    void shouldAskForNoProxyOnLoopback() {
        ProxySelector before = ProxySelector.getDefault();
        ProxySelector.setDefault(new ProxySelector() {
            @Override
            public List<Proxy> select(URI uri) {
                throw new AssertionError("Asked for a proxy to " + uri);
            }

            @Override
            public void connectFailed(URI uri, SocketAddress address, IOException fault) {}
        });
        try {
            reply(200, "{}");
            reply(503, "{}");

            assertThat(client.isHealthy()).isTrue();
            assertThat(client.isHealthy()).isFalse();
        } finally {
            ProxySelector.setDefault(before);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "http://localhost:1,true",
        "http://127.9.0.1,true",
        "http://[::1]:7070,true",
        "http://127.0.0.1.example.test,false",
        "https://example.test,false"
    })
    void shouldKnowLoopbackByName(String url, boolean loopback) {
        assertThat(ConclaveClient.isLoopback(URI.create(url))).isEqualTo(loopback);
    }

    @ParameterizedTest
    @CsvSource({"localhost:7070,t", "ftp://localhost,t", "http://u:p@localhost,t", "http://localhost,two words"})
    void shouldRefuseAMalformedUrlOrToken(String url, String token) {
        assertThatThrownBy(() -> new ConclaveClient(URI.create(url), token))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void shouldFetchPagesOnlyAsTheyAreRead() {
        reply(200, "{\"runs\":[{\"id\":\"c\"}],\"next_cursor\":\"x+y\"}");
        reply(200, "{\"runs\":[{\"id\":\"b\"}],\"next_cursor\":\"z\"}");
        RunQuery query = RunQuery.all().startedBy("me").metadata("a b", "c&d").limit(1);

        assertThat(client.allRuns(query).limit(2).map(Run::id)).containsExactly("c", "b");
        assertThat(requests)
                .extracting(Request::line)
                .containsExactly(
                        "GET /api/v1/runs?started_by=me&metadata.a%20b=c%26d&limit=1",
                        "GET /api/v1/runs?started_by=me&metadata.a%20b=c%26d&limit=1&cursor=x%2By");
    }

    @Test
    void shouldPageThroughTheAuditTrail() {
        reply(200, "{\"events\":[{\"type\":\"egress.closed\",\"egress\":{\"host\":\"a\"}}],\"next_cursor\":\"1\"}");
        reply(200, "{\"events\":[{\"type\":\"run.x\",\"run_x\":{\"host\":\"b\"}}],\"next_cursor\":null}");

        assertThat(client.auditEvents(Map.of("run_id", "r1"))
                        .map(event -> event.detail().text("host").orElseThrow()))
                .containsExactly("a", "b");
        assertThat(requests.getLast().line()).isEqualTo("GET /api/v1/audit/events?run_id=r1&cursor=1");
    }

    @Test
    void shouldResumeAStreamAfterACutInTheMiddleOfAnEvent() {
        reply(200, ": hello\n\nid: 1\ndata: {\"seq\":1}\n\nid: 2\ndata: {\"se");
        reply(503, "{}");
        reply(200, "id:2\r\ndata:{\"seq\":\r\ndata:2}\r\n\r\nid: 5\ndata: {\"seq\":5,\"type\":\"run.finished\"}\n\n");

        try (EventStream events = client.events("r1")) {
            assertThat(Stream.generate(events::next)
                            .takeWhile(Optional::isPresent)
                            .map(event -> event.get().seq()))
                    .containsExactly(1L, 2L, 5L);
        }
        assertThat(requests).extracting(Request::lastEventId).containsExactly(null, "1", "1");
    }

    @Test
    void shouldNotRetryAStreamThatIsRefused() {
        reply(404, "{\"detail\":\"No such run\"}");

        try (EventStream events = client.events("r1")) {
            assertThatThrownBy(events::next).hasMessage("No such run");
        }
    }

    @Test
    void shouldWaitThroughAnOutageButNotForEver() {
        reply(200, "{\"status\":\"running\"}");
        reply(503, "{}");
        reply(200, "{\"status\":\"cancelled\"}");

        assertThat(client.awaitEnd("r1").status()).isEqualTo("cancelled");

        server.stop(0);
        assertThatThrownBy(() -> client.awaitEnd("r1"))
                .isInstanceOfSatisfying(
                        ConnectionException.class,
                        e -> assertThat(e.wasRefused()).isTrue());
    }

    @Test
    void shouldSendEachSwitchToItsRoute() {
        IntStream.range(0, 5).forEach(_ -> reply(200, "{\"frozen\":[{\"profile\":\"ci\",\"actor\":\"admin\"}]}"));

        client.pause("r/1", null);
        client.resume("r1", "a");
        client.revoke("r1", "a");
        assertThat(client.freeze("ci")).extracting(Freeze::profile).containsExactly("ci");
        client.unfreeze(null);

        assertThat(requests)
                .extracting(request -> request.line() + " " + request.body())
                .containsExactly(
                        "POST /api/v1/runs/r%2F1/pause {}",
                        "POST /api/v1/runs/r1/agents/a/resume {}",
                        "POST /api/v1/runs/r1/agents/a/revoke {}",
                        "POST /api/v1/admin/freeze {\"profile\":\"ci\"}",
                        "POST /api/v1/admin/unfreeze {}");
        assertThatThrownBy(() -> client.pause("r1", "..")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void shouldReadStatusAndArtifacts() throws IOException {
        reply(200, """
                {"healthy":true,"active_runs":0,"services":[{"service":"gateway"},{"service":"gateway"}],
                 "managers":[{"node":"n","slots":4,"backends":[{"alias":"docker","ready":true}],
                   "attempts":[{"run_id":"r1","agent":"a","attempt":1}]}]}""");
        reply(200, "content");

        ServerStatus status = client.status();

        assertThat(status.services()).containsExactly("gateway");
        assertThat(status.attempts()).containsExactly(new ServerStatus.LiveAttempt("r1", "a", 1, null, null));
        assertThat(status.isIdle()).isFalse();
        try (InputStream artifact = client.artifact("ab")) {
            assertThat(artifact).hasContent("content");
        }
    }

    @Test
    void shouldNotCallAServerIdleThatCannotCountItsRuns() {
        reply(200, "{\"active_runs\":0}");
        reply(200, "{\"problems\":[\"The database does not answer.\"]}");

        assertThat(client.status().isIdle()).isTrue();
        assertThat(client.status().isIdle()).isFalse();
    }

    private void reply(int status, String body) {
        replies.add(exchange -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        });
    }
}
