package dev.conclave.testing.models;

import static dev.conclave.testing.models.WireApi.object;
import static dev.conclave.testing.models.WireApi.typed;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's Messages API. */
final class AnthropicMessages implements WireApi {
    @Override
    public JsonNode whole(ModelRequest request, Reply.Answer answer, String id) {
        ObjectNode message =
                message(request, answer, id, answer.usage().output()).put("stop_reason", stopReason(answer));
        Reply.Call call = answer.call();
        message.putArray("content")
                .add(
                        call == null
                                ? typed("text").put("text", answer.text())
                                : toolUse(call, id).set("input", Json.MAPPER.readTree(call.input())));
        return message;
    }

    @Override
    public List<String> events(ModelRequest request, Reply.Answer answer, String id) {
        Reply.Call call = answer.call();
        ObjectNode block =
                call == null ? typed("text").put("text", "") : toolUse(call, id).set("input", object());
        ObjectNode delta = call == null
                ? typed("text_delta").put("text", answer.text())
                : typed("input_json_delta").put("partial_json", call.input());
        return Stream.of(
                        typed("message_start").set("message", message(request, answer, id, 1)),
                        typed("content_block_start").put("index", 0).set("content_block", block),
                        typed("content_block_delta").put("index", 0).set("delta", delta),
                        typed("content_block_stop").put("index", 0),
                        typed("message_delta")
                                .set(
                                        "delta",
                                        object().put("stop_reason", stopReason(answer))
                                                .putNull("stop_sequence"))
                                .set(
                                        "usage",
                                        object().put(
                                                        "output_tokens",
                                                        answer.usage().output())),
                        typed("message_stop"))
                .map(WireApi::named)
                .toList();
    }

    private static ObjectNode message(ModelRequest request, Reply.Answer answer, String id, long outputTokens) {
        ObjectNode message =
                typed("message").put("id", "msg_" + id).put("role", "assistant").put("model", request.model());
        message.putNull("stop_reason").putNull("stop_sequence").putArray("content");
        message.putObject("usage")
                .put("input_tokens", answer.usage().input())
                .put("cache_creation_input_tokens", 0)
                .put("cache_read_input_tokens", answer.usage().cacheRead())
                .put("output_tokens", outputTokens);
        return WireApi.billed(message, answer.usage());
    }

    private static ObjectNode toolUse(Reply.Call call, String id) {
        return typed("tool_use").put("id", "toolu_" + id).put("name", call.name());
    }

    private static String stopReason(Reply.Answer answer) {
        return answer.call() == null ? "end_turn" : "tool_use";
    }
}
