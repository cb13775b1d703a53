package dev.conclave.runapi.agents;

import dev.conclave.protocol.drivers.UsualModel;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The model of an agent that names none, and whether a model can work under a budget.
 *
 * @param configured the {@code default_model}, which outranks the providers
 * @param providers the names of the providers that have a key; asked only when they decide
 * @param unpriced whether the gateways are known to have no price for a model
 */
public record DefaultModels(@Nullable String configured, Supplier<Set<String>> providers, Predicate<String> unpriced) {
    /** The gateway's shipped table must have the model's price, or a first run with a budget is refused. */
    private record Usual(String provider, String variable, String model) {}

    /** Where nothing is known of prices. */
    public DefaultModels(@Nullable String configured, Supplier<Set<String>> providers) {
        this(configured, providers, _ -> false);
    }

    /** What is wrong with the model in a run that has a budget, in words that follow the name of its key. */
    public Optional<String> whyUnpriced(String model) {
        return Optional.of(model)
                .filter(unpriced)
                .map(_ -> "'" + model + "' has no price, which a run with max_cost_usd needs; check its name, or set"
                        + " models.\"" + model + "\".usd_per_mtok in the configuration");
    }

    Optional<String> of(DriverKind driver) {
        if (configured != null) {
            return Optional.of(configured);
        }
        Set<String> available = providers.get();
        return usual(driver)
                .filter(usual -> available.contains(usual.provider()))
                .map(Usual::model)
                .findFirst();
    }

    static String whyNone(DriverKind driver) {
        return "is not given, and no provider for the " + driver.key() + " driver has a key; set "
                + usual(driver).map(Usual::variable).collect(Collectors.joining(" or "))
                + " where the server starts, or name a model here or in default_model";
    }

    private static Stream<Usual> usual(DriverKind driver) {
        return driver.descriptor().models().stream().map(DefaultModels::named);
    }

    private static Usual named(UsualModel model) {
        return switch (model) {
            case CLAUDE -> new Usual("anthropic", "ANTHROPIC_API_KEY", "claude-sonnet-5-6");
            case GPT -> new Usual("openai", "OPENAI_API_KEY", "gpt-6.3-astra");
            case CLAUDE_BY_OPENROUTER -> new Usual("openrouter", "OPENROUTER_API_KEY", "anthropic/claude-sonnet-5.6");
            case GPT_BY_OPENROUTER -> new Usual("openrouter", "OPENROUTER_API_KEY", "openai/gpt-6.3-astra");
            case GEMINI -> new Usual("gemini", "GEMINI_API_KEY", "gemini-3.8-flash");
        };
    }
}
