package dev.conclave.worker.builtin.models;

import static dev.conclave.worker.builtin.models.ModelApi.message;
import static dev.conclave.worker.builtin.models.ModelApi.typed;

import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Anthropic's Messages API. */
record MessagesApi(CallSettings settings) implements ModelApi {
    /** The API has no default of its own. */
    private static final int USUAL_MAX_TOKENS = 16_384;

    private static final Set<String> CONTINUED = Set.of("text", "thinking", "partial_json");
    private static final Set<String> THINKING = Set.of("thinking", "redacted_thinking");

    @Override
    public String path() {
        return "/v1/messages";
    }

    @Override
    public Map<String, String> headers() {
        return Map.of("anthropic-version", "2023-06-01");
    }

    @Override
    public JsonFields request(Conversation conversation) {
        var messages = new ArrayList<>(List.of(message("user", conversation.opening())));
        for (Round round : conversation.rounds()) {
            messages.add(round.reply().message());
            String correction = round.correction();
            boolean last = messages.size() == 2 * conversation.rounds().size();
            messages.add(message("user", correction == null ? results(round, last) : correction));
        }
        List<JsonFields> tools = settings.tools().stream()
                .map(tool -> JsonFragments.without(tool, "parameters").with("input_schema", tool.get("parameters")))
                .toList();
        return JsonFields.EMPTY
                .with("model", settings.model())
                .with("max_tokens", new BigDecimal(Objects.requireNonNullElse(settings.maxTokens(), USUAL_MAX_TOKENS)))
                .with("temperature", settings.temperature())
                .with("stream", true)
                .with("system", settings.instructions())
                .with("tools", tools.isEmpty() ? null : tools)
                .with("messages", messages);
    }

    @Override
    public Optional<ModelTurn> read(List<JsonFields> events) {
        var blocks = new LinkedHashMap<String, JsonFragments>();
        var usage = new JsonFragments();
        String stop = null;
        for (JsonFields event : events) {
            String index = String.valueOf(event.get("index"));
            switch (event.text("type", "")) {
                case "message" -> {
                    List<JsonFields> content =
                            event.list("content").stream().map(JsonFields::of).toList();
                    return Optional.of(replyOf(content, event.text("stop_reason", ""), event.object("usage")));
                }
                case "message_start" -> usage.add(event.object("message").object("usage"), Set.of());
                case "content_block_start" ->
                    blocks.computeIfAbsent(index, _ -> new JsonFragments())
                            .add(event.object("content_block"), CONTINUED);
                case "content_block_delta" ->
                    blocks.computeIfAbsent(index, _ -> new JsonFragments())
                            .add(JsonFragments.without(event.object("delta"), "type"), CONTINUED);
                case "message_delta" -> {
                    stop = event.object("delta").text("stop_reason", "");
                    usage.add(event.object("usage"), Set.of());
                }
                default -> {}
            }
        }
        List<JsonFields> content =
                blocks.values().stream().map(JsonFragments::whole).toList();
        return Optional.ofNullable(stop).map(reason -> replyOf(content, reason, usage.whole()));
    }

    /** A message of another API has no such blocks, and stays as it is. */
    static JsonFields withoutThinking(JsonFields message) {
        List<?> blocks = message.list("content");
        List<?> rest = blocks.stream()
                .filter(block -> !isThinking(JsonFields.of(block)))
                .toList();
        return rest.size() == blocks.size() ? message : message.with("content", rest);
    }

    /** The mark on the last result lets the next call read all that came before from the provider's cache. */
    private static List<JsonFields> results(Round round, boolean last) {
        var blocks = new ArrayList<JsonFields>();
        for (Round.Result result : round.results()) {
            blocks.add(typed("tool_result")
                    .with("tool_use_id", result.callId())
                    .with("content", result.text())
                    .with("is_error", result.failed()));
        }
        if (last) {
            blocks.add(blocks.removeLast().with("cache_control", typed("ephemeral")));
        }
        return blocks;
    }

    private static ModelTurn replyOf(List<JsonFields> content, String stopReason, JsonFields usage) {
        var calls = new ArrayList<ModelTurn.Call>();
        var sentBack = new ArrayList<JsonFields>();
        for (JsonFields block : content) {
            String type = block.text("type", "");
            if (type.equals("tool_use")) {
                String streamed = block.text("partial_json", "");
                String arguments = streamed.isEmpty() ? WorkerJson.write(block.object("input")) : streamed;
                var call = new ModelTurn.Call(block.text("id", ""), block.text("name", ""), arguments);
                calls.add(call);
                sentBack.add(JsonFragments.without(block, "partial_json").with("input", call.input()));
            } else if (!isUnfinished(block)) {
                sentBack.add(block);
            }
        }
        if (sentBack.stream().allMatch(MessagesApi::isThinking)) {
            sentBack.add(typed("text").with("text", ModelTurn.NOTHING));
        }
        ModelTurn.Stop stop = switch (stopReason) {
            case "max_tokens", "model_context_window_exceeded" -> ModelTurn.Stop.CUT_OFF;
            case "refusal" -> ModelTurn.Stop.REFUSED;
            default -> ModelTurn.Stop.FINISHED;
        };
        return new ModelTurn(
                joined(content, "text"),
                joined(content, "thinking"),
                calls,
                stop,
                usage,
                message("assistant", sentBack));
    }

    /** The API sends blank text, and thinking that was cut off before its signature, but takes neither back. */
    private static boolean isUnfinished(JsonFields block) {
        return switch (block.text("type", "")) {
            case "text" -> block.text("text", "").isBlank();
            case "thinking" -> block.text("signature", "").isEmpty();
            default -> false;
        };
    }

    private static boolean isThinking(JsonFields block) {
        return THINKING.contains(block.text("type", ""));
    }

    private static String joined(List<JsonFields> content, String type) {
        return content.stream()
                .filter(block -> block.text("type", "").equals(type))
                .map(block -> block.text(type, ""))
                .collect(Collectors.joining("\n"));
    }
}
