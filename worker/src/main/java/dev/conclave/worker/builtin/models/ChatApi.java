package dev.conclave.worker.builtin.models;

import static dev.conclave.worker.builtin.models.ModelApi.message;
import static dev.conclave.worker.builtin.models.ModelApi.typed;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * OpenAI's Chat Completions API, which Ollama, vLLM and OpenRouter also serve.
 *
 * @param limitField the name of the output limit: OpenAI's reasoning models refuse the old one, and Ollama ignores the new
 * @param cachesWhenAsked true of Claude behind OpenRouter. Other models cache by themselves, or not at all
 */
record ChatApi(CallSettings settings, String limitField, boolean cachesWhenAsked) implements ModelApi {
    private static final String OLD_LIMIT = "max_tokens";
    private static final String NEW_LIMIT = "max_completion_tokens";

    static ChatApi of(CallSettings settings, boolean cachesWhenAsked) {
        return new ChatApi(settings, isOpenAis(settings.model()) ? NEW_LIMIT : OLD_LIMIT, cachesWhenAsked);
    }

    @Override
    public String path() {
        return "/v1/chat/completions";
    }

    @Override
    public JsonFields request(Conversation conversation) {
        var messages = new ArrayList<>(
                List.of(message("system", settings.instructions()), message("user", opening(conversation.opening()))));
        for (Round round : conversation.rounds()) {
            messages.add(round.reply().message());
            for (Round.Result result : round.results()) {
                messages.add(message("tool", result.text()).with("tool_call_id", result.callId()));
            }
            String said = round.said();
            if (said != null) {
                messages.add(message("user", said));
            }
        }
        List<JsonFields> tools = settings.tools().stream()
                .map(tool -> typed("function").with("function", tool))
                .toList();
        return JsonFields.EMPTY
                .with("model", settings.model())
                .with(limitField, settings.outputLimit())
                .with("temperature", settings.temperature())
                .with("reasoning_effort", settings.effort())
                .with("prompt_cache_key", isOpenAis(settings.model()) ? settings.cacheKey() : null)
                .with("cache_control", cachesWhenAsked && settings.isWorthCaching() ? typed("ephemeral") : null)
                .with("stream", true)
                .with("stream_options", JsonFields.EMPTY.with("include_usage", true))
                .with("tools", tools.isEmpty() ? null : tools)
                .with("messages", messages);
    }

    @Override
    public Optional<ModelTurn> read(List<JsonFields> events) {
        var chunks = new ChatChunks();
        events.forEach(chunks::add);
        return chunks.reply();
    }

    /** An OpenAI model under another name, as on Azure, shows itself only by these refusals. */
    @Override
    public Optional<ModelApi> correctedBy(Response refusal, Conversation conversation) {
        if (refusal.status() != 400) {
            return Optional.empty();
        }
        if (refusal.reason().contains("/v1/responses") && conversation.rounds().isEmpty()) {
            return Optional.of(new ResponsesApi(settings, true));
        }
        return refusal.body().contains(NEW_LIMIT) && settings.maxTokens() != null && limitField.equals(OLD_LIMIT)
                ? Optional.of(new ChatApi(settings, NEW_LIMIT, cachesWhenAsked))
                : Optional.empty();
    }

    private static boolean isOpenAis(String model) {
        return model.matches("(gpt-[0-9]|o[0-9]|chatgpt-|codex-).*");
    }

    /** Plain text unless there are images, since not every server takes a list of parts. */
    private Object opening(String text) {
        var parts = new ArrayList<JsonFields>();
        settings.images()
                .forEach(image ->
                        parts.add(typed("image_url").with("image_url", JsonFields.EMPTY.with("url", image.dataUrl()))));
        parts.add(typed("text").with("text", text));
        return parts.size() == 1 ? text : parts;
    }
}
