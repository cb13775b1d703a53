package dev.conclave.worker.builtin.models;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Puts a chat completion together from its chunks. What servers add for thinking is kept, to be sent back. */
final class ChatChunks {
    private static final Set<String> TEXTS = Set.of("refusal", "reasoning", "reasoning_content");
    private static final String THINKING_PARTS = "thinking_parts";

    private static final class PartialCall {
        private final JsonFragments call = new JsonFragments();
        private final JsonFragments function = new JsonFragments();
    }

    private final JsonFragments message = new JsonFragments();
    private final List<PartialCall> calls = new ArrayList<>();
    private final Map<String, PartialCall> callsByIndex = new HashMap<>();
    private final Map<String, JsonFragments> reasoningDetails = new LinkedHashMap<>();
    private JsonFields usage = JsonFields.EMPTY;
    private @Nullable String finishReason;

    void add(JsonFields chunk) {
        if (chunk.get("usage") instanceof JsonFields reported) {
            usage = reported;
        }
        JsonFields choice =
                JsonFields.of(chunk.list("choices").stream().findFirst().orElse(null));
        boolean whole = choice.get("delta") == null && choice.get("message") != null;
        JsonFields delta = choice.object(whole ? "message" : "delta");
        message.add(JsonFragments.without(delta, "content"), TEXTS);
        addContent(Objects.requireNonNullElse(delta.get("content"), ""), "content");
        delta.list("tool_calls").forEach(part -> addCall(JsonFields.of(part)));
        for (Object item : delta.list("reasoning_details")) {
            JsonFields part = JsonFields.of(item);
            String key = part.get("type") + " " + part.get("index") + " " + part.get("id");
            reasoningDetails.computeIfAbsent(key, _ -> new JsonFragments()).add(part, Set.of("text", "summary"));
        }
        String reason = choice.text("finish_reason", "");
        if (whole || !reason.isEmpty()) {
            finishReason = reason;
        }
    }

    Optional<ModelTurn> reply() {
        return Optional.ofNullable(finishReason).flatMap(ChatChunks::stopOf).map(this::replyEndedBy);
    }

    private ModelTurn replyEndedBy(ModelTurn.Stop stop) {
        JsonFields said = message.whole();
        var made = new ArrayList<ModelTurn.Call>();
        var sentBack = new ArrayList<JsonFields>();
        for (PartialCall partial : calls) {
            JsonFields whole = partial.call.whole();
            ModelTurn.Call call = ModelTurn.Call.of(whole.text("id", ""), partial.function.whole());
            made.add(call);
            sentBack.add(JsonFragments.without(whole, "index")
                    .with("id", call.id())
                    .with("type", "function")
                    .with(
                            "function",
                            JsonFields.EMPTY
                                    .with("name", call.name())
                                    .with("arguments", WorkerJson.write(call.input()))));
        }
        String text = said.text("content", "");
        String refusal = said.text("refusal", "");
        List<JsonFields> details =
                reasoningDetails.values().stream().map(JsonFragments::whole).toList();
        JsonFields turn = ModelApi.message("assistant", text.isBlank() && made.isEmpty() ? ModelTurn.NOTHING : text)
                .with("reasoning", said.text("reasoning"))
                .with("reasoning_content", said.text("reasoning_content"))
                .with("reasoning_details", details.isEmpty() ? null : details)
                .with("tool_calls", sentBack.isEmpty() ? null : sentBack);
        String thinking = said.text("reasoning_content", said.text("reasoning", said.text(THINKING_PARTS, "")));
        return new ModelTurn(
                text + refusal, thinking, made, refusal.isEmpty() ? stop : ModelTurn.Stop.REFUSED, usage, turn);
    }

    /** Some servers give every call the index 0, or none, so a new id also starts a new call. */
    private void addCall(JsonFields part) {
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

    /** Some servers send a list of parts where a string should be, with the thinking among them, or a bare number. */
    private void addContent(Object content, String member) {
        if (content instanceof List<?> parts) {
            parts.forEach(part -> addContent(part, member));
        } else if (content instanceof JsonFields part) {
            Object thinking = part.get("thinking");
            if (thinking != null) {
                addContent(thinking, THINKING_PARTS);
            } else if (part.text("refusal") != null) {
                addContent(part.text("refusal", ""), "refusal");
            } else {
                addContent(
                        part.text("text", ""), part.text("type", "").contains("reasoning") ? THINKING_PARTS : member);
            }
        } else if (!WorkerJson.NULL.equals(content)) {
            message.add(JsonFields.EMPTY.with(member, WorkerJson.asText(content)), Set.of(member));
        }
    }

    /** Empty for a reason that is not known to end a whole reply, such as OpenRouter's {@code error}. */
    private static Optional<ModelTurn.Stop> stopOf(String finishReason) {
        return switch (finishReason.toLowerCase(Locale.ROOT)) {
            case "",
                    "stop",
                    "tool_calls",
                    "function_call",
                    "tool_use",
                    "end_turn",
                    "stop_sequence",
                    "eos",
                    "eos_token",
                    "end",
                    "complete",
                    "completed" -> Optional.of(ModelTurn.Stop.FINISHED);
            case "length", "max_tokens", "model_length", "model_context_window_exceeded" ->
                Optional.of(ModelTurn.Stop.CUT_OFF);
            case "content_filter", "refusal", "safety", "sensitive", "recitation" ->
                Optional.of(ModelTurn.Stop.REFUSED);
            default -> Optional.empty();
        };
    }
}
