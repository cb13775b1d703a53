package dev.conclave.runapi.access;

import dev.conclave.kit.document.Value;
import java.net.URI;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The section {@code oidc}: whose JWTs are taken, and what their claims mean.
 *
 * @param roles the values of the role claim that give each role
 * @param profiles those that every runner has, beside the ones in its claim
 */
record OidcSettings(
        String issuer,
        String audience,
        String roleClaim,
        Map<Role, List<String>> roles,
        String profilesClaim,
        List<String> profiles) {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");

    static Optional<OidcSettings> read(Value oidc, Collection<String> knownProfiles) {
        if (!oidc.isPresent()) {
            return Optional.empty();
        }
        Value named = oidc.get("roles");
        var roles = new EnumMap<Role, List<String>>(Role.class);
        for (Role role : Role.values()) {
            roles.put(role, named.isPresent() ? named.get(role.label()).texts() : List.of(role.label()));
        }
        var _ = oidc.get("issuer").parse(OidcSettings::checkIssuer);
        return Optional.of(new OidcSettings(
                required(oidc.get("issuer")),
                required(oidc.get("audience")),
                oidc.get("role_claim").text("conclave_role"),
                roles,
                oidc.get("profiles_claim").text("conclave_profiles"),
                oidc.get("profiles").list().stream()
                        .flatMap(profile -> profile.oneOf(knownProfiles).stream())
                        .toList()));
    }

    /** Whoever can change keys on their way here can sign in as anyone. */
    static boolean isProtected(URI url) {
        return url.getHost() != null
                && ("https".equals(url.getScheme())
                        || ("http".equals(url.getScheme())
                                && LOOPBACK.matcher(url.getHost()).matches()));
    }

    Optional<Role> roleIn(Map<String, Object> claims) {
        List<String> claimed = valuesOf(roleClaim, claims);
        return Stream.of(Role.values())
                .filter(role -> roles.getOrDefault(role, List.of()).stream().anyMatch(claimed::contains))
                .findFirst();
    }

    List<String> profilesIn(Map<String, Object> claims) {
        return Stream.concat(profiles.stream(), valuesOf(profilesClaim, claims).stream())
                .distinct()
                .toList();
    }

    /** A name may have dots of its own, as {@code https://example.com/roles} has. Otherwise they lead into objects. */
    private static List<String> valuesOf(String name, Map<String, Object> claims) {
        return switch (claims.containsKey(name) ? claims.get(name) : nested(name, claims)) {
            case String one -> List.of(one);
            case Collection<?> several ->
                several.stream()
                        .filter(String.class::isInstance)
                        .map(String.class::cast)
                        .toList();
            case null, default -> List.of();
        };
    }

    private static @Nullable Object nested(String path, Map<String, Object> claims) {
        Object found = claims;
        for (String step : path.split("\\.", -1)) {
            found = found instanceof Map<?, ?> object ? object.get(step) : null;
        }
        return found;
    }

    private static String required(Value value) {
        String text = value.text();
        if (text.isBlank()) {
            value.problem("is empty; give it a value");
        }
        return text;
    }

    private static URI checkIssuer(String text) {
        URI url = URI.create(text);
        if (!isProtected(url)
                || url.getRawUserInfo() != null
                || url.getRawQuery() != null
                || url.getRawFragment() != null) {
            throw new IllegalArgumentException("must be the issuer's https URL, exactly as its tokens have it in iss;"
                    + " http is taken only on loopback");
        }
        return url;
    }
}
