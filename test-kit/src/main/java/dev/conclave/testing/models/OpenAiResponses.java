package dev.conclave.testing.models;

import static dev.conclave.testing.models.WireApi.object;
import static dev.conclave.testing.models.WireApi.typed;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** OpenAI's Responses API. */
final class OpenAiResponses implements WireApi {
    @Override
    public JsonNode whole(ModelRequest request, Reply.Answer answer, String id) {
        Reply.Usage usage = answer.usage();
        long input = usage.input() + usage.cacheRead();
        ObjectNode response = response(request, id, "completed");
        response.putArray("output").add(item(answer, id));
        response.putObject("usage")
                .put("input_tokens", input)
                .put("output_tokens", usage.output())
                .put("total_tokens", input + usage.output())
                .set("input_tokens_details", object().put("cached_tokens", usage.cacheRead()))
                .set("output_tokens_details", object().put("reasoning_tokens", 0));
        return WireApi.billed(response, usage);
    }

    @Override
    public List<String> events(ModelRequest request, Reply.Answer answer, String id) {
        ObjectNode item = item(answer, id);
        var events = new ArrayList<ObjectNode>();
        events.add(typed("response.created").set("response", response(request, id, "in_progress")));
        ObjectNode begun = item.deepCopy().put("status", "in_progress");
        events.add(typed("response.output_item.added").put("output_index", 0).set("item", begun));
        if (answer.call() == null) {
            begun.putArray("content");
            events.add(typed("response.output_text.delta")
                    .put("item_id", "msg_" + id)
                    .put("output_index", 0)
                    .put("content_index", 0)
                    .put("delta", answer.text()));
        }
        events.add(typed("response.output_item.done").put("output_index", 0).set("item", item));
        events.add(typed("response.completed").set("response", whole(request, answer, id)));
        return IntStream.range(0, events.size())
                .mapToObj(i -> WireApi.named(events.get(i).put("sequence_number", i)))
                .toList();
    }

    private static ObjectNode response(ModelRequest request, String id, String status) {
        ObjectNode response =
                object().put("id", "resp_" + id).put("object", "response").put("created_at", 0);
        response.put("status", status).put("model", request.model()).putArray("output");
        return response;
    }

    private static ObjectNode item(Reply.Answer answer, String id) {
        Reply.Call call = answer.call();
        if (call == null) {
            ObjectNode message = typed("message")
                    .put("id", "msg_" + id)
                    .put("role", "assistant")
                    .put("status", "completed");
            message.putArray("content")
                    .addObject()
                    .put("type", "output_text")
                    .put("text", answer.text())
                    .putArray("annotations");
            return message;
        }
        ObjectNode item = call.input().startsWith("{")
                ? typed("function_call").put("arguments", call.input())
                : typed("custom_tool_call").put("input", call.input());
        return item.put("id", "item_" + id)
                .put("call_id", "call_" + id)
                .put("name", call.name())
                .put("status", "completed");
    }
}
