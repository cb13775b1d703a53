package dev.conclave.gateway.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Value;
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

/**
 * The {@code providers} and {@code models} sections, over the price table that is shipped. Each fact about a model comes
 * from the closest entry that states it: the exact name, then the longest glob, then the table.
 */
public final class ModelCatalog {
    /** The output limit that a budget gives a call that names none, where the model's own is not configured. */
    private static final long USUAL_OUTPUT_TOKENS = 16_384;

    private static final Pattern SNAPSHOT_DATE = Pattern.compile("-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$");
    private static final Pattern OPENAI_MODEL = Pattern.compile("(gpt-[0-9]|o[0-9]|chatgpt-|codex-).*");

    private record Entry(
            String pattern,
            Optional<String> provider,
            Optional<Price> price,
            Optional<Long> maxOutputTokens,
            Map<String, BigDecimal> multipliers) {}

    private final List<Provider> providers;
    private final List<Entry> configured;
    private final List<Entry> shipped;

    private ModelCatalog(List<Provider> providers, List<Entry> configured, List<Entry> shipped) {
        this.providers = providers;
        this.configured = configured;
        this.shipped = shipped;
    }

    public static ModelCatalog read(Configuration configuration, Value root) {
        List<Provider> providers = Provider.readAll(configuration, root.get("providers"));
        var names = new TreeSet<>(root.get("providers").entries().keySet());
        providers.forEach(provider -> names.add(provider.name()));
        // An entry may name a usual provider whose key is not set today.
        names.addAll(List.of("anthropic", "openai", "openrouter"));
        return new ModelCatalog(providers, entries(root.get("models"), names), shippedEntries());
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
        Optional<ProviderApi> api = maker.or(() -> Optional.ofNullable(spoken));
        List<Provider> able = providers.stream()
                .filter(provider -> api.isEmpty() || provider.api() == api.get())
                .toList();
        return maker.flatMap(made -> named(made.toString()))
                .or(() -> named("openrouter").filter(_ -> model.contains("/")))
                .or(() -> able.size() == 1 ? Optional.of(able.getFirst()) : Optional.empty());
    }

    /** What to tell an agent for whose model {@link #providerOf} has nothing. */
    public String noProviderFor(String model) {
        return "No provider serves the model '" + model + "'. Set models.\"" + model + "\".provider to one of the"
                + " configured providers "
                + providers.stream().map(Provider::name).toList()
                + ", add one under providers, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY.";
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

    public long maxOutputTokensOf(String model) {
        return closest(model, Entry::maxOutputTokens).orElse(USUAL_OUTPUT_TOKENS);
    }

    /** Whether the name is that of a model that OpenAI hosts. */
    public static boolean isOpenAis(String model) {
        return OPENAI_MODEL.matcher(model).matches();
    }

    private Optional<Provider> named(String name) {
        return providers.stream().filter(one -> one.name().equals(name)).findFirst();
    }

    private <T> Optional<T> closest(String model, Function<Entry, Optional<T>> fact) {
        String undated = SNAPSHOT_DATE.matcher(model).replaceFirst("");
        return Stream.concat(
                        configured.stream().filter(entry -> PatternMatchUtils.simpleMatch(entry.pattern(), model)),
                        shipped.stream().filter(entry -> entry.pattern().equals(undated)))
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
