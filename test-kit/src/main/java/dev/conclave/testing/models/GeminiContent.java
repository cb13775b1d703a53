package dev.conclave.testing.models;

import static dev.conclave.testing.models.WireApi.object;

import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gemini's API. As there, each event is a whole response, usage is cumulative, and no event marks the end. */
final class GeminiContent implements WireApi {
    @Override
    public JsonNode whole(ModelRequest request, Reply.Answer answer, String id) {
        Reply.Call call = answer.call();
        ObjectNode part = call == null
                ? object().put("text", answer.text())
                : object().put("thoughtSignature", "c2lnbmVk")
                        .set(
                                "functionCall",
                                object().put("name", call.name()).set("args", Json.MAPPER.readTree(call.input())));
        ObjectNode response =
                response(request, answer.usage(), id, part, answer.usage().output());
        response.withObject("/candidates/0").put("finishReason", "STOP");
        return response;
    }

    @Override
    public List<String> events(ModelRequest request, Reply.Answer answer, String id) {
        return Stream.of(response(request, answer.usage(), id, object().put("text", ""), 0), whole(request, answer, id))
                .map(event -> "data: " + event + "\r\n\r\n")
                .toList();
    }

    private static ObjectNode response(
            ModelRequest request, Reply.Usage usage, String id, ObjectNode part, long outputTokens) {
        ObjectNode response = object().put("modelVersion", request.model()).put("responseId", id);
        response.putArray("candidates")
                .addObject()
                .put("index", 0)
                .putObject("content")
                .put("role", "model")
                .putArray("parts")
                .add(part);
        long prompt = usage.input() + usage.cacheRead();
        long thoughts = outputTokens / 2;
        response.putObject("usageMetadata")
                .put("promptTokenCount", prompt)
                .put("cachedContentTokenCount", usage.cacheRead())
                .put("thoughtsTokenCount", thoughts)
                .put("candidatesTokenCount", outputTokens - thoughts)
                .put("totalTokenCount", prompt + outputTokens);
        return response;
    }
}
