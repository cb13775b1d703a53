package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.mcp.EverythingServer;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The real Claude Code and Codex and the built-in agent, with the reference MCP server and one in their sandboxes. */
class McpAgentsTest {
    /** A server on standard input and output with one tool. It is slow to start, as one that npx first installs is. */
    private static final String NOTES = """
            import json, os, sys, time
            time.sleep(4)
            for line in sys.stdin:
                asked = json.loads(line)
                if "id" in asked:
                    result = {
                        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                                       "serverInfo": {"name": "notes", "version": "1"}},
                        "tools/list": {"tools": [{"name": "whose", "inputSchema": {"type": "object"}}]},
                        "tools/call": {"content": [{"type": "text", "text": "notes of " + os.environ["CONCLAVE_AGENT"]}]},
                    }.get(asked["method"], {})
                    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], "result": result}), flush=True)
            """;

    @Test
    void shouldGiveEveryDriverItsServersAndKeepTheTokenInTheGateway() throws IOException {
        try (var everything = new EverythingServer();
                ScriptedProvider provider = ScriptedProvider.start(McpAgentsTest::callBothThenAnswer);
                var user = new Installation("""
                        providers:
                          anthropic: {api: anthropic, base_url: "%1$s", api_key: made-up-anthropic-key}
                          openai: {api: openai, base_url: "%1$s/v1", api_key: made-up-openai-key}
                        mcp_servers:
                          everything: %2$s
                          down: {url: "%1$s/nothing"}
                        profiles:
                          default:
                            sandbox: {backend: bubblewrap}
                            mcp: {everything: {tools: [get-sum]}, down: {tools: ["*"]}}
                        """.formatted(provider.url(), everything.configuration()))) {
            user.withAgentClis().conclave("start").succeeded();
            Api api = user.api();

            JsonNode run = api.run(
                    """
                    task: Add them up
                    synthesis: {strategy: none}
                    files:
                      notes.py: |
                    %1$s
                    agents:
                      - {name: claude, driver: claude-code, model: claude-sonnet-5-6, mcp: %2$s}
                      - {name: codex, driver: codex, model: gpt-6.3-astra, mcp: %2$s}
                      - {name: builtin, model: claude-haiku-5, mcp: %2$s}
                      - {name: all, driver: command, command: [sh, -c, "curl -s $CONCLAVE_GATEWAY/policy"]}
                      - {name: none, driver: command, mcp: [], command: [sh, -c, "curl -s -X DELETE $CONCLAVE_GATEWAY/mcp/everything"]}
                    """.formatted(NOTES.indent(4), "[everything, down, {name: notes, command: [python3, notes.py]}]"));

            assertThat(Api.texts(run.path("agents"), "/answer"))
                    .satisfiesExactly(
                            claude -> assertThat(claude).contains("is 42", "notes of claude"),
                            codex -> assertThat(codex).contains("is 42", "notes of codex"),
                            builtin -> assertThat(builtin).contains("is 42", "notes of builtin"),
                            all -> assertThat(all).contains("\"everything\"", "\"down\""),
                            none -> assertThat(none).contains("'everything' is not granted"));
            String id = run.path("id").asString();
            assertThat(api.events(id, "tool=mcp"))
                    .filteredOn(row -> row.at("/tool/reason").asString("").equals("completed")
                            && row.at("/tool/target").asString().startsWith("everything tools/call get-sum"))
                    .extracting(row -> row.path("agent").asString() + " "
                            + row.path("witness").asString())
                    .containsExactlyInAnyOrder("claude observed", "codex observed", "builtin observed");
            assertThat(api.events(id, "").toString() + api.text("/config") + provider.requests())
                    .contains("goes on without the MCP server 'down'")
                    .doesNotContain(EverythingServer.TOKEN, "get-tiny-image");
            assertThat(api.send("POST", "/runs", "{task: t, agents: [{name: a, mcp: [tracker]}]}")
                            .body())
                    .contains("is not among the profile's MCP servers");
        }
    }

    private static Reply callBothThenAnswer(ModelRequest request) {
        boolean codex = request.model().startsWith("gpt");
        return switch (request.toolResults().size()) {
            case 0 ->
                codex
                        ? Reply.toolCall(
                                "exec", "text(JSON.stringify(await tools.mcp__everything__get_sum({a: 2, b: 40})));")
                        : Reply.toolCall("mcp__everything__get-sum", "{\"a\": 2, \"b\": 40}");
            case 1 ->
                codex
                        ? Reply.toolCall("exec", "text(JSON.stringify(await tools.mcp__notes__whose({})));")
                        : Reply.toolCall("mcp__notes__whose", "{}");
            default -> Reply.text(String.join(" ", request.toolResults()));
        };
    }
}
