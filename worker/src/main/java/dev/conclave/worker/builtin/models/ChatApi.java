package dev.conclave.worker.builtin.models;

import static dev.conclave.worker.builtin.models.ModelApi.message;
import static dev.conclave.worker.builtin.models.ModelApi.typed;

import dev.conclave.worker.builtin.gateway.Response;
import dev.conclave.worker.json.JsonFields;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * OpenAI's Chat Completions API, which Ollama, vLLM and OpenRouter also serve.
 *
 * @param limitField the name of the output limit: OpenAI's reasoning models refuse the old one, and Ollama ignores the new
 */
record ChatApi(CallSettings settings, String limitField) implements ModelApi {
    private static final String OLD_LIMIT = "max_tokens";
    private static final String NEW_LIMIT = "max_completion_tokens";

    static ChatApi of(CallSettings settings) {
        boolean openAis = settings.model().matches("(gpt-[0-9]|o[0-9]|chatgpt-|codex-).*");
        return new ChatApi(settings, openAis ? NEW_LIMIT : OLD_LIMIT);
    }

    @Override
    public String path() {
        return "/v1/chat/completions";
    }

    @Override
    public Map<String, String> headers() {
        return Map.of();
    }

    @Override
    public JsonFields request(Conversation conversation) {
        var messages = new ArrayList<>(
                List.of(message("system", settings.instructions()), message("user", conversation.opening())));
        for (Round round : conversation.rounds()) {
            messages.add(round.reply().message());
            for (Round.Result result : round.results()) {
                messages.add(message("tool", result.text()).with("tool_call_id", result.callId()));
            }
            String correction = round.correction();
            if (correction != null) {
                messages.add(message("user", correction));
            }
        }
        List<JsonFields> tools = settings.tools().stream()
                .map(tool -> typed("function").with("function", tool))
                .toList();
        Integer maxTokens = settings.maxTokens();
        return JsonFields.EMPTY
                .with("model", settings.model())
                .with(limitField, maxTokens == null ? null : new BigDecimal(maxTokens))
                .with("temperature", settings.temperature())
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

    /** An OpenAI model under another name, as on Azure, shows itself only by this refusal. */
    @Override
    public Optional<ModelApi> correctedBy(Response refusal) {
        boolean wantsNew = refusal.status() == 400 && refusal.body().contains(NEW_LIMIT);
        return wantsNew && settings.maxTokens() != null && limitField.equals(OLD_LIMIT)
                ? Optional.of(new ChatApi(settings, NEW_LIMIT))
                : Optional.empty();
    }
}
