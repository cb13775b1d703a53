package dev.conclave.worker.acp;

import static dev.conclave.worker.Fixture.describe;
import static dev.conclave.worker.Fixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.AgentToolUse;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The protocol's corners, with a script for the agent. Like a real one, it never exits by itself. */
class AcpDriverTest {
    private static final String OPENING = """
            #!/bin/sh
            hear() { read -r line; printf '%s\\n' "$line" >> heard; }
            update() { echo '{"method": "session/update", "params": {"update": '"$1"'}}'; }
            say() { update '{"sessionUpdate": "agent_'$1'_chunk", "content": {"type": "text", "text": "'"$2"'"}}'; }
            finish() { echo '{"id": 3, "result": {"stopReason": "'$1'"}}'; }
            echo "$*" > started; env >> started; echo A banner
            hear; echo '{"id": 1, "result": {"protocolVersion": '${VERSION:-1}'}}'
            hear; echo '{"id": 2, "result": {"sessionId": "s"}}'
            hear
            """;

    private final Fixture fixture = new Fixture();
    private HttpServer gateway;

    @TempDir
    Path folder;

    @BeforeEach
    void playTheGateway() throws IOException {
        gateway = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 8);
        serve("/models/", 200, "{\"endpoint\": \"messages\"}");
        serve("/v1/spent", 429, "{\"error\": {\"message\": \"Run budget exhausted: raise it.\"}}");
        serve("/v1/busy", 429, "{\"error\": {\"message\": \"Slow down\"}}");
        serve("/v1/quote", 200, "{\"text\": \"HTTP/1.1 429 No\\r\\n\\r\\nRun budget exhausted\"}");
        gateway.start();
    }

    @AfterEach
    void stop() {
        gateway.stop(0);
    }

    @Test
    void shouldAllowACallAndTakeWhatFollowsItForTheAnswer() throws Exception {
        Path image = Files.writeString(folder.resolve("a.gif"), "GIF");
        JsonFields attached =
                json("{\"name\": \"a\", \"image_type\": \"image/gif\"}").with("path", image.toString());

        String verdict = run(
                "acp",
                json("{\"mcp\": [{\"name\": \"far\"}, {\"name\": \"near\", \"command\": [\"serve\", \"-q\"]}]}")
                        .with("attachments", List.of(attached)),
                """
                say thought Hm; say message 'I will look.'
                update '{"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "title": "bash", "status": "pending"}'
                echo '{"id": 1, "method": "session/request_permission", "params": {"toolCall": {"toolCallId": "c", "rawInput": {"command": "make"}},
                  "options": [{"kind": "reject_once", "optionId": "no"}, {"kind": "allow_once", "optionId": "go"}]}}' | tr -d '\\n'; echo; hear
                echo '{"id": "x", "method": "fs/read_text_file"}'; hear
                update '{"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed", "rawOutput": {"metadata": {"exit": 3}}, "content": [{"content": {"text": "broken"}}]}'
                say message 4; say thought ''; say message 2; finish end_turn""");

        assertThat(verdict).isEqualTo("succeeded: 42");
        assertThat(fixture.kinds()).isEqualTo("raw stderr stderr thinking text tool_call tool_result text result");
        AgentToolUse call = fixture.of(AgentMessage.Kind.TOOL_RESULT).getFirst().tool();
        assertThat(List.of(
                        call.name(),
                        call.command(),
                        call.ending().exitCode(),
                        call.ending().failed()))
                .containsExactly("shell", "make", 3, true);
        assertThat(folder.resolve("workspace/heard"))
                .content()
                .containsSubsequence(
                        "initialize",
                        "session/new",
                        "[{\"name\":\"near\",\"command\":\"serve\",\"args\":[\"-q\"]",
                        "The task:\\n\\nthe task",
                        "\"optionId\":\"go\"",
                        "-32601")
                .doesNotContain("R0lG");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            finish end_turn                    | no_result: The agent ended its turn with no answer
            say message Th; finish max_tokens  | bad_output: The reply was cut off
            finish max_turn_requests           | max_turns:
            say message No.; finish refusal    | model_error: The model refused the task. No.
            finish cancelled                   | no_result: The agent stopped for the reason 'cancelled'
            say message Half; exit 3           | exit_code: The agent exited with status 3
            echo '{"id": 3, "error": {"message": "Internal error", "data": {"details": "No credit"}}}' | model_error: Internal error: No credit
            for i in 1 2 3 4 5 6 7 8; do update '{"sessionUpdate": "tool_call", "toolCallId": "'$i'", "kind": "read", "status": "failed"}'; done | max_turns: The agent was stopped
            curl -s $OPENAI_BASE_URL/spent >&2 | budget: Run budget exhausted: raise it.
            curl -s $OPENAI_BASE_URL/busy $OPENAI_BASE_URL/quote >&2; say message 42; finish end_turn | succeeded: 42
            """)
    void shouldGiveEachEndingItsVerdict(String turn, String verdict) throws Exception {
        assertThat(run("acp", JsonFields.EMPTY, turn)).startsWith(verdict);
    }

    @Test
    void shouldRefuseAnotherVersionOfTheProtocol() throws Exception {
        assertThat(run("acp", json("{\"env\": {\"PATH\": \"bin:/usr/bin:/bin\", \"VERSION\": \"2\"}}"), ""))
                .startsWith("sandbox: The agent does not speak version 1");
    }

    @ParameterizedTest
    @CsvSource({
        "opencode, @ai-sdk/anthropic",
        "gemini-cli, --acp --model=m",
        "qwen-code, --auth-type=anthropic --model=m"
    })
    void shouldStartEachKnownAgentOnTheModelsOwnApi(String driver, String setting) throws Exception {
        assertThat(run(driver, json("{\"model\": \"m\"}"), "say message 42; finish end_turn"))
                .isEqualTo("succeeded: 42");
        assertThat(folder.resolve("workspace/started")).content().contains(setting);
    }

    @ParameterizedTest
    @CsvSource({"theme, true", "selectedType, false"})
    void shouldLetGeminiTrustNoRepositoryThatChoosesAProvider(String key, boolean trusted) throws Exception {
        Path settings =
                Files.createDirectories(folder.resolve("workspace/.gemini")).resolve("settings.json");
        Files.writeString(settings, "{\"security\": {\"auth\": {\"" + key + "\": \"other\"}}}");

        run("gemini-cli", json("{\"model\": \"m\"}"), "finish end_turn");

        assertThat(folder.resolve("workspace/started")).content().contains("GEMINI_CLI_TRUST_WORKSPACE=" + trusted);
        assertThat(fixture.of(AgentMessage.Kind.STDERR)).hasSize(trusted ? 0 : 1);
    }

    private String run(String driver, JsonFields more, String turn) throws Exception {
        String script = OPENING + turn + "\nexec sleep 600\n";
        JsonFields files = JsonFields.EMPTY;
        for (String program : List.of("opencode", "gemini", "qwen")) {
            files = files.with("bin/" + program, script);
        }
        JsonFields fields = json("""
                {"task": "the task", "max_turns": 7, "command": ["qwen"], "env": {"PATH": "bin:/usr/bin:/bin"}}""").with("driver", driver).with("files", files);
        for (var member : more.members().entrySet()) {
            fields = fields.with(member.getKey(), member.getValue());
        }
        var assignment = new WorkerAssignment("run-1", "solo", fields, Fixture.LIMITS);
        return describe(Drivers.named(driver)
                .run(Workspace.prepare(
                        Fixture.sandbox(folder),
                        assignment,
                        gateway.getAddress().getPort(),
                        fixture,
                        fixture.inbox,
                        Fixture.QUICK)));
    }

    private void serve(String path, int status, String body) {
        gateway.createContext(path, exchange -> {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
            exchange.close();
        });
    }
}
