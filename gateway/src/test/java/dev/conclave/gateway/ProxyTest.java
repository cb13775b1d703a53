package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Freeze;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Topics;
import java.io.ByteArrayInputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("server")
class ProxyTest {
    private static Origin origin;
    private static TestGateway gateway;
    private static String docs;

    @BeforeAll
    static void start() throws Exception {
        origin = Origin.plain();
        docs = "docs.example.test:" + origin.port();
        gateway = new TestGateway("""
                limits: {gateway_connections: 4, gateway_requests_per_second: 1, gateway_request_burst: 12, gateway_wait_seconds: 1}
                gateway:
                  hosts: {Docs.Example.test.: 127.0.0.1, cdn.example.test: 127.0.0.1, llm.example.test: 127.0.0.1}
                providers:
                  local: {api: openai, base_url: "http://llm.example.test:%d/v1"}
                """.formatted(origin.port()));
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
    void shouldForwardPlainHttpOnlyOnceItsDecisionIsRecorded() throws Exception {
        Agent agent = gateway.agent(policy("allowlist", "Docs.Example.test.:" + origin.port()));
        origin.on(
                "/count",
                exchange -> Origin.reply(
                        exchange,
                        201,
                        "text/plain",
                        "decisions: " + agent.events(EventTypes.EGRESS).size()));

        var response = agent.browse(HttpRequest.newBuilder(URI.create("http://" + docs + "/count?q=private"))
                .header("X-Own", "kept")
                .expectContinue(true)
                .POST(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream("upload".getBytes(UTF_8)))));

        assertThat(response.statusCode()).isEqualTo(201);
        assertThat(response.body()).isEqualTo("decisions: 1");
        Origin.Seen seen = origin.requests.getFirst();
        assertThat(List.of(seen.target(), seen.body(), seen.headers().getFirst("X-Own")))
                .containsExactly("/count?q=private", "upload", "kept");
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress())
                .returns(agent.await(EventTypes.EGRESS).getEgress().getRequestId(), Egress::getRequestId)
                .returns("docs.example.test", Egress::getHost)
                .returns("127.0.0.1", Egress::getAddress)
                .returns("/count", Egress::getPath)
                .returns(201, Egress::getStatus)
                .returns(6L, Egress::getBytesOut)
                .returns(12L, Egress::getBytesIn);
    }

    @Test
    void shouldTakeTheHostFromTheUrlAndServeSeveralRequestsOnOneConnection() throws Exception {
        String answers = gateway.agent(policy("public"))
                .raw("HEAD http://" + docs + "/a HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: x\r\n"
                        + "Connection: X-Hop\r\nX-Hop: 1\r\n\r\nGET http://" + docs + " HTTP/1.0\r\n\r\n");

        assertThat(answers).matches("(?s)HTTP/1.1 200.*Content-Length: 5\r\n\r\nHTTP/1.1 200.*\r\n\r\nhello");
        assertThat(origin.requests.getFirst().headers()).containsOnlyKeys("Host");
        assertThat(origin.requests.getFirst().headers().getFirst("Host")).isEqualTo(docs);
    }

    @Test
    void shouldTunnelBytesThatFollowTheRequestAtOnceAndCountThem() throws Exception {
        Agent agent = gateway.agent(policy("allowlist", "*.example.test:" + origin.port()));
        String inner = "GET / HTTP/1.0\r\n\r\n";

        String answers = agent.raw("CONNECT " + docs + " HTTP/1.1\r\n\r\n" + inner);

        String tunnelled = answers.substring(answers.indexOf("\r\n\r\n") + 4);
        assertThat(tunnelled).startsWith("HTTP/1.1 200").endsWith("hello");
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress())
                .returns("CONNECT", Egress::getMethod)
                .returns("closed", Egress::getReason)
                .returns((long) inner.length(), Egress::getBytesOut)
                .returns((long) tunnelled.length(), Egress::getBytesIn);
    }

    @Test
    void shouldRefuseTheHostThatAnAllowedOneRedirectsTo() throws Exception {
        Agent agent = gateway.agent(policy("allowlist", docs));
        String cdn = "cdn.example.test:" + origin.port();
        origin.redirect("/moved", "http://" + cdn + "/file");

        var moved = agent.browse("http://" + docs + "/moved");
        var denied = agent.browse(moved.headers().firstValue("Location").orElseThrow());

        assertThat(denied.statusCode()).isEqualTo(403);
        assertThat(denied.body()).contains(cdn + " is not allowed", "Ask for '" + cdn + "' in network.allow");
        assertThat(origin.requests).hasSize(1);
        assertThat(agent.events(EventTypes.EGRESS).getLast().getEgress())
                .returns("cdn.example.test", Egress::getHost)
                .returns("denied", Egress::getDecision)
                .returns("host", Egress::getDenial);
    }

    @Test
    void shouldNameTheRuleInTheStatusLineOfARefusedTunnel() throws Exception {
        assertThat(gateway.agent(policy("private", docs)).askForTunnel(docs))
                .startsWith("HTTP/1.1 403 " + docs + " is not allowed")
                .contains("the network mode is private");
        assertThat(gateway.agent(policy("public").setAllowPrivate(List.of())).askForTunnel(docs))
                .contains("403", "network.allow_private");
        assertThat(gateway.agent(policy("public")).askForTunnel("llm.example.test:" + origin.port()))
                .contains("403", "belongs to a model provider");
    }

    @Test
    void shouldNeverReachThePlatformsOwnPorts() throws Exception {
        Agent agent = gateway.agent(policy("public"));
        Platform platform = gateway.platform.platform();
        String broker = platform.kafka().bootstrapServers().replaceFirst(".*:", "");
        String database = platform.database().get().url().replaceFirst(".*:([0-9]+)/.*", "$1");

        try (Origin service = Origin.plain()) {
            gateway.platform.publish(
                    Topics.HEARTBEATS,
                    "audit-service/n",
                    Heartbeat.newBuilder()
                            .setService("audit-service")
                            .setNode("n")
                            .setTime(Instant.now())
                            .setUrl("http://127.0.0.1:" + service.port())
                            .build());

            assertThat(agent.askForTunnel("docs.example.test:" + broker)).contains("403", "a port of Conclave");
            assertThat(agent.askForTunnel("127.0.0.1:" + database)).contains("403", "a port of Conclave");
            await().until(() -> agent.browse("http://docs.example.test:" + service.port())
                    .body()
                    .contains("a port of Conclave"));
        }
    }

    @Test
    void shouldGiveAnOutcomeToAnAllowedHostThatDoesNotAnswer() throws Exception {
        Agent agent = gateway.agent(policy("public"));

        assertThat(agent.askForTunnel("docs.example.test:" + Origin.closedPort()))
                .startsWith("HTTP/1.1 502");
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress().getReason())
                .contains("refused");
    }

    @Test
    void shouldAnswerBadRequestsWithTheirFault() throws Exception {
        Agent agent = gateway.agent(policy("public"));

        assertThat(agent.raw("hello there\r\n\r\n")).contains("400", "not valid HTTP");
        assertThat(agent.raw("GET /é HTTP/1.1\r\n\r\n")).contains("400", "must be escaped");
        assertThat(agent.raw("GET ftp://" + docs + "/ HTTP/1.1\r\n\r\n")).contains("400", "http:// or https://");
        assertThat(agent.askForTunnel("docs.example.test:70000")).contains("400", "1 to 65535");
        assertThat(agent.get("/nothing").body()).contains("not_found_error", "/policy");
    }

    @Test
    void shouldShowTheRulesAlsoToAClientThatAsksItsProxyForTheGateway() throws Exception {
        Agent agent = gateway.agent(TestGateway.grant(policy("allowlist", docs)).setSpendLimitUsd("2.50"));

        String rules = agent.get("/policy").body();

        assertThat(rules)
                .contains("\"network_mode\":\"allowlist\"", docs, "\"spend_limit_usd\":2.50")
                .doesNotContain("token", "the task");
        assertThat(agent.browse(agent.url() + "/policy").body()).isEqualTo(rules);
    }

    @Test
    void shouldCloseTheTunnelsOfAWithdrawnGrantAndOfNoOther() throws Exception {
        Agent agent = gateway.agent(policy("public"));
        Socket tunnel = agent.tunnel(docs);
        Socket other = gateway.agent(policy("public")).tunnel(docs);

        agent.revoke();

        assertThat(tunnel.getInputStream().read()).isEqualTo(-1);
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress().getReason())
                .contains("grant ended");
        assertThat(agent.askForTunnel(docs)).contains("403", "no grant");
        other.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
        assertThat(other.getInputStream().readAllBytes()).asString(UTF_8).endsWith("hello");
    }

    @Test
    void shouldCloseATunnelWhenItsGrantLapses() throws Exception {
        Agent agent = gateway.agent(policy("public"));
        Socket tunnel = agent.tunnel(docs);

        agent.expireAt(Instant.now().plusMillis(300));

        assertThat(tunnel.getInputStream().read()).isEqualTo(-1);
        assertThat(agent.get("/policy").statusCode()).isEqualTo(403);
    }

    @ParameterizedTest
    @CsvSource({"freeze, 503", "freeze/cold, 200"})
    void shouldPassNothingWhileFrozen(String key, int statusOfOtherProfile) throws Exception {
        Agent agent = gateway.agent(policy("public").setProfile("cold"));
        Socket tunnel = agent.tunnel(docs);
        Freeze freeze =
                Freeze.newBuilder().setActor("admin").setTime(Instant.now()).build();

        gateway.platform.publish(
                Topics.CONTROL, key, ControlState.newBuilder().setFreeze(freeze).build());
        try {
            assertThat(tunnel.getInputStream().read()).isEqualTo(-1);
            assertThat(agent.askForTunnel(docs)).contains("503", "frozen", "Retry-After");
            assertThat(agent.post("/v1/messages", "{}").statusCode()).isEqualTo(503);
            assertThat(agent.post("/tools/web_search", "{'query':'q'}").statusCode())
                    .isEqualTo(503);
            assertThat(agent.post("/tools/web_fetch", "{'url':'http://" + docs + "'}")
                            .statusCode())
                    .isEqualTo(503);
            assertThat(agent.get("/apis/any").statusCode()).isEqualTo(503);
            assertThat(gateway.agent(policy("public")).get("/policy").statusCode())
                    .isEqualTo(statusOfOtherProfile);
        } finally {
            gateway.platform.publish(Topics.CONTROL, key, null);
        }

        await().until(() -> agent.get("/policy").statusCode() == 200);
        assertThat(origin.requests).isEmpty();
        assertThat(agent.await(EventTypes.EGRESS_CLOSED).getEgress().getReason())
                .isEqualTo("frozen by admin");
        assertThat(agent.events(EventTypes.EGRESS).getLast().getEgress().getDenial())
                .isEqualTo("frozen");
        assertThat(agent.await(EventTypes.MODEL_REQUESTED).getModel().getDenial())
                .isEqualTo("frozen");
        assertThat(agent.events(EventTypes.TOOL))
                .extracting(event -> event.getTool().getDenial())
                .containsExactly("frozen", "frozen", "frozen");
    }

    @Test
    void shouldLimitTheRequestsOfEachAgent() throws Exception {
        Agent agent = gateway.agent(policy("private"));

        String answers = agent.raw(("GET http://" + docs + "/ HTTP/1.1\r\n\r\n").repeat(100));

        assertThat(answers).contains("HTTP/1.1 429", "Retry-After: 1", "limits.gateway_requests_per_second");
        assertThat(agent.events(EventTypes.EGRESS))
                .extracting(event -> event.getEgress().getDenial())
                .startsWith(Collections.nCopies(12, "host").toArray(String[]::new))
                .contains("rate_limit")
                .hasSizeLessThan(100);
        assertThat(gateway.agent(policy("private")).get("/policy").statusCode()).isEqualTo(200);
    }

    @Test
    void shouldLimitTheConnectionsOfEachAgent() throws Exception {
        Agent agent = gateway.agent(policy("public"));
        List<Socket> four = List.of(agent.tunnel(docs), agent.tunnel(docs), agent.tunnel(docs), agent.tunnel(docs));

        assertThat(agent.askForTunnel(docs)).contains("429", "limits.gateway_connections");

        four.getFirst().close();
        await().until(() -> agent.askForTunnel(docs).startsWith("HTTP/1.1 200"));
    }
}
