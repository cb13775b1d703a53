package dev.conclave.runapi.access;

import dev.conclave.runapi.agents.NameRule;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A token that an admin has made, without its secret. It is kept for ever, so that its id is never given again.
 *
 * @param id its name, or {@code NAME.2} and so on if earlier tokens had that name
 * @param lastUsedAt to the minute
 */
public record Token(
        String id,
        String name,
        Role role,
        List<String> profiles,
        Instant createdAt,
        String createdBy,
        @Nullable Instant expiresAt,
        @Nullable Instant lastUsedAt,
        @Nullable Instant revokedAt,
        @Nullable String revokedBy) {
    /** How a request over Kafka is recorded. */
    public static final String KAFKA = "kafka";

    private static final Set<String> RESERVED = Set.of(Caller.ADMIN.id(), KAFKA);

    /**
     * The name, unchanged.
     *
     * @throws IllegalArgumentException if no token may have it
     */
    public static String checkName(String name) {
        if (RESERVED.contains(NameRule.check(name).toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("'" + name + "' is reserved; choose another name");
        }
        return name;
    }

    public Caller holder() {
        return new Caller(id, role, profiles, expiresAt);
    }

    /** Says {@code active}, {@code expired} or {@code revoked}. */
    public String status(Instant now) {
        if (isActive(now)) {
            return "active";
        }
        return revokedAt == null ? "expired" : "revoked";
    }

    public boolean isActive(Instant now) {
        return revokedAt == null && !holder().hasExpiredBy(now);
    }
}
