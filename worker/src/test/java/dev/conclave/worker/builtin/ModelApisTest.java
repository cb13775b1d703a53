package dev.conclave.worker.builtin;

import static dev.conclave.worker.Fixture.describe;
import static dev.conclave.worker.Fixture.json;
import static dev.conclave.worker.builtin.StandInGateway.callsTool;
import static dev.conclave.worker.builtin.StandInGateway.events;
import static dev.conclave.worker.builtin.StandInGateway.fixed;
import static dev.conclave.worker.builtin.StandInGateway.says;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each API is sent, and the odd replies that its servers give. */
class ModelApisTest {
    private static final String SHELL = "\"tools\": [\"shell\"]";
    private static final HttpHandler RESPONDS = fixed(200, """
            {"status": "completed", "error": null,
             "output": [{"type": "message", "content": [{"type": "output_text", "text": "42"}]}]}""");

    private final Fixture fixture = new Fixture();

    @AutoClose
    private final StandInGateway gateway = new StandInGateway();

    @TempDir
    Path folder;

    ModelApisTest() throws IOException {
        gateway.serve("/models/gpt-6", fixed(200, "{\"api\": \"openai\", \"endpoint\": \"responses\"}"));
        gateway.serve("/models/anthropic/", fixed(200, "{\"api\": \"openai\", \"cache_control\": true}"));
        gateway.serve("/models/claude-big", fixed(200, "{\"api\": \"anthropic\", \"max_output_tokens\": 128000}"));
    }

    @Test
    void shouldSendEncryptedReasoningBackAndNoIdOfAnItemThatWasNotStored() throws Exception {
        gateway.willReply(events("""
                {"type": "response.created", "response": {"error": null, "output": []}}
                {"type": "response.output_item.done", "item": {"type": "reasoning", "id": "rs_0", "summary": []}}
                {"type": "response.output_item.done", "item": {"type": "reasoning", "id": "rs_1", "status": "completed", "summary": [{"type": "summary_text", "text": "Hm"}], "encrypted_content": "gAAA"}}
                {"type": "response.output_item.done", "item": {"type": "message", "id": "msg_1", "phase": "commentary", "content": [{"type": "output_text", "text": "Looking"}]}}
                {"type": "response.output_item.done", "item": {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "shell", "arguments": "{\\"command\\":\\"echo 42\\"}"}}
                {"type": "response.completed", "response": {"status": "completed", "output": [], "usage": {"input_tokens": 9}}}"""), RESPONDS);

        assertThat(run("gpt-6", SHELL)).isEqualTo("succeeded: 42");

        JsonFields second = gateway.calls.getLast();
        assertThat(second.list("input")).isEqualTo(WorkerJson.parse("""
                [{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "the task"}]},
                 {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm"}], "encrypted_content": "gAAA"},
                 {"type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": "Looking"}]},
                 {"type": "function_call", "call_id": "c1", "name": "shell", "arguments": "{\\"command\\":\\"echo 42\\"}"},
                 {"type": "function_call_output", "call_id": "c1", "output": "42\\n"}]""").orElseThrow());
        assertThat(second.members())
                .containsEntry("path", "/v1/responses")
                .containsEntry("store", false)
                .containsEntry("prompt_cache_key", gateway.calls.getFirst().text("prompt_cache_key"))
                .doesNotContainKeys("max_output_tokens", "temperature", "reasoning");
        assertThat(JsonFields.of(second.list("tools").getFirst()).members())
                .containsEntry("strict", false)
                .containsKeys("type", "name", "parameters");
        assertThat(fixture.kinds()).isEqualTo("thinking usage tool_call tool_result text result");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Oops"}}}   | 2 | succeeded: 42
            {"type": "error", "code": "rate_limit_exceeded", "message": "Slow"}                              | 2 | succeeded: 42
            {"type": "response.output_item.done", "item": {"type": "message", "content": [{"text": "4"}]}}    | 2 | succeeded: 42
            {"type": "response.failed", "response": {"error": {"code": "invalid_prompt", "message": "Bad"}}}  | 1 | 400: Bad
            {"type": "response.incomplete", "response": {"status": "incomplete", "output": [{"type": "reasoning", "encrypted_content": "x"}]}} | 2 | succeeded: 42
            {"type": "response.incomplete", "response": {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}} | 1 | refused the task.
            {"type": "response.completed", "response": {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}} | 1 | refused the task. No.
            """)
    void shouldTakeOnlyAWholeResponseForAnAnswer(String event, int calls, String verdict) throws Exception {
        gateway.willReply(events(event), RESPONDS);

        assertThat(run("gpt-6", SHELL)).endsWith(verdict);
        assertThat(gateway.calls).hasSize(calls);
        assertThat(WorkerJson.write(gateway.calls.getLast().list("input"))).doesNotContain("reasoning");
    }

    @Test
    void shouldChangeToResponsesAndAskForNoReasoningWhenTheServerSaysSo() throws Exception {
        gateway.willReply(
                fixed(400, "{\"error\": {\"message\": \"To use function tools, use /v1/responses\"}}"),
                fixed(400, "{\"error\": {\"param\": \"include\", \"message\": \"Not supported\"}}"),
                RESPONDS);

        assertThat(run("org/llama", SHELL)).isEqualTo("succeeded: 42");
        assertThat(gateway.calls.get(1).members()).containsKey("include");
        assertThat(gateway.calls.get(2).members())
                .containsEntry("path", "/v1/responses")
                .doesNotContainKey("include");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            gpt-6       | high    | "reasoning":{"effort":"high"}
            org/llama   | low     | "reasoning_effort":"low"
            claude-x    | max     | "thinking":{"type":"adaptive"},"output_config":{"effort":"max"}
            claude-x    | minimal | "output_config":{"effort":"low"}
            claude-x    | none    | "thinking":{"type":"disabled"},"model"
            claude-big  | low     | "max_tokens":128000
            anthropic/x | low     | "cache_control":{"type":"ephemeral"}
            """)
    void shouldSpellEffortLimitAndCacheAsEachApiDoes(String model, String effort, String sent) throws Exception {
        run(model, SHELL + ", \"reasoning_effort\": \"" + effort + "\"");

        assertThat(WorkerJson.write(gateway.calls.getFirst())).contains(sent);
    }

    @ParameterizedTest
    @ValueSource(strings = {"claude-x", "anthropic/x", "org/llama"})
    void shouldNotPayToCacheAPromptThatIsSentOnce(String model) throws Exception {
        run(model, "\"environment\": \"local\"");

        assertThat(WorkerJson.write(gateway.calls.getFirst())).doesNotContain("cache");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            claude-x  | {"type":"image","source":{"type":"base64","media_type":"image/gif","data":"R0lG"}}
            gpt-6     | {"type":"input_image","image_url":"data:image/gif;base64,R0lG"
            org/llama | {"type":"image_url","image_url":{"url":"data:image/gif;base64,R0lG"}}
            """)
    void shouldSendAnImageAsOne(String model, String part) throws Exception {
        Path image = Files.writeString(folder.resolve("a.gif"), "GIF");

        run(
                model,
                "\"attachments\": [{\"name\": \"a\", \"path\": \"%s\", \"image_type\": \"image/gif\"}]"
                        .formatted(image));

        assertThat(WorkerJson.write(gateway.calls.getFirst())).contains(part);
    }

    @Test
    void shouldJoinContentThatComesAsPartsStringsAndNumbers() throws Exception {
        gateway.willReply(events("""
                {"choices": [{"delta": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}]}}]}
                {"choices": [{"delta": {"content": [{"type": "text", "text": "4"}]}}]}
                {"choices": [{"delta": {"content": "2"}}]}
                {"choices": [{"delta": {"content": 0}, "finish_reason": "STOP"}]}"""));

        assertThat(run("gpt-5", SHELL)).isEqualTo("succeeded: 420");
        assertThat(fixture.of(AgentMessage.Kind.THINKING).getFirst().content()).isEqualTo("Hm");
    }

    @Test
    void shouldRecordThinkingInTheContentAsThinking() throws Exception {
        gateway.willReply(says("<think>Only thought.</think>"), says("Six sevens.</think>42"));

        assertThat(run("gpt-5", SHELL)).isEqualTo("succeeded: 42");
        assertThat(fixture.of(AgentMessage.Kind.THINKING))
                .extracting(AgentMessage::content)
                .containsExactly("Only thought.", "Six sevens.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"finish_reason\": \"error\"",
                "\"finish_reason\": \"insufficient_system_resource\"",
                "\"finish_reason\": \"stop\", \"error\": {\"code\": 502}"
            })
    void shouldTryAgainAfterHalfASentence(String ending) throws Exception {
        gateway.willReply(events("{\"choices\": [{\"delta\": {\"content\": \"It is\"}, " + ending + "}]}"), says("42"));

        assertThat(run("gpt-5", SHELL)).isEqualTo("succeeded: 42");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "<tool_call>\n{\"name\": \"shell\", \"arguments\": {\"command\": \"ls\"}}\n</tool_call>",
                "I will look.\n<function=shell>\n<parameter=command>ls</parameter>\n</function>",
                "```json\n{\"name\": \"shell\", \"parameters\": {\"command\": \"ls\"}}\n```",
                "{\"arguments\": {\"command\": \"ls\"}, \"name\": \"shell\"}",
                "[TOOL_CALLS]shell{\"command\": \"ls\"}",
                "<|channel|>commentary to=functions.shell<|message|>{}",
                "[shell(command=\"ls\")]"
            })
    void shouldAskAgainForAToolCallThatWasWrittenAsText(String written) throws Exception {
        gateway.willReply(says(written), callsTool("shell", "{\"command\": \"true\"}"), says(written), says(written));

        assertThat(run("gpt-5", SHELL)).startsWith("bad_output: The reply is a tool call written as text");
        assertThat(gateway.messagesOf(1)).contains("Call the tool through the API");
        assertThat(fixture.of(AgentMessage.Kind.TOOL_CALL)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Qwen writes `<tool_call>` before a shell call.",
                "{\"name\": \"get_weather\", \"arguments\": {}}",
                "{\"answer\": {\"name\": \"shell\", \"arguments\": {}}, \"confidence\": 9}"
            })
    void shouldTakeAnAnswerThatOnlySpeaksOfToolCalls(String reply) throws Exception {
        gateway.willReply(says(reply));

        assertThat(run("gpt-5", SHELL)).startsWith("succeeded");
    }

    @ParameterizedTest
    @CsvSource({"anthropic-claude-v1, false", "google-gemini-v1, true"})
    void shouldDropOnlyAnthropicsSignedReasoningWhenItTrims(String format, boolean kept) throws Exception {
        HttpHandler noisy = events("""
                {"choices": [{"finish_reason": "tool_calls", "delta": {"reasoning_details": [{"format": "%s", "signature": "c2ln"}], \
                "tool_calls": [{"id": "c", "function": {"name": "shell", "arguments": {"command": "seq 9000"}}}]}}]}""".formatted(format));
        gateway.willReply(noisy, noisy, fixed(400, "prompt is too long"), says("42"));

        assertThat(run("anthropic/x", SHELL)).isEqualTo("succeeded: 42");
        assertThat(gateway.messagesOf(2)).contains("c2ln");
        assertThat(gateway.messagesOf(3).contains("c2ln")).isEqualTo(kept);
    }

    @ParameterizedTest
    @CsvSource({
        "a~|b~|c~|, a|b, x|y|z, x~|y~|z~|c~|",
        "a~|b~|c, b~|c, x|y, a~|x~|y",
        "a~|b~|, a, x|y, x~|y~|b~|",
        "a~|b~|, |b, |x, a~|x~|",
        "a~|b|c|, b|c, x|y, a~|x|y|",
        "a, a, x|y, x|y"
    })
    void shouldEditAFileInItsOwnLineEndings(String before, String old, String replacement, String after)
            throws Exception {
        Path file = Files.createDirectories(folder.resolve("workspace")).resolve("f");
        Files.writeString(file, lines(before));
        JsonFields edit = json("{\"action\": \"edit\", \"path\": \"f\"}")
                .with("old_text", lines(old))
                .with("new_text", lines(replacement));
        gateway.willReply(callsTool("fs", WorkerJson.write(edit)), says("done"));

        run("gpt-5", "\"tools\": [\"fs\"]");

        assertThat(Files.readString(file)).isEqualTo(lines(after));
    }

    private static String lines(String marked) {
        return marked.replace('~', '\r').replace('|', '\n');
    }

    private String run(String model, String fields) throws IOException, InterruptedException {
        return describe(new BuiltinDriver()
                .run(gateway.session(folder, fixture, "{\"model\": \"" + model + "\", " + fields + "}")));
    }
}
