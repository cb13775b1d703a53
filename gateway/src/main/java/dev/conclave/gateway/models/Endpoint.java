package dev.conclave.gateway.models;

import dev.conclave.gateway.catalog.ProviderApi;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The only routes of a provider that an agent can reach. */
enum Endpoint {
    MESSAGES("/v1/messages", ProviderApi.ANTHROPIC),
    COUNT_TOKENS("/v1/messages/count_tokens", ProviderApi.ANTHROPIC),
    CHAT("/v1/chat/completions", ProviderApi.OPENAI),
    RESPONSES("/v1/responses", ProviderApi.OPENAI),
    INPUT_TOKENS("/v1/responses/input_tokens", ProviderApi.OPENAI);

    final String path;
    final ProviderApi api;

    Endpoint(String path, ProviderApi api) {
        this.path = path;
        this.api = api;
    }

    static Optional<Endpoint> at(String path) {
        return Stream.of(values()).filter(one -> one.path.equals(path)).findFirst();
    }

    /** Counting tokens costs nothing. */
    boolean isFree() {
        return this == COUNT_TOKENS || this == INPUT_TOKENS;
    }

    /** The fields that limit the output. */
    List<String> limitFields() {
        return switch (this) {
            case MESSAGES -> List.of("max_tokens");
            case CHAT -> List.of("max_tokens", "max_completion_tokens");
            case RESPONSES -> List.of("max_output_tokens");
            case COUNT_TOKENS, INPUT_TOKENS -> List.of();
        };
    }
}
