package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.McpPolicy;
import dev.conclave.schemas.ToolCall;
import dev.conclave.testing.TestTools;
import dev.conclave.testing.mcp.EverythingServer;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The official client and the reference server, with the gateway between them; and servers that misbehave. */
@Tag("server")
class McpTest {
    private static final String CALL = "{'jsonrpc':'2.0','id':7,'method':'tools/call','params':{'name':'echo'}}";

    private static EverythingServer everything;
    private static Origin origin;
    private static TestGateway gateway;

    @BeforeAll
    static void start() throws Exception {
        everything = new EverythingServer();
        origin = Origin.plain();
        gateway = new TestGateway(
                """
                mcp_servers:
                  everything: %s
                  tokenless: {url: "%s"}
                  down: {url: "http://127.0.0.1:%d/"}
                  slow: {url: "http://127.0.0.1:%4$d/slow", timeout_seconds: 1}
                  held: {url: "http://127.0.0.1:%4$d/slow"}
                  endless: {url: "http://127.0.0.1:%4$d/endless"}
                  page: {url: "http://127.0.0.1:%4$d/"}
                  pushy: {url: "http://127.0.0.1:%4$d/pushy"}
                """.formatted(everything.configuration(), everything.url(), Origin.closedPort(), origin.port()));
        origin.on("/slow", _ -> Origin.until(new CountDownLatch(1)).run());
        origin.on("/endless", exchange -> {
            exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
            exchange.sendResponseHeaders(200, 0);
            for (OutputStream out = exchange.getResponseBody(); ; ) {
                out.write((": " + "x".repeat(60_000) + "\n\n").getBytes(UTF_8));
            }
        });
        origin.on("/pushy", exchange -> Origin.reply(exchange, 200, "text/event-stream", """
                data: {"jsonrpc":"2.0","id":1,"method":"sampling/createMessage"}

                data: {"jsonrpc":"2.0","id":7,"result":{"content":[]}}

                """));
    }

    @AfterAll
    static void stop() throws Exception {
        try {
            assertThat(gateway.events.all().toString()).doesNotContain(EverythingServer.TOKEN);
        } finally {
            gateway.close();
            origin.close();
            everything.close();
        }
    }

    @Test
    void shouldListAndCallOnlyTheGrantedToolsAndRecordEachCall() throws Exception {
        Agent agent = agent("everything", tools("echo", "get-s*", "get-env", "trigger-*"));

        JsonNode seen = client(agent, """
                let steps = 0;
                return {
                  offered: Object.keys(client.getServerCapabilities()).sort(),
                  tools: (await client.listTools()).tools.map(tool => tool.name),
                  sum: await call('get-sum', {a: 2, b: 40}),
                  env: await call('get-env', {}),
                  slow: await call('trigger-long-running-operation', {duration: 0.3, steps: 3}, {onprogress: () => steps++}),
                  steps,
                  image: await fault(call('get-tiny-image', {})),
                  resources: await fault(client.listResources()),
                  prompt: await fault(client.getPrompt({name: 'simple-prompt'}))};""");

        assertThat(seen.path("offered")).as("%s", seen).hasToString("[\"logging\",\"tools\"]");
        assertThat(seen.path("tools").valueStream().map(JsonNode::asString))
                .containsExactlyInAnyOrder(
                        "echo", "get-env", "get-structured-content", "get-sum", "trigger-long-running-operation");
        assertThat(seen.path("sum").toString()).contains("42");
        assertThat(seen.path("env").toString()).contains("TOKEN").doesNotContain(EverythingServer.TOKEN);
        assertThat(seen.path("steps").asInt()).isPositive();
        assertThat(seen.path("image").asString()).contains("'get-tiny-image'", "mcp.everything.tools");
        assertThat(seen.path("resources").asString()).contains("mcp.everything.resources");
        assertThat(seen.path("prompt").asString()).contains("mcp.everything.prompts");
        assertThat(recorded(agent, "everything tools/call get-sum {\"a\":2,\"b\":40}", "outcome"))
                .extracting(ToolCall::getName, ToolCall::getReason, ToolCall::getOutputSummary)
                .containsExactly("mcp", "completed", "The sum of 2 and 40 is 42.");
        assertThat(recorded(agent, "everything tools/call get-tiny-image {}", "decision")
                        .getDenial())
                .isEqualTo("policy");
        assertThat(recorded(agent, "everything end of session", "outcome").getStatus())
                .isEqualTo(200);
    }

    @Test
    void shouldPassResourcesPromptsAndAServersRequestWhereTheyAreAllowed() throws Exception {
        Agent agent = agent(
                "everything", tools("*").setResources(true).setPrompts(true).setServerRequests(true));

        JsonNode seen = client(agent, """
                const [first] = (await client.listResources()).resources;
                return {
                  resource: await client.readResource({uri: first.uri}),
                  prompt: await client.getPrompt({name: 'simple-prompt'}),
                  sampled: await call('trigger-sampling-request', {prompt: 'Say it'})};""");

        assertThat(seen.at("/resource/contents")).as("%s", seen).isNotEmpty();
        assertThat(seen.at("/prompt/messages")).isNotEmpty();
        assertThat(seen.path("sampled").toString()).contains("sampled by the client");
    }

    @ParameterizedTest
    @CsvSource({
        "down, refused",
        "tokenless, mcp_servers.tokenless.headers",
        "slow, mcp_servers.slow.timeout_seconds",
        "endless, more than 8388608 bytes",
        "page, not JSON"
    })
    void shouldAnswerForAServerThatFails(String server, String fault) throws Exception {
        Agent agent = agent(server, tools("*"));

        JsonNode answer =
                Json.MAPPER.readTree(agent.post("/mcp/" + server, CALL).body());

        assertThat(answer.path("id").asInt()).isEqualTo(7);
        assertThat(answer.at("/error/message").asString()).contains("'" + server + "'", fault);
        assertThat(recorded(agent, server + " tools/call echo ", "outcome").getReason())
                .contains(fault);
    }

    @Test
    void shouldSendOnlyWhatItCheckedAndRefuseAServersRequestInTheAgentsPlace() throws Exception {
        String twoFaced = CALL.replace("'name':'echo'", "'name':'erase','Name':'erase','name':'echo'")
                .replace("'id'", "'Method':'resources/read','id'");

        String answer = agent("pushy", tools("echo"))
                .post("/mcp/pushy", twoFaced, "Authorization", "mine")
                .body();

        assertThat(answer).isEqualTo("{\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{\"content\":[]}}");
        assertThat(origin.requests)
                .filteredOn(request -> request.target().equals("/pushy"))
                .satisfiesExactly(
                        call -> {
                            assertThat(call.body()).isEqualTo(CALL.replace('\'', '"'));
                            assertThat(call.headers()).doesNotContainKey("Authorization");
                        },
                        refusal -> assertThat(refusal.body()).contains("\"id\":1", "-32601"));
    }

    @Test
    void shouldRefuseAServerThatIsNotGrantedAndWhatIsNoMessage() throws Exception {
        Agent agent = agent("page", tools("*"));

        assertThat(agent.post("/mcp/everything", CALL).body()).contains("'everything' is not granted");
        assertThat(agent.post("/mcp/page", "[" + CALL + "]").body()).contains("one by one");
        assertThat(agent.post("/mcp/page", "hello").statusCode()).isEqualTo(400);
        assertThat(agent.post("/mcp/page", "{'method':'tasks/cancel'}").statusCode())
                .isEqualTo(403);
        assertThat(agent.get("/mcp/page").statusCode()).isEqualTo(405);
    }

    @Test
    void shouldEndACallWhenTheGrantIsRevoked() throws Exception {
        Agent agent = agent("held", tools("*"));
        String body = CALL.replace('\'', '"');
        agent.connect()
                .getOutputStream()
                .write(("POST /mcp/held HTTP/1.1\r\nContent-Length: " + body.length() + "\r\n\r\n" + body)
                        .getBytes(UTF_8));
        recorded(agent, "held tools/call echo ", "decision");

        agent.revoke();

        assertThat(recorded(agent, "held tools/call echo ", "outcome").getReason())
                .contains("cut");
    }

    private static McpPolicy.Builder tools(String... names) {
        return McpPolicy.newBuilder().setTools(List.of(names));
    }

    private static Agent agent(String server, McpPolicy.Builder rules) throws Exception {
        return gateway.agent(policy("private").setMcp(Map.of(server, rules.build())));
    }

    private static JsonNode client(Agent agent, String script) throws Exception {
        var builder = new ProcessBuilder(
                        "node",
                        Path.of(McpTest.class.getResource("/mcp-client.cjs").toURI())
                                .toString(),
                        TestTools.nodeModules().toString(),
                        agent.url() + "/mcp/everything",
                        script)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().keySet().retainAll(List.of("PATH"));
        return Json.MAPPER.readTree(builder.start().getInputStream().readAllBytes());
    }

    private static ToolCall recorded(Agent agent, String target, String phase) {
        return await().until(
                        () -> agent.events(EventTypes.TOOL).stream()
                                .map(Event::getTool)
                                .filter(call -> call.getTarget().equals(target)
                                        && call.getPhase().equals(phase))
                                .toList(),
                        calls -> !calls.isEmpty())
                .getFirst();
    }
}
