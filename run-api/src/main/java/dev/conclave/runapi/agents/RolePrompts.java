package dev.conclave.runapi.agents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The roles that an agent can be given. Each has a prompt, in a resource file of its name. */
final class RolePrompts {
    /** The role whose only prompt is the user's. */
    private static final String CUSTOM = "custom";

    static final List<String> ALL = List.of(
            "analyst",
            "researcher",
            "strategist",
            "critic",
            "chairman",
            "technology_scout",
            "deep_researcher",
            "comparator",
            "integrator",
            "monitor",
            "architect",
            "developer",
            "reviewer",
            CUSTOM);

    private RolePrompts() {}

    /** The role's prompt, then the user's. */
    static @Nullable String systemPrompt(@Nullable String role, @Nullable String own) {
        if (role == null || role.equals(CUSTOM)) {
            return own;
        }
        try (InputStream file = requireNonNull(RolePrompts.class.getResourceAsStream("roles/" + role + ".md"))) {
            String prompt = new String(file.readAllBytes(), UTF_8).strip();
            return own == null ? prompt : prompt + "\n\n" + own;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not read the prompt of the role " + role, e);
        }
    }
}
