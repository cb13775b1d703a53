package dev.conclave.gateway.models;

import dev.conclave.gateway.catalog.ProviderApi;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The only routes of a provider that an agent can reach. */
enum Endpoint {
    MESSAGES("/v1/messages", ProviderApi.ANTHROPIC),
    COUNT_TOKENS("/v1/messages/count_tokens", ProviderApi.ANTHROPIC),
    CHAT("/v1/chat/completions", ProviderApi.OPENAI),
    RESPONSES("/v1/responses", ProviderApi.OPENAI),
    INPUT_TOKENS("/v1/responses/input_tokens", ProviderApi.OPENAI),
    GENERATE("/v1beta/models/MODEL:generateContent", ProviderApi.GEMINI),
    STREAM_GENERATE("/v1beta/models/MODEL:streamGenerateContent", ProviderApi.GEMINI),
    COUNT_CONTENT("/v1beta/models/MODEL:countTokens", ProviderApi.GEMINI);

    final String path;
    final ProviderApi api;
    private final Pattern paths;

    Endpoint(String path, ProviderApi api) {
        this.path = path;
        this.api = api;
        // No slash and no escape, so that a model's name cannot lead to another route.
        String pattern = path.replace("MODEL", "([A-Za-z0-9][A-Za-z0-9._-]*)");
        // Google's SDK for Python calls v1, and the one for Node v1beta.
        paths = Pattern.compile(pattern.replace("v1beta", "v1(?:beta)?"));
    }

    static Optional<Endpoint> at(String path) {
        return Stream.of(values())
                .filter(one -> one.paths.matcher(path).matches())
                .findFirst();
    }

    /** The model that the path names, where the API has it there and not in the body. */
    Optional<String> modelIn(String called) {
        Matcher match = paths.matcher(called);
        return match.groupCount() > 0 && match.matches() ? Optional.of(match.group(1)) : Optional.empty();
    }

    /** Counting tokens costs nothing. */
    boolean isFree() {
        return limitFields().isEmpty();
    }

    /** The fields that limit the output. */
    List<String> limitFields() {
        return switch (this) {
            case MESSAGES -> List.of("max_tokens");
            case CHAT -> List.of("max_tokens", "max_completion_tokens");
            case RESPONSES -> List.of("max_output_tokens");
            case GENERATE, STREAM_GENERATE -> List.of("maxOutputTokens");
            case COUNT_TOKENS, INPUT_TOKENS, COUNT_CONTENT -> List.of();
        };
    }

    /** The field that asks for several replies. */
    String choicesField() {
        return api == ProviderApi.GEMINI ? "candidateCount" : "n";
    }
}
