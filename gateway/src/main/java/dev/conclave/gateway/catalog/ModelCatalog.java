package dev.conclave.gateway.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.secrets.Secret;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.ProviderState;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The {@code providers} and {@code models} sections, over the price table that is shipped. Each fact about a model comes
 * from the closest entry that states it: the exact name, then the longest glob, then the table.
 */
public final class ModelCatalog {
    private static final Pattern SNAPSHOT_DATE = Pattern.compile("-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$");
    private static final Pattern OPENAI_MODEL = Pattern.compile("(gpt-[0-9]|o[0-9]|chatgpt-|codex-).*");

    /** OpenAI's models that Chat Completions serves without tools, or not at all. */
    private static final Pattern NEEDS_RESPONSES =
            Pattern.compile("gpt-(5\\.[4-9]|[6-9]).*|(gpt-|o)[0-9].*-(pro|codex).*|codex-.*");

    private static final List<Entry> SHIPPED = shippedEntries();

    private record Entry(
            String pattern,
            Optional<String> provider,
            Optional<String> endpoint,
            Optional<Price> price,
            Optional<Long> maxOutputTokens,
            Map<String, BigDecimal> multipliers) {}

    private final List<Provider> providers;
    private final List<Entry> configured;

    private ModelCatalog(List<Provider> providers, List<Entry> configured) {
        this.providers = providers;
        this.configured = configured;
    }

    public static ModelCatalog read(Configuration configuration, Value root) {
        List<Provider> providers = new ProviderReader(configuration).readAll(root.get("providers"));
        var names = new TreeSet<>(root.get("providers").entries().keySet());
        // An entry may name a usual provider whose key is not set today.
        names.addAll(ProviderReader.USUAL_NAMES);
        return new ModelCatalog(providers, entries(root.get("models"), names));
    }

    public List<Provider> providers() {
        return providers;
    }

    /**
     * The provider of a model: the configured one, else its maker or OpenRouter by the form of its name, else the only
     * one that could serve it.
     *
     * @param spoken the API that the caller speaks, if that is known
     */
    public Optional<Provider> providerOf(String model, @Nullable ProviderApi spoken) {
        Optional<String> chosen = closest(model, Entry::provider);
        if (chosen.isPresent()) {
            return named(chosen.get());
        }
        Optional<ProviderApi> maker = model.startsWith("claude-")
                ? Optional.of(ProviderApi.ANTHROPIC)
                : Optional.of(ProviderApi.OPENAI).filter(_ -> isOpenAis(model));
        return maker.flatMap(made -> named(made.toString()))
                .or(() -> named("gemini").filter(_ -> model.startsWith("gemini-")))
                .or(() -> named(Provider.OPENROUTER).filter(_ -> model.contains("/")))
                .or(() -> onlyOneFor(maker.orElse(spoken)));
    }

    /** What to tell an agent for whose model {@link #providerOf} has nothing. */
    public String noProviderFor(String model) {
        return "No provider serves the model '" + model + "'. Set models.\"" + model + "\".provider to one of the"
                + " configured providers "
                + providers.stream().map(Provider::name).toList()
                + ", add one under providers, or set ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY or"
                + " GEMINI_API_KEY.";
    }

    /** Empty if the model has no price, or one of the tiers that the call asks for has no multiplier. */
    public Optional<Price> priceOf(String model, List<String> tiers) {
        Optional<Price> price = closest(model, Entry::price);
        for (String tier : tiers) {
            price = price.flatMap(base -> closest(
                            model,
                            entry -> Optional.ofNullable(entry.multipliers().get(tier)))
                    .map(base::times));
        }
        return price;
    }

    /** The most that the model can write in one reply, if that is known. */
    public Optional<Long> maxOutputTokensOf(String model) {
        return closest(model, Entry::maxOutputTokens);
    }

    /** What an agent that speaks several APIs must know to call the model. Empty if no provider serves it. */
    public Optional<JsonNode> describe(String model) {
        return providerOf(model, null).map(provider -> {
            Optional<String> endpoint = closest(model, Entry::endpoint).or(() -> usualEndpoint(provider, model));
            ProviderApi api = endpoint.map(one -> one.equals("messages") ? ProviderApi.ANTHROPIC : ProviderApi.OPENAI)
                    .orElse(provider.api());
            ObjectNode description = Json.MAPPER
                    .createObjectNode()
                    .put("name", model)
                    .put("provider", provider.name())
                    .put("api", api.toString());
            endpoint.ifPresent(one -> description.put("endpoint", one));
            maxOutputTokensOf(model).ifPresent(tokens -> description.put("max_output_tokens", tokens));
            if (provider.isOpenRouter() && model.matches("~?anthropic/.*")) {
                // Claude caches only on request, where the others do so unasked.
                description.put("cache_control", true);
            }
            return description;
        });
    }

    /** What the gateway tells the other services. It holds no secret. */
    public GatewayState state() {
        List<ProviderState> states = providers.stream()
                .map(provider -> ProviderState.newBuilder()
                        .setName(provider.name())
                        .setApi(provider.api().toString())
                        .build())
                .toList();
        List<String> priced = Stream.concat(configured.stream(), SHIPPED.stream())
                .filter(entry -> entry.price().isPresent())
                .map(Entry::pattern)
                .toList();
        return GatewayState.newBuilder()
                .setProviders(states)
                .setPricedModels(priced)
                .build();
    }

    public Stream<Secret> secrets() {
        return providers.stream().flatMap(Provider::secrets);
    }

    /** Whether the name is that of a model that OpenAI hosts. */
    public static boolean isOpenAis(String model) {
        return OPENAI_MODEL.matcher(model).matches();
    }

    private static Optional<String> usualEndpoint(Provider provider, String model) {
        if (provider.speaks(ProviderApi.ANTHROPIC)
                && (provider.api() == ProviderApi.ANTHROPIC || model.startsWith("claude-"))) {
            return Optional.of("messages");
        }
        return Optional.of(NEEDS_RESPONSES.matcher(model).matches() ? "responses" : "chat")
                .filter(_ -> provider.speaks(ProviderApi.OPENAI));
    }

    /** The one provider whose own API that is, or failing any, the one that speaks it as well. */
    private Optional<Provider> onlyOneFor(@Nullable ProviderApi api) {
        // Google serves no other maker's models, whatever API it is asked in.
        List<Provider> candidates = providers.stream()
                .filter(provider -> api == ProviderApi.GEMINI || provider.api() != ProviderApi.GEMINI)
                .filter(provider -> api == null || provider.speaks(api))
                .toList();
        List<Provider> own =
                candidates.stream().filter(provider -> provider.api() == api).toList();
        return Optional.of(own.isEmpty() ? candidates : own)
                .filter(able -> able.size() == 1)
                .map(List::getFirst);
    }

    private Optional<Provider> named(String name) {
        return providers.stream().filter(one -> one.name().equals(name)).findFirst();
    }

    private <T> Optional<T> closest(String model, Function<Entry, Optional<T>> fact) {
        String undated = SNAPSHOT_DATE.matcher(model).replaceFirst("");
        return Stream.concat(
                        configured.stream().filter(entry -> PatternMatchUtils.simpleMatch(entry.pattern(), model)),
                        SHIPPED.stream().filter(entry -> entry.pattern().equals(undated)))
                .flatMap(entry -> fact.apply(entry).stream())
                .findFirst();
    }

    private static List<Entry> entries(Value models, Set<String> providerNames) {
        var entries = new ArrayList<Entry>();
        models.entries().forEach((pattern, model) -> {
            var multipliers = new HashMap<String, BigDecimal>();
            model.get("multipliers")
                    .entries()
                    .forEach((tier, factor) -> factor.decimal(BigDecimal.ZERO, Price.MAX)
                            .ifPresent(number -> multipliers.put(tier, number)));
            entries.add(new Entry(
                    pattern,
                    model.get("provider").oneOf(providerNames),
                    model.get("endpoint").oneOf(List.of("chat", "responses", "messages")),
                    Price.read(model),
                    model.get("max_output_tokens").whole(1, Integer.MAX_VALUE),
                    multipliers));
        });
        entries.sort(Comparator.comparing((Entry entry) -> entry.pattern().contains("*"))
                .thenComparingInt(entry -> -entry.pattern().length()));
        return entries;
    }

    private static List<Entry> shippedEntries() {
        try (InputStream table = requireNonNull(ModelCatalog.class.getResourceAsStream("prices.yaml"))) {
            return Document.parse(new String(table.readAllBytes(), UTF_8), "prices.yaml", 8)
                    .read(models -> entries(models, Set.of()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
