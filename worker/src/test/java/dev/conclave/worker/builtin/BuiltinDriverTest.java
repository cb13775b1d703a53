package dev.conclave.worker.builtin;

import static dev.conclave.worker.Fixture.describe;
import static dev.conclave.worker.Fixture.json;
import static dev.conclave.worker.builtin.StandInGateway.callsTool;
import static dev.conclave.worker.builtin.StandInGateway.events;
import static dev.conclave.worker.builtin.StandInGateway.fixed;
import static dev.conclave.worker.builtin.StandInGateway.says;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BuiltinDriverTest {
    private static final String GPT = "{\"model\": \"gpt-5\", \"tools\": [\"shell\"]}";
    private static final String SCHEMA = "\"output_schema\": {\"type\": \"object\", \"required\": [\"total\"]}";

    private final Fixture fixture = new Fixture();

    @AutoClose
    private final StandInGateway gateway = new StandInGateway();

    @TempDir
    Path folder;

    BuiltinDriverTest() throws IOException {}

    @Test
    void shouldSendAnthropicsThinkingBackUnchanged() throws Exception {
        gateway.willReply(events("""
                {"type": "message_start", "message": {"usage": {"input_tokens": 9, "output_tokens": 1}}}
                {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "", "signature": ""}}
                {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Let me "}}
                {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "see"}}
                {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "c2ln"}}
                {"type": "content_block_start", "index": 1, "content_block": {"type": "redacted_thinking", "data": "eA=="}}
                {"type": "content_block_start", "index": 2, "content_block": {"type": "text", "text": ""}}
                {"type": "content_block_start", "index": 3, "content_block": {"type": "tool_use", "id": "t1", "name": "shell", "input": {}}}
                {"type": "ping"}
                {"type": "content_block_delta", "index": 3, "delta": {"type": "input_json_delta", "partial_json": "{\\"command\\":"}}
                {"type": "content_block_delta", "index": 3, "delta": {"type": "input_json_delta", "partial_json": "\\"echo é\\"}"}}
                {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"input_tokens": null, "output_tokens": 7}}
                {"type": "message_stop"}"""), fixed(200, """
                {"type": "message", "stop_reason": "end_turn",
                 "content": [{"type": "text", "text": "{\\"answer\\": \\"é\\", \\"confidence\\": 80}"}]}"""));

        Answer answer = Fixture.answerOf(run("{\"model\": \"claude-x\", \"tools\": [\"shell\"]}"));

        assertThat(answer.text()).isEqualTo("é");
        assertThat(answer.confidence()).isEqualTo(80);
        assertThat(gateway.calls.get(1).list("messages"))
                .isEqualTo(WorkerJson.parse("""
                [{"role": "user", "content": [{"type": "text", "text": "the task"}]},
                 {"role": "assistant", "content": [
                   {"type": "thinking", "thinking": "Let me see", "signature": "c2ln"},
                   {"type": "redacted_thinking", "data": "eA=="},
                   {"type": "tool_use", "id": "t1", "name": "shell", "input": {"command": "echo é"}}]},
                 {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t1", "content": "é\\n",
                   "is_error": false, "cache_control": {"type": "ephemeral"}}]}]""").orElseThrow());
        assertThat(gateway.calls.getFirst().members())
                .containsEntry("path", "/v1/messages")
                .containsKey("max_tokens")
                .doesNotContainKey("temperature");
        assertThat(JsonFields.of(gateway.calls.getFirst().list("tools").getFirst())
                        .members())
                .containsOnlyKeys("name", "description", "input_schema");
        assertThat(fixture.kinds()).isEqualTo("thinking usage tool_call tool_result text result");
        assertThat(fixture.of(AgentMessage.Kind.USAGE).getFirst().content())
                .isEqualTo("{\"input_tokens\":9,\"output_tokens\":7}");
    }

    @Test
    void shouldPutParallelChatCallsTogetherAndReturnAMalformedOneAsAnError() throws Exception {
        gateway.willReply(events("""
                {"choices": [{"delta": {"content": null, "reasoning_content": "Hm", "reasoning_details": [{"type": "r", "index": 0, "text": "H"}]}}]}
                {"choices": [{"delta": {"reasoning_details": [{"type": "r", "index": 0, "text": "m", "signature": "s"}]}}]}
                {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "a", "extra_content": 1, "function": {"name": "shell", "arguments": "{\\"command\\""}}]}}]}
                {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "", "function": {"name": "", "arguments": ":\\"echo one\\"}"}}]}}]}
                {"choices": [{"delta": {"tool_calls": [{"index": 0, "id": "b", "function": {"name": "shell", "arguments": "{\\"comm"}}]}}]}
                {"choices": [{"delta": {}, "finish_reason": "length"}]}
                {"choices": [], "usage": {"total_tokens": 5}}
                [DONE]"""), says("It printed one."));

        Answer answer = Fixture.answerOf(run(GPT));

        assertThat(answer).isEqualTo(Answer.plain("It printed one."));
        List<?> messages = gateway.calls.get(1).list("messages");
        assertThat(messages.get(2)).isEqualTo(json("""
                {"role": "assistant", "content": "", "reasoning_content": "Hm",
                 "reasoning_details": [{"type": "r", "index": 0, "text": "Hm", "signature": "s"}], "tool_calls": [
                   {"id": "a", "type": "function", "extra_content": 1, "function": {"name": "shell", "arguments": "{\\"command\\":\\"echo one\\"}"}},
                   {"id": "b", "type": "function", "function": {"name": "shell", "arguments": "{}"}}]}"""));
        assertThat(messages.get(3))
                .isEqualTo(json("{\"role\": \"tool\", \"tool_call_id\": \"a\", \"content\": \"one\\n\"}"));
        assertThat(WorkerJson.write(messages.get(4))).contains("not one JSON object", "\"b\"");
    }

    @ParameterizedTest
    @CsvSource({"gpt-5, max_completion_tokens", "org/llama:8b, max_tokens"})
    void shouldNameTheOutputLimitAsTheServerWantsIt(String model, String field) throws Exception {
        gateway.willReply(says("ok"));

        run(
                "{\"model\": \"%s\", \"max_tokens\": 99, \"temperature\": 0.5, \"environment\": \"local\", \"tools\": [\"shell\"]}"
                        .formatted(model));

        assertThat(gateway.calls)
                .singleElement()
                .satisfies(call -> assertThat(call.members())
                        .containsKeys("path", "model", field, "temperature", "stream", "stream_options", "messages")
                        .doesNotContainKeys(
                                "tools", field.equals("max_tokens") ? "max_completion_tokens" : "max_tokens")
                        .containsEntry(field, new BigDecimal(99))
                        .containsEntry("temperature", new BigDecimal("0.5")));
    }

    @Test
    void shouldRenameTheOutputLimitWhenTheServerAsks() throws Exception {
        gateway.willReply(
                fixed(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."), says("ok"));

        assertThat(describe(run("{\"model\": \"org/llama\", \"max_tokens\": 99}")))
                .isEqualTo("succeeded: ok");
        assertThat(gateway.calls.get(1).integer("max_completion_tokens")).isEqualTo(99);
    }

    @Test
    void shouldRetryAfterRateLimitAndOverload() throws Exception {
        gateway.willReply(
                fixed(429, "slow down", "retry-after", "0"), fixed(529, "busy", "retry-after-ms", "3"), says("ok"));

        assertThat(describe(run(GPT))).isEqualTo("succeeded: ok");
        assertThat(fixture.of(AgentMessage.Kind.STDERR).getLast().content()).contains("529", "busy", "in 3 ms");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"choices\": [{\"delta\": {\"content\": \"half\"}}]}",
                "{\"error\": {\"type\": \"overloaded_error\"}}"
            })
    void shouldNotTakeABrokenStreamForAnAnswer(String stream) throws Exception {
        gateway.willReply(events(stream), says("whole"));

        assertThat(describe(run(GPT))).isEqualTo("succeeded: whole");
    }

    @ParameterizedTest
    @CsvSource({
        "402, Run budget exhausted, budget, 1",
        "429, Run budget exhausted, budget, 1",
        "429, insufficient_quota, model_error, 1",
        "401, wrong key, model_error, 1",
        "400, prompt is too long, model_error, 1",
        "500, down, model_error, 6"
    })
    void shouldGiveUpWithTheProvidersWords(int status, String words, String kind, int calls) throws Exception {
        HttpHandler refusal = fixed(status, "{\"error\": {\"message\": \"" + words + "\"}}", "retry-after", "0");
        gateway.willReply(Collections.nCopies(9, refusal).toArray(HttpHandler[]::new));

        assertThat(describe(run(GPT))).startsWith(kind + ": ").endsWith(": " + words);
        assertThat(gateway.calls).hasSize(calls);
    }

    @Test
    void shouldSayWhyAModelHasNoProvider() throws Exception {
        assertThat(describe(run("{\"model\": \"unknown\"}")))
                .startsWith("model_error")
                .endsWith("No provider serves it");
    }

    @Test
    void shouldWarnOfTheLastTurnAndRunNoToolAfterIt() throws Exception {
        gateway.willReply(
                callsTool("shell", "{\"command\": \"true\"}"), callsTool("shell", "{\"command\": \"touch late\"}"));

        assertThat(describe(run("{\"model\": \"gpt-5\", \"tools\": [\"shell\"], \"max_turns\": 2}")))
                .startsWith("max_turns");
        assertThat(gateway.messagesOf(1)).contains("Your next reply is the last");
        assertThat(folder.resolve("workspace/late")).doesNotExist();
    }

    @Test
    void shouldGiveTheSchemasErrorsAndAnotherTry() throws Exception {
        gateway.willReply(says("{\"sum\": 3}"), says(""), says("```json\n{\"total\": 3}\n```"));

        assertThat(Fixture.answerOf(run("{\"model\": \"gpt-5\", " + SCHEMA + "}"))
                        .output())
                .isEqualTo(json("{\"total\": 3}"));
        assertThat(gateway.messagesOf(1)).contains("required property 'total' not found");
        assertThat(gateway.messagesOf(2)).contains("(no reply)", "The reply was empty");
    }

    @Test
    void shouldLetALocalAgentMissTheSchemaOnlyOnce() throws Exception {
        gateway.willReply(says("three"), says("four"), says("{\"total\": 3}"));

        assertThat(describe(
                        run("{\"model\": \"gpt-5\", \"environment\": \"local\", \"max_turns\": 1, " + SCHEMA + "}")))
                .startsWith("bad_output");
        assertThat(gateway.calls).hasSize(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max_tokens | {"type": "text", "text": "The ans"}                          | bad_output: The reply was cut off
            end_turn   | {"type": "thinking", "thinking": "hm"}                       | no_result: The reply was empty
            refusal    | {"type": "text", "text": "No."}                              | model_error: The model refused the task. No.
            tool_use   | {"type": "tool_use", "id": "1", "name": "shell", "input": {}} | no_result: The model called a tool
            """)
    void shouldFailALocalAgentAfterOneCall(String stop, String block, String verdict) throws Exception {
        gateway.willReply(fixed(
                200, "{\"type\": \"message\", \"stop_reason\": \"%s\", \"content\": [%s]}".formatted(stop, block)));

        assertThat(describe(run("{\"model\": \"claude-x\", \"environment\": \"local\"}")))
                .startsWith(verdict);
        assertThat(gateway.calls).hasSize(1);
        assertThat(fixture.of(AgentMessage.Kind.TOOL_CALL)).isEmpty();
    }

    @Test
    void shouldTrimOutputAndThenTheConversationForASmallContext() throws Exception {
        HttpHandler noisy = callsTool("shell", "{\"command\": \"seq 20000\"}");
        gateway.willReply(noisy, noisy, fixed(400, "{\"error\": {\"code\": \"context_length_exceeded\"}}"), says("ok"));

        assertThat(describe(run(GPT))).isEqualTo("succeeded: ok");
        assertThat(gateway.messagesOf(1))
                .contains("characters left out]", "\\n20000")
                .hasSizeLessThan(40_000);
        assertThat(gateway.messagesOf(3))
                .contains("the task")
                .hasSizeLessThan(gateway.messagesOf(2).length() - 29_000);
        assertThat(fixture.of(AgentMessage.Kind.TOOL_RESULT).getFirst().content())
                .hasLineCount(20_000);
    }

    @Test
    void shouldStopWhileTheModelIsSilent() throws Exception {
        Thread runner = Thread.currentThread();
        gateway.willReply(exchange -> {
            runner.interrupt();
            assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
        });

        assertThatThrownBy(() -> run(GPT)).isInstanceOf(InterruptedException.class);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                                                   | has no model
            {"model": "gpt-5", "tools": ["hammer"]}                              | is unknown. Use shell
            {"model": "gpt-5", "options": {"args": []}}                          | no option 'args'
            {"model": "gpt-5", "tools": ["browser"], "env": {"PATH": "/nowhere"}} | the image conclave-browser
            """)
    void shouldRefuseToStartBeforeAnyModelCall(String fields, String words) {
        assertThatThrownBy(() -> run(fields)).isInstanceOf(SetupException.class).hasMessageContaining(words);
        assertThat(gateway.calls).isEmpty();
    }

    private Outcome run(String fields) throws IOException, InterruptedException {
        return new BuiltinDriver().run(gateway.session(folder, fixture, fields));
    }
}
