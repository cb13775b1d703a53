package dev.conclave.testing.models;

import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** What the real services are reported to refuse, by the name of the model. Under {@code /api/v1} it is OpenRouter. */
final class ServiceRules {
    private ServiceRules() {}

    static Optional<Reply.Refusal> refusalOf(ModelRequest request) {
        Optional<String> fault;
        if (request.path().startsWith("/api/v1/")) {
            fault = openRouter(request);
        } else if (request.path().endsWith("/messages")) {
            fault = anthropic(request);
        } else {
            fault = openAi(request);
        }
        return fault.map(message -> Reply.error(400, "invalid_request_error", message));
    }

    private static Optional<String> openRouter(ModelRequest request) {
        if (!request.headers().containsKey("authorization")) {
            return Optional.of("No auth credentials found");
        }
        return when(
                request.model().matches("anthropic/claude-[a-z]+-[0-9]-[0-9]"),
                request.model() + " is not a valid model ID");
    }

    private static Optional<String> anthropic(ModelRequest request) {
        return when(
                request.model().matches("claude-(opus|sonnet|fable)-5.*")
                        && request.body().hasNonNull("temperature"),
                "`temperature` is deprecated for this model.");
    }

    private static Optional<String> openAi(ModelRequest request) {
        String model = request.model();
        JsonNode body = request.body();
        boolean chat = request.path().endsWith("/chat/completions");
        return when(
                        chat && model.matches("(gpt-|o)[0-9].*-(pro|codex).*"),
                        "This model is only supported in v1/responses and not in v1/chat/completions.")
                .or(() -> when(
                        chat
                                && model.matches("gpt-(5\\.6|6).*")
                                && !body.path("tools").isEmpty(),
                        "Function tools with reasoning_effort are not supported for " + model
                                + " in /v1/chat/completions. To use function tools, use /v1/responses."))
                .or(() -> when(
                        chat && model.matches("(gpt-[5-9]|o[0-9]).*") && body.hasNonNull("max_tokens"),
                        "Unsupported parameter: 'max_tokens' is not supported with this model."
                                + " Use 'max_completion_tokens' instead."))
                .or(() -> when(
                        model.matches("gpt-6.*") && body.path("temperature").asDouble(1) != 1,
                        "Unsupported value: 'temperature' supports only the default (1) with this model."))
                .or(() -> when(
                        !body.path("store").asBoolean(true)
                                && body.path("input").valueStream().anyMatch(ServiceRules::isOnlyAReference),
                        "Item not found. Items are not persisted when `store` is set to false."));
    }

    private static boolean isOnlyAReference(JsonNode item) {
        return item.path("type").asString("").equals("reasoning")
                && item.hasNonNull("id")
                && !item.hasNonNull("encrypted_content");
    }

    private static Optional<String> when(boolean broken, String message) {
        return Optional.of(message).filter(_ -> broken);
    }
}
