package dev.conclave.testing.models;

import static dev.conclave.testing.models.WireApi.object;
import static dev.conclave.testing.models.WireApi.typed;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Chat Completions API. As there, a stream reports usage only when it is asked to. */
final class OpenAiChat implements WireApi {
    @Override
    public JsonNode whole(ModelRequest request, Reply.Answer answer, String id) {
        ObjectNode completion = envelope("chat.completion", request, id).set("usage", usage(answer.usage()));
        completion
                .putArray("choices")
                .addObject()
                .put("index", 0)
                .put("finish_reason", finishReason(answer))
                .set("message", message(answer, id));
        return WireApi.billed(completion, answer.usage());
    }

    @Override
    public List<String> events(ModelRequest request, Reply.Answer answer, String id) {
        var chunks = new ArrayList<Object>(List.of(
                chunk(request, id, message(answer, id), null), chunk(request, id, object(), finishReason(answer))));
        if (request.body().at("/stream_options/include_usage").asBoolean(false)) {
            ObjectNode last = envelope("chat.completion.chunk", request, id).set("usage", usage(answer.usage()));
            last.putArray("choices");
            chunks.add(WireApi.billed(last, answer.usage()));
        }
        chunks.add("[DONE]");
        return chunks.stream().map(chunk -> "data: " + chunk + "\n\n").toList();
    }

    private static ObjectNode chunk(ModelRequest request, String id, ObjectNode delta, @Nullable String finishReason) {
        ObjectNode chunk = envelope("chat.completion.chunk", request, id);
        chunk.putArray("choices")
                .addObject()
                .put("index", 0)
                .put("finish_reason", finishReason)
                .set("delta", delta);
        return chunk;
    }

    private static ObjectNode envelope(String kind, ModelRequest request, String id) {
        return object().put("id", "chatcmpl-" + id)
                .put("object", kind)
                .put("created", 0)
                .put("model", request.model());
    }

    private static ObjectNode message(Reply.Answer answer, String id) {
        ObjectNode message = object().put("role", "assistant").put("content", answer.text());
        Reply.Call call = answer.call();
        if (call != null) {
            message.putArray("tool_calls")
                    .add(typed("function")
                            .put("index", 0)
                            .put("id", "call_" + id)
                            .set("function", object().put("name", call.name()).put("arguments", call.input())));
        }
        return message;
    }

    private static ObjectNode usage(Reply.Usage usage) {
        long prompt = usage.input() + usage.cacheRead();
        return object().put("prompt_tokens", prompt)
                .put("completion_tokens", usage.output())
                .put("total_tokens", prompt + usage.output())
                .set("prompt_tokens_details", object().put("cached_tokens", usage.cacheRead()));
    }

    private static String finishReason(Reply.Answer answer) {
        return answer.call() == null ? "stop" : "tool_calls";
    }
}
