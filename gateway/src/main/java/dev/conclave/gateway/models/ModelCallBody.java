package dev.conclave.gateway.models;

import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.ProviderTools;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/** The body of a model call. Unless the gateway has to change it, the provider gets the very bytes that were sent. */
final class ModelCallBody {
    /** Prose has about four bytes to a token, and code about three. */
    static final int BYTES_PER_TOKEN = 3;

    private static final long TOKENS_PER_IMAGE = 5000;
    private static final long LEAST_OUTPUT_TOKENS = 256;

    /** Anthropic's lowest budget for thinking, which must stay below the output limit. */
    private static final long LEAST_THINKING_TOKENS = 1024;

    /** They bring in input that the gateway has not seen, another model, or output beyond the limit. */
    private static final List<String> UNBOUNDED_FIELDS = List.of(
            "previous_response_id",
            "conversation",
            "thread",
            "resumption",
            "models",
            "fallbacks",
            "best_of",
            "n_predict");

    private static final Set<String> STANDARD_TIERS = Set.of("auto", "default", "standard", "standard_only", "global");

    /** With a key given twice, the provider might read the value that the gateway did not check. */
    private static final ObjectReader READER = Json.MAPPER.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

    private final Endpoint endpoint;
    private final byte[] original;
    private final ObjectNode json;
    private boolean changed;
    private boolean usageAdded;

    private ModelCallBody(Endpoint endpoint, byte[] original, ObjectNode json) {
        this.endpoint = endpoint;
        this.original = original;
        this.json = json;
    }

    static ModelCallBody parse(Endpoint endpoint, byte[] body) throws Refusal {
        JsonNode json;
        try {
            json = READER.readTree(body);
        } catch (JacksonException e) {
            throw Refusal.badRequest(
                    "The body must be uncompressed JSON: " + Texts.shorten(e.getOriginalMessage(), 200));
        }
        if (!(json instanceof ObjectNode object)
                || !object.path("model").stringValueOpt().orElse("").matches("[!-~]{1,256}")) {
            throw Refusal.badRequest("The body must be a JSON object whose 'model' is the name of a model.");
        }
        for (String field :
                Stream.concat(endpoint.limitFields().stream(), Stream.of("n")).toList()) {
            JsonNode count = object.path(field);
            if (object.hasNonNull(field) && !(count.isInt() && count.intValue() >= (field.equals("n") ? 1 : 0))) {
                throw Refusal.badRequest("'" + field + "' must be a positive whole number.");
            }
        }
        if (object.hasNonNull("stream") && !object.path("stream").isBoolean()) {
            throw Refusal.badRequest("'stream' must be true or false.");
        }
        if (ProviderTools.isSet(object.path("background"))) {
            throw Refusal.badRequest("A call in the background cannot be metered. Leave 'background' out.");
        }
        return new ModelCallBody(endpoint, body, object);
    }

    Endpoint endpoint() {
        return endpoint;
    }

    String model() {
        return json.path("model").stringValue();
    }

    boolean streams() {
        return json.path("stream").asBoolean(false);
    }

    /** The dearer or cheaper ways to be served that it asks for, such as {@code priority} or {@code fast}. */
    List<String> tiers() {
        return Stream.of("service_tier", "speed", "inference_geo")
                .flatMap(field -> json.path(field).stringValueOpt().stream())
                .filter(tier -> !STANDARD_TIERS.contains(tier))
                .toList();
    }

    /** A field because of which its cost has no bound that the gateway could know. */
    Optional<String> unboundedField() {
        return UNBOUNDED_FIELDS.stream()
                .filter(field -> ProviderTools.isSet(json.path(field)))
                .findFirst();
    }

    PolicyDecision restrictProviderTools() {
        PolicyDecision verdict = ProviderTools.restrict(json);
        changed |= !verdict.reason().isEmpty();
        return verdict;
    }

    long estimatedInputTokens() {
        return Math.ceilDiv(Math.max(0, original.length - excessImageBytes(json)), BYTES_PER_TOKEN);
    }

    /** The output limit that it names, if it does. */
    Optional<Long> outputLimit() {
        return endpoint.limitFields().stream()
                .filter(json::hasNonNull)
                .map(field -> json.path(field).longValue())
                // Some servers take zero for no limit; Anthropic takes it at its word.
                .filter(limit -> limit > 0 || endpoint == Endpoint.MESSAGES)
                .max(Comparator.naturalOrder());
    }

    WorstCaseCost demand(Price price, long outputLimit) {
        long input = estimatedInputTokens();
        boolean hourly =
                json.findValues("ttl").stream().anyMatch(ttl -> ttl.toString().equals("\"1h\""));
        return new WorstCaseCost(
                price.mostForInput(input, hourly),
                price.forOutput(json.hasNonNull("n") ? json.path("n").longValue() : 1, input),
                outputLimit,
                LEAST_OUTPUT_TOKENS + (json.path("thinking").has("budget_tokens") ? LEAST_THINKING_TOKENS : 0));
    }

    /** Makes sure that the provider stops after this many tokens. */
    void limitOutput(long tokens) {
        if (outputLimit().filter(named -> named <= tokens).isPresent()) {
            return;
        }
        List<String> named =
                endpoint.limitFields().stream().filter(json::hasNonNull).toList();
        // OpenAI's reasoning models refuse max_tokens, and other servers know nothing else.
        String usual = ModelCatalog.isOpenAis(model())
                ? endpoint.limitFields().getLast()
                : endpoint.limitFields().getFirst();
        (named.isEmpty() ? List.of(usual) : named).forEach(field -> json.put(field, tokens));
        if (json.path("thinking") instanceof ObjectNode thinking
                && thinking.path("budget_tokens").asLong(0) >= tokens) {
            thinking.put("budget_tokens", Math.max(LEAST_THINKING_TOKENS, tokens / 2));
        }
        changed = true;
    }

    /** A chat stream reports its usage only on request. */
    void askForUsage() {
        if (endpoint == Endpoint.CHAT
                && streams()
                && !json.path("stream_options").path("include_usage").booleanValue(false)) {
            ObjectNode options =
                    json.path("stream_options") instanceof ObjectNode given ? given : json.putObject("stream_options");
            options.put("include_usage", true);
            usageAdded = true;
            changed = true;
        }
    }

    /** Whether the stream will have a chunk of usage that the client did not ask for. */
    boolean usageAdded() {
        return usageAdded;
    }

    byte[] bytes() {
        return changed ? Json.MAPPER.writeValueAsBytes(json) : original;
    }

    /** An image costs by its pixels, which providers cap, and not by its bytes. */
    private static long excessImageBytes(JsonNode node) {
        String type = node.path("type").stringValueOpt().orElse("");
        JsonNode data = switch (type) {
            case "image" -> node.path("source").path("data");
            case "image_url" -> node.path("image_url").path("url");
            case "input_image" -> node.path("image_url");
            default -> null;
        };
        if (data != null) {
            return data.stringValueOpt().orElse("").length() - TOKENS_PER_IMAGE * BYTES_PER_TOKEN;
        }
        Stream<JsonNode> parts = node.isArray()
                ? node.valueStream()
                : Stream.of("messages", "content", "output", type.isEmpty() ? "input" : "")
                        .filter(node::has)
                        .map(node::path);
        return parts.mapToLong(ModelCallBody::excessImageBytes).sum();
    }
}
