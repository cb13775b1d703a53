package dev.conclave.runapi.access;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import dev.conclave.kit.text.Texts;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import org.springframework.http.HttpStatus;
import org.springframework.security.oauth2.core.DelegatingOAuth2TokenValidator;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.jwt.JwtAudienceValidator;
import org.springframework.security.oauth2.jwt.JwtException;
import org.springframework.security.oauth2.jwt.JwtIssuerValidator;
import org.springframework.security.oauth2.jwt.JwtTimestampValidator;
import org.springframework.security.oauth2.jwt.NimbusJwtDecoder;

/** Checks a JWT of the configured issuer. Nothing is fetched until the first one comes. */
final class OidcLogin {
    /** OpenID Connect allows only ASCII. Without the invisible characters, two subjects never look alike. */
    private static final Pattern SUBJECT = Pattern.compile("[ -~]*[!-~]");

    /** The audit trail cuts an owner here, which would make one of two. */
    private static final int MAX_ID_CHARACTERS = 255;

    private final OidcSettings settings;
    private final Clock clock;
    private final NimbusJwtDecoder decoder;

    OidcLogin(OidcSettings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
        var keys = new IssuerKeys(settings.issuer());
        // No algorithm with a shared secret, for which the issuer's public key could pass.
        var algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
        algorithms.addAll(List.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512));
        decoder = NimbusJwtDecoder.withJwkSource(keys)
                .jwtProcessorCustomizer(
                        processor -> processor.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, keys)))
                .build();
        var times = new JwtTimestampValidator();
        times.setClock(clock);
        decoder.setJwtValidator(new DelegatingOAuth2TokenValidator<>(
                times, new JwtIssuerValidator(settings.issuer()), new JwtAudienceValidator(settings.audience())));
    }

    Caller callerOf(String text) {
        Jwt jwt = decoded(text);
        String subject = jwt.getSubject();
        String id = settings.issuer() + "#" + subject;
        if (subject == null
                || id.length() > MAX_ID_CHARACTERS
                || !SUBJECT.matcher(subject).matches()) {
            throw AccessErrors.unauthorized(
                    "The JWT is refused: its sub must be printable ASCII, and with its iss shorter than "
                            + MAX_ID_CHARACTERS + " characters.");
        }
        // The leeway for clocks stays for nbf only, or a stream could be opened just to be ended at once.
        if (jwt.getExpiresAt() == null || !clock.instant().isBefore(jwt.getExpiresAt())) {
            throw AccessErrors.unauthorized("The JWT is refused: it has expired, or has no exp.");
        }
        Role role = settings.roleIn(jwt.getClaims())
                .orElseThrow(() -> AccessErrors.of(
                        HttpStatus.FORBIDDEN,
                        "The JWT is valid, but its claim '" + settings.roleClaim()
                                + "' gives it no role here. Ask the issuer's admin for one."));
        return new Caller(
                id, role, role == Role.RUNNER ? settings.profilesIn(jwt.getClaims()) : List.of(), jwt.getExpiresAt());
    }

    private Jwt decoded(String text) {
        try {
            return decoder.decode(text);
        } catch (JwtException e) {
            if (e.getCause() instanceof KeySourceException) {
                throw AccessErrors.of(
                        HttpStatus.SERVICE_UNAVAILABLE,
                        "The keys of the OIDC issuer cannot be fetched; the server's log has the cause."
                                + " Try again, or use a token from 'conclave token create'.");
            }
            String reason = String.valueOf(e.getMessage())
                    .replace("An error occurred while attempting to decode the Jwt: ", "");
            throw AccessErrors.unauthorized("The JWT is refused: " + Texts.shorten(reason, 200));
        }
    }
}
