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
import java.util.stream.Stream;

/**
 * Anthropic's Messages API.
 *
 * @param modelLimit the most that the model can write, for an agent with no limit of its own: the API has no default
 */
record MessagesApi(CallSettings settings, int modelLimit) implements ModelApi {
    private static final Set<String> CONTINUED = Set.of("text", "thinking", "partial_json");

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
        var messages = new ArrayList<JsonFields>();
        List<JsonFields> said = opening(conversation);
        for (Round round : conversation.rounds()) {
            messages.add(message("user", said));
            messages.add(round.reply().message());
            said = Stream.concat(
                            results(round).stream(),
                            Stream.ofNullable(round.said()).map(MessagesApi::text))
                    .toList();
        }
        messages.add(message("user", cached(said)));
        List<JsonFields> tools = settings.tools().stream()
                .map(tool -> JsonFragments.without(tool, "parameters").with("input_schema", tool.get("parameters")))
                .toList();
        return withEffort(JsonFields.EMPTY)
                .with("model", settings.model())
                .with("max_tokens", new BigDecimal(Objects.requireNonNullElse(settings.maxTokens(), modelLimit)))
                .with("temperature", settings.temperature())
                .with("stream", true)
                .with("system", cached(List.of(text(settings.instructions()))))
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
                    return stopOf(event.text("stop_reason", ""))
                            .map(end -> replyOf(content, end, event.object("usage")));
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
        return Optional.ofNullable(stop).flatMap(MessagesApi::stopOf).map(end -> replyOf(content, end, usage.whole()));
    }

    /** A mark on the last block lets the next call read all up to there from the provider's cache. */
    private List<JsonFields> cached(List<JsonFields> blocks) {
        var marked = new ArrayList<>(blocks);
        if (settings.isWorthCaching()) {
            marked.add(marked.removeLast().with("cache_control", typed("ephemeral")));
        }
        return marked;
    }

    private List<JsonFields> opening(Conversation conversation) {
        var blocks = new ArrayList<JsonFields>();
        for (CallSettings.Image image : settings.images()) {
            JsonFields source =
                    typed("base64").with("media_type", image.mediaType()).with("data", image.base64());
            blocks.add(typed("image").with("source", source));
        }
        blocks.add(text(conversation.opening()));
        return blocks;
    }

    /** The API's scale starts at low, and no effort is no thinking. */
    private JsonFields withEffort(JsonFields request) {
        String effort = settings.effort();
        if (effort == null) {
            return request;
        }
        return effort.equals("none")
                ? request.with("thinking", typed("disabled"))
                : request.with("thinking", typed("adaptive"))
                        .with(
                                "output_config",
                                JsonFields.EMPTY.with("effort", effort.equals("minimal") ? "low" : effort));
    }

    private static JsonFields text(String text) {
        return typed("text").with("text", text);
    }

    private static List<JsonFields> results(Round round) {
        return round.results().stream()
                .map(result -> typed("tool_result")
                        .with("tool_use_id", result.callId())
                        .with("content", result.text())
                        .with("is_error", result.failed()))
                .toList();
    }

    /** Empty for a reason that is not known to end a whole reply. */
    private static Optional<ModelTurn.Stop> stopOf(String stopReason) {
        return switch (stopReason) {
            case "", "end_turn", "tool_use", "stop_sequence", "stop" -> Optional.of(ModelTurn.Stop.FINISHED);
            case "max_tokens", "model_context_window_exceeded" -> Optional.of(ModelTurn.Stop.CUT_OFF);
            case "refusal" -> Optional.of(ModelTurn.Stop.REFUSED);
            default -> Optional.empty();
        };
    }

    private static ModelTurn replyOf(List<JsonFields> content, ModelTurn.Stop stop, JsonFields usage) {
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
        if (sentBack.stream().allMatch(SignedThinking::is)) {
            sentBack.add(text(ModelTurn.NOTHING));
        }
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

    private static String joined(List<JsonFields> content, String type) {
        return content.stream()
                .filter(block -> block.text("type", "").equals(type))
                .map(block -> block.text(type, ""))
                .collect(Collectors.joining("\n"));
    }
}
