package dev.conclave.runapi.agents;

import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The model of an agent that names none.
 *
 * @param configured the {@code default_model}, which outranks the providers
 * @param providers the names of the providers that have a key; asked only when they decide
 */
public record DefaultModels(@Nullable String configured, Supplier<Set<String>> providers) {
    private record Usual(String provider, String variable, String model) {}

    private static final Usual ANTHROPIC = new Usual("anthropic", "ANTHROPIC_API_KEY", "claude-sonnet-5-6");
    private static final Usual OPENAI = new Usual("openai", "OPENAI_API_KEY", "gpt-6.3-astra");
    private static final Usual OPENROUTER =
            new Usual("openrouter", "OPENROUTER_API_KEY", "anthropic/claude-sonnet-5-6");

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
        return switch (driver) {
            case CLAUDE_CODE -> Stream.of(ANTHROPIC);
            case CODEX -> Stream.of(OPENAI);
            case BUILTIN, LOCAL, COMMAND, SHELL -> Stream.of(ANTHROPIC, OPENAI, OPENROUTER);
        };
    }
}
