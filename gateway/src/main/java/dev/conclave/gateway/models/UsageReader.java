package dev.conclave.gateway.models;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.catalog.TokenUsage;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads the provider's own usage out of a reply, and estimates what the provider did not get to report. */
final class UsageReader {
    private static final Set<String> LAST_EVENTS =
            Set.of("message_stop", "response.completed", "response.incomplete", "response.failed");

    /** Steps that Anthropic bills beside the usage that it reports at the top. */
    private static final Set<String> EXTRA_ITERATIONS = Set.of("compaction", "advisor_message");

    private static final double MAX_DOLLARS = 1e6;

    /** What an event of a stream means to the relay. */
    enum Kind {
        CONTENT,
        ONLY_USAGE,
        LAST
    }

    private final ProviderApi api;
    private final long estimatedInput;
    private final ObjectNode reported = Json.MAPPER.createObjectNode();
    private ServiceTiers tiers = ServiceTiers.NONE;
    private long searches;
    private long generatedBytes;
    private boolean finished;
    private @Nullable String error;

    UsageReader(ProviderApi api, long estimatedInput) {
        this.api = api;
        this.estimatedInput = estimatedInput;
    }

    void seeWhole(byte[] body) {
        JsonNode reply = parse(new String(body, UTF_8));
        // Unless it is asked for events, Gemini streams one array.
        (reply.isArray() ? reply.valueStream() : Stream.of(reply)).forEach(this::take);
        generatedBytes = body.length;
        finished = true;
    }

    /** Takes the data of one event of a stream. */
    Kind seeEvent(String data) {
        JsonNode event = parse(data);
        take(event);
        take(event.path("message"));
        take(event.path("response"));
        event.findValues(api == ProviderApi.GEMINI ? "parts" : "delta")
                .forEach(delta -> generatedBytes += textLength(delta));
        // Gemini's stream has no last event of its own, and usage may follow the end of a candidate.
        finished |= api == ProviderApi.GEMINI
                && (event.findValue("finishReason") != null || event.findValue("blockReason") != null);
        String type = event.path("type").stringValueOpt().orElse("");
        if (type.equals("error") || event.hasNonNull("error")) {
            error = "The stream reported an error: " + Texts.shorten(data, 500);
        }
        if (data.strip().equals("[DONE]") || LAST_EVENTS.contains(type)) {
            finished = true;
            return Kind.LAST;
        }
        return event.path("usage").isObject() && event.path("choices").isEmpty() && type.isEmpty()
                ? Kind.ONLY_USAGE
                : Kind.CONTENT;
    }

    /** The error that the stream itself reported. */
    Optional<String> error() {
        return Optional.ofNullable(error);
    }

    /** Whether the reply came to its proper end. */
    boolean isFinished() {
        return finished;
    }

    /** Whether the provider's final usage was seen. */
    boolean isExact() {
        return finished
                && Stream.of("output_tokens", "completion_tokens", "totalTokenCount")
                        .anyMatch(reported::has);
    }

    /** How the reply says that it was served. */
    ServiceTiers tiers() {
        return tiers;
    }

    /** What OpenRouter says that the call cost. With the user's own key for the maker, that bills its share apart. */
    Optional<BigDecimal> reportedCost() {
        BigDecimal apart = reported.path("is_byok").booleanValue(false)
                ? dollars(reported.at("/cost_details/upstream_inference_cost")).orElse(BigDecimal.ZERO)
                : BigDecimal.ZERO;
        return dollars(reported.path("cost")).filter(_ -> finished).map(apart::add);
    }

    TokenUsage usage() {
        TokenUsage seen = switch (api) {
            case ANTHROPIC -> anthropic(reported);
            case OPENAI -> openAi();
            case GEMINI -> gemini();
        };
        if (isExact()) {
            return seen;
        }
        long generated = Math.ceilDiv(generatedBytes, InputEstimator.BYTES_PER_TOKEN);
        return seen.plus(
                TokenUsage.of(seen.allInput() == 0 ? estimatedInput : 0, Math.max(0, generated - seen.output())));
    }

    /** Counts are cumulative, and a later event repeats only some. */
    private void take(JsonNode holder) {
        JsonNode usage = holder.path(api == ProviderApi.GEMINI ? "usageMetadata" : "usage");
        tiers = tiers.with(holder).with(usage);
        usage.propertyStream()
                .filter(field -> !field.getValue().isNull())
                .filter(field ->
                        !field.getValue().isNumber() || field.getValue().asLong(0) >= count(reported, field.getKey()))
                .forEach(field -> reported.set(field.getKey(), field.getValue()));
        searches = Math.max(
                searches,
                holder.path("output")
                        .valueStream()
                        .filter(item -> item.path("type").toString().equals("\"web_search_call\""))
                        .count());
        searches = Math.max(
                searches,
                holder.at("/candidates/0/groundingMetadata/webSearchQueries").size());
    }

    private static TokenUsage anthropic(JsonNode usage) {
        long written = count(usage, "cache_creation_input_tokens");
        long hourly = Math.min(written, count(usage.path("cache_creation"), "ephemeral_1h_input_tokens"));
        var own = new TokenUsage(
                count(usage, "input_tokens"),
                count(usage, "output_tokens"),
                count(usage, "cache_read_input_tokens"),
                written - hourly,
                hourly,
                count(usage.path("server_tool_use"), "web_search_requests"));
        return usage.path("iterations")
                .valueStream()
                .filter(step -> EXTRA_ITERATIONS.contains(
                        step.path("type").stringValueOpt().orElse("")))
                .map(UsageReader::anthropic)
                .reduce(own, TokenUsage::plus);
    }

    /** OpenAI counts cached tokens within the input. Some others leave reasoning out of all but the total. */
    private TokenUsage openAi() {
        boolean chat = reported.has("prompt_tokens");
        long input = count(reported, chat ? "prompt_tokens" : "input_tokens");
        JsonNode details = reported.path(chat ? "prompt_tokens_details" : "input_tokens_details");
        long read = Math.min(input, count(details, "cached_tokens"));
        long written = Math.min(input - read, count(details, "cache_write_tokens"));
        long output = Math.max(
                count(reported, chat ? "completion_tokens" : "output_tokens"), count(reported, "total_tokens") - input);
        long forLong = Math.min(written, count(details.path("cache_write_tokens_details"), "ttl_12h_tokens"));
        return new TokenUsage(input - read - written, output, read, written - forLong, forLong, searches);
    }

    /** Gemini counts cached tokens within the prompt, and thoughts beside the output. */
    private TokenUsage gemini() {
        long prompt = count(reported, "promptTokenCount");
        long read = Math.min(prompt, count(reported, "cachedContentTokenCount"));
        long input = prompt - read + count(reported, "toolUsePromptTokenCount");
        long output = count(reported, "candidatesTokenCount") + count(reported, "thoughtsTokenCount");
        return new TokenUsage(input, output, read, 0, 0, searches);
    }

    private static Optional<BigDecimal> dollars(JsonNode amount) {
        double value = amount.doubleValue(-1);
        return value >= 0 && value < MAX_DOLLARS
                ? Optional.of(BigDecimal.valueOf(value).setScale(12, RoundingMode.HALF_UP))
                : Optional.empty();
    }

    private static long count(JsonNode usage, String field) {
        return Math.clamp(usage.path(field).asLong(0), 0, Integer.MAX_VALUE);
    }

    private static long textLength(JsonNode delta) {
        if (delta.isString()) {
            return delta.stringValue().getBytes(UTF_8).length;
        }
        return delta.isObject()
                ? delta.propertyStream()
                        .filter(field -> !Set.of("type", "role", "signature", "thoughtSignature")
                                .contains(field.getKey()))
                        .mapToLong(field -> textLength(field.getValue()))
                        .sum()
                : delta.valueStream().mapToLong(UsageReader::textLength).sum();
    }

    private static JsonNode parse(String text) {
        try {
            return Json.MAPPER.readTree(text);
        } catch (JacksonException notJson) {
            return Json.MAPPER.missingNode();
        }
    }
}
