package dev.conclave.kit.budgets;

import java.math.BigDecimal;
import java.util.Collection;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who spends, as budgets tell runs apart. */
public record Spender(String profile, String owner) {
    private static final Pattern REISSUED_TOKEN = Pattern.compile("^([A-Za-z0-9_-]+)\\.[0-9]+$");

    /** Either is null in a record of release 0.1.0. */
    public static Spender of(@Nullable String profile, @Nullable String ownerId) {
        return new Spender(Objects.requireNonNullElse(profile, ""), ownerId == null ? "" : ownerOf(ownerId));
    }

    /** A token that is made again under its name gets an id such as {@code ci.2}, and stays under the budgets of {@code ci}. */
    public static String ownerOf(String id) {
        return REISSUED_TOKEN.matcher(id).replaceFirst("$1");
    }

    /** Whether four fifths of a budget are gone. */
    public static boolean isLow(BigDecimal spentUsd, BigDecimal maxUsd) {
        return spentUsd.signum() > 0 && spentUsd.compareTo(maxUsd.multiply(new BigDecimal("0.8"))) >= 0;
    }

    /** Whether a budget over those profiles and owners covers it. An empty list leaves nobody out. */
    public boolean isAmong(Collection<String> profiles, Collection<String> owners) {
        return (profiles.isEmpty() || profiles.contains(profile)) && (owners.isEmpty() || owners.contains(owner));
    }
}
