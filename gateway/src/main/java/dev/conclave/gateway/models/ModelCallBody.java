package dev.conclave.gateway.models;

import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.ProviderTools;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.node.ObjectNode;

/** The body of a model call. Unless the gateway has to change it, the provider gets the very bytes that were sent. */
final class ModelCallBody {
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
            "n_predict",
            "n_cmpl",
            "multi_agent",
            "cachedContent",
            "continuationToken");

    private static final String GEMINI_SETTINGS = "generationConfig";
    private static final Pattern UNDERSCORE = Pattern.compile("_([a-z])");

    /** With a key given twice, the provider might read the value that the gateway did not check. */
    private static final ObjectReader READER = Json.MAPPER.reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

    private final Endpoint endpoint;
    private final String model;
    private final byte[] original;
    private final ObjectNode json;
    private final long estimatedInputTokens;
    private boolean changed;
    private boolean usageAdded;

    /** The field in which the gateway has put an output limit where the request named none. */
    private @Nullable String addedLimit;

    private ModelCallBody(Endpoint endpoint, String model, byte[] original, ObjectNode json) {
        this.endpoint = endpoint;
        this.model = model;
        this.original = original;
        this.json = json;
        estimatedInputTokens = InputEstimator.tokensIn(json, original.length);
    }

    /** Reads the body of a call to the endpoint at that path. */
    static ModelCallBody parse(Endpoint endpoint, String path, byte[] bytes) throws Refusal {
        JsonNode json;
        try {
            json = READER.readTree(bytes);
        } catch (JacksonException e) {
            throw Refusal.badRequest(
                    "The body must be uncompressed JSON: " + Texts.shorten(e.getOriginalMessage(), 200));
        }
        String model = endpoint.modelIn(path)
                .or(() -> json.path("model").stringValueOpt())
                .orElse("");
        if (!(json instanceof ObjectNode object) || !model.matches("[!-~]{1,256}")) {
            throw Refusal.badRequest("The body must be a JSON object whose 'model' is the name of a model.");
        }
        var body = new ModelCallBody(endpoint, model, bytes, object);
        if (endpoint.api == ProviderApi.GEMINI) {
            body.normaliseForGemini();
        }
        body.requireMeterable();
        return body;
    }

    Endpoint endpoint() {
        return endpoint;
    }

    String model() {
        return model;
    }

    boolean streams() {
        return endpoint == Endpoint.STREAM_GENERATE || json.path("stream").asBoolean(false);
    }

    ServiceTiers tiers() {
        return ServiceTiers.NONE.with(json);
    }

    /** A field because of which its cost has no bound that the gateway could know. */
    Optional<String> unboundedField() {
        return UNBOUNDED_FIELDS.stream()
                .filter(field -> ProviderTools.isSet(json.path(field)))
                .findFirst();
    }

    PolicyDecision restrictProviderTools(Provider provider, List<String> betas) {
        PolicyDecision verdict = ProviderTools.restrict(json, model, betas, provider.allowlist(), provider.name());
        changed |= !verdict.reason().isEmpty();
        return verdict;
    }

    long estimatedInputTokens() {
        return estimatedInputTokens;
    }

    /** The output limit that it names, if it does. */
    Optional<Long> outputLimit() {
        return endpoint.limitFields().stream()
                .filter(settings()::hasNonNull)
                .map(field -> settings().path(field).longValue())
                // Some servers take zero for no limit; Anthropic takes it at its word.
                .filter(limit -> limit > 0 || endpoint == Endpoint.MESSAGES)
                .max(Comparator.naturalOrder());
    }

    WorstCaseCost demand(Price price, long outputLimit) {
        long input = estimatedInputTokens();
        boolean hourly = json.findValues("ttl").stream()
                .anyMatch(ttl -> ttl.stringValueOpt().orElse("").endsWith("h"));
        return new WorstCaseCost(
                price.mostForInput(input, hourly),
                price.forOutput(settings().path(endpoint.choicesField()).longValue(1), input),
                outputLimit,
                LEAST_OUTPUT_TOKENS + (json.path("thinking").has("budget_tokens") ? LEAST_THINKING_TOKENS : 0));
    }

    /** Makes sure that the provider stops after this many tokens. */
    void limitOutput(long tokens) {
        if (outputLimit().filter(named -> named <= tokens).isPresent()) {
            return;
        }
        List<String> named =
                endpoint.limitFields().stream().filter(settings()::hasNonNull).toList();
        // OpenAI's reasoning models refuse max_tokens, and other servers know nothing else.
        String usual = ModelCatalog.isOpenAis(model())
                ? endpoint.limitFields().getLast()
                : endpoint.limitFields().getFirst();
        ObjectNode settings = endpoint.api == ProviderApi.GEMINI ? json.withObjectProperty(GEMINI_SETTINGS) : json;
        (named.isEmpty() ? List.of(usual) : named).forEach(field -> settings.put(field, tokens));
        addedLimit = named.isEmpty() ? usual : null;
        if (json.path("thinking") instanceof ObjectNode thinking
                && thinking.path("budget_tokens").asLong(0) >= tokens) {
            thinking.put("budget_tokens", Math.max(LEAST_THINKING_TOKENS, tokens / 2));
        }
        changed = true;
    }

    /**
     * Mends an output limit that the gateway added, if that is why the provider refused the call. The call's cost stays
     * within its reservation.
     *
     * @return whether the call is worth sending again
     */
    boolean mendAddedLimit(String refusal) {
        String field = addedLimit;
        if (field == null || endpoint.api != ProviderApi.OPENAI) {
            return false;
        }
        if (refusal.contains("model's maximum context length")) {
            // As vLLM says it. The context has less room than the limit, and so is the tighter bound.
            json.remove(field);
            addedLimit = null;
            return true;
        }
        if (field.equals("max_tokens") && refusal.contains("Use 'max_completion_tokens'")) {
            // One of OpenAI's models under another name, as on Azure.
            addedLimit = "max_completion_tokens";
            json.set(addedLimit, json.remove(field));
            return true;
        }
        return false;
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

    /** Where the output limit and the number of replies stand. */
    private JsonNode settings() {
        return endpoint.api == ProviderApi.GEMINI ? json.path(GEMINI_SETTINGS) : json;
    }

    private void requireMeterable() throws Refusal {
        for (String field : endpoint.limitFields()) {
            requireCount(field, 0);
        }
        requireCount(endpoint.choicesField(), 1);
        if (json.hasNonNull("stream") && !json.path("stream").isBoolean()) {
            throw Refusal.badRequest("'stream' must be true or false.");
        }
        if (ProviderTools.isSet(json.path("background"))) {
            throw Refusal.badRequest("A call in the background cannot be metered. Leave 'background' out.");
        }
    }

    private void requireCount(String field, int least) throws Refusal {
        JsonNode count = settings().path(field);
        if (settings().hasNonNull(field) && !(count.isInt() && count.intValue() >= least)) {
            throw Refusal.badRequest("'" + field + "' must be a positive whole number.");
        }
    }

    /** Gemini takes each field in two spellings, and the model in two places. The budget must see what Gemini will. */
    private void normaliseForGemini() throws Refusal {
        changed |= json.remove("model") != null;
        toCamelCase(json);
        if (json.path(GEMINI_SETTINGS) instanceof ObjectNode settings) {
            toCamelCase(settings);
        } else if (json.hasNonNull(GEMINI_SETTINGS)) {
            throw Refusal.badRequest("'" + GEMINI_SETTINGS + "' must be an object.");
        }
    }

    private void toCamelCase(ObjectNode object) throws Refusal {
        for (String field : List.copyOf(object.propertyNames())) {
            String camel =
                    UNDERSCORE.matcher(field).replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
            if (!camel.equals(field)) {
                if (object.replace(camel, object.remove(field)) != null) {
                    throw Refusal.badRequest("'" + Texts.shorten(camel, 80) + "' is given twice.");
                }
                changed = true;
            }
        }
    }
}
