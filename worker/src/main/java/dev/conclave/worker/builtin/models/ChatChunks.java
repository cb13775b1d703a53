package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts a chat completion together from its chunks. What servers add for thinking is kept, to be sent back. */
final class ChatChunks {
    private static final Set<String> TEXTS = Set.of("content", "refusal", "reasoning", "reasoning_content");

    private static final class PartialCall {
        private final Fragments call = new Fragments();
        private final Fragments function = new Fragments();
    }

    private final Fragments message = new Fragments();
    private final List<PartialCall> calls = new ArrayList<>();
    private final Map<String, PartialCall> callsByIndex = new HashMap<>();
    private final Map<String, Fragments> reasoningDetails = new LinkedHashMap<>();
    private JsonObject usage = JsonObject.EMPTY;
    private @Nullable String finishReason;

    void add(JsonObject chunk) {
        if (chunk.get("usage") instanceof JsonObject reported) {
            usage = reported;
        }
        JsonObject choice =
                JsonObject.of(chunk.list("choices").stream().findFirst().orElse(null));
        boolean whole = choice.get("delta") == null && choice.get("message") != null;
        JsonObject delta = choice.object(whole ? "message" : "delta");
        message.add(delta, TEXTS);
        delta.list("tool_calls").forEach(part -> addCall(JsonObject.of(part)));
        for (Object item : delta.list("reasoning_details")) {
            JsonObject part = JsonObject.of(item);
            String key = part.get("type") + " " + part.get("index") + " " + part.get("id");
            reasoningDetails.computeIfAbsent(key, _ -> new Fragments()).add(part, Set.of("text", "summary"));
        }
        String reason = choice.text("finish_reason", "");
        if (whole || !reason.isEmpty()) {
            finishReason = reason;
        }
    }

    Optional<Reply> reply() {
        if (finishReason == null) {
            return Optional.empty();
        }
        JsonObject said = message.whole();
        var made = new ArrayList<Reply.Call>();
        var sentBack = new ArrayList<JsonObject>();
        for (PartialCall partial : calls) {
            JsonObject whole = partial.call.whole();
            Reply.Call call = callOf(whole.text("id", ""), partial.function.whole());
            made.add(call);
            sentBack.add(Fragments.without(whole, "index")
                    .with("id", call.id())
                    .with("type", "function")
                    .with(
                            "function",
                            JsonObject.EMPTY.with("name", call.name()).with("arguments", Json.write(call.input()))));
        }
        String text = said.text("content", "");
        String refusal = said.text("refusal", "");
        List<JsonObject> details =
                reasoningDetails.values().stream().map(Fragments::whole).toList();
        JsonObject turn = ModelApi.message("assistant", text.isBlank() && made.isEmpty() ? Reply.NOTHING : text)
                .with("reasoning", said.text("reasoning"))
                .with("reasoning_content", said.text("reasoning_content"))
                .with("reasoning_details", details.isEmpty() ? null : details)
                .with("tool_calls", sentBack.isEmpty() ? null : sentBack);
        Reply.Stop stop = switch (finishReason) {
            case "length" -> Reply.Stop.CUT_OFF;
            case "content_filter" -> Reply.Stop.REFUSED;
            default -> refusal.isEmpty() ? Reply.Stop.FINISHED : Reply.Stop.REFUSED;
        };
        String thinking = said.text("reasoning_content", said.text("reasoning", ""));
        return Optional.of(new Reply(text + refusal, thinking, made, stop, usage, turn));
    }

    /** Some servers give every call the index 0, or none, so a new id also starts a new call. */
    private void addCall(JsonObject part) {
        String index = String.valueOf(part.get("index"));
        String id = part.text("id", "");
        PartialCall call = callsByIndex.get(index);
        if (call == null || (!id.isEmpty() && !id.equals(call.call.whole().text("id", id)))) {
            call = new PartialCall();
            calls.add(call);
            callsByIndex.put(index, call);
        }
        call.call.add(part, Set.of());
        call.function.add(part.object("function"), Set.of("arguments"));
    }

    private static Reply.Call callOf(String id, JsonObject function) {
        String arguments = Json.asText(Objects.requireNonNullElse(function.get("arguments"), ""));
        return new Reply.Call(
                id.isEmpty() ? "call_" + Long.toHexString(System.nanoTime()) : id,
                function.text("name", ""),
                arguments.isBlank() ? "{}" : arguments);
    }
}
