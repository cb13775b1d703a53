package dev.conclave.runapi.access;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Someone who has logged in. A controller gets its caller by having a parameter of this type.
 *
 * @param id how they are recorded: {@code admin} for the home's token, a {@link Token#id}, or {@code ISSUER#SUBJECT}
 *     for a JWT. No form can spell another, since a token's name has neither a dot nor a colon and is not reserved
 * @param profiles those that a runner is given
 */
public record Caller(
        String id,
        Role role,
        List<String> profiles,
        @Nullable Instant expiresAt) {
    /** The holder of {@code admin.token}. */
    public static final Caller ADMIN = new Caller("admin", Role.ADMIN, List.of(), null);

    /** Whether they may start runs on the profile. */
    public boolean mayUse(String profile) {
        return role == Role.ADMIN || (role == Role.RUNNER && profiles.contains(profile));
    }

    /** Whether they see only their own runs and profiles. */
    public boolean isConfined() {
        return role == Role.RUNNER;
    }

    public boolean seesRunsOf(String owner) {
        return !isConfined() || id.equals(owner);
    }

    public boolean seesProfile(String profile) {
        return !isConfined() || profiles.contains(profile);
    }

    boolean hasExpiredBy(Instant now) {
        return expiresAt != null && !now.isBefore(expiresAt);
    }
}
