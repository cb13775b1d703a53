package dev.conclave.runapi.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import java.security.MessageDigest;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.springframework.security.authentication.AuthenticationManager;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.authentication.preauth.PreAuthenticatedAuthenticationToken;

/** Finds the {@link Caller} of a bearer token. Each kind needs only its own source: the home, the database or the issuer. */
final class CallerResolver implements AuthenticationManager {
    private final byte[] adminToken;
    private final TokenStore store;
    private final Optional<OidcLogin> oidc;
    private final Clock clock;

    CallerResolver(Platform platform, AccessSettings settings, TokenStore store) {
        this.adminToken = platform.home().adminToken().getBytes(UTF_8);
        this.store = store;
        this.clock = platform.clock();
        this.oidc = settings.oidc().map(issuer -> new OidcLogin(issuer, clock));
    }

    @Override
    public Authentication authenticate(Authentication bearer) {
        return new PreAuthenticatedAuthenticationToken(
                callerOf(String.valueOf(bearer.getCredentials())), null, List.of());
    }

    private Caller callerOf(String secret) {
        if (MessageDigest.isEqual(secret.getBytes(UTF_8), adminToken)) {
            return Caller.ADMIN;
        }
        if (secret.startsWith(TokenService.PREFIX)) {
            return holderOf(store.withHash(Tokens.sha256(secret)).orElseThrow(AccessErrors::unknownToken));
        }
        return oidc.filter(_ -> secret.contains("."))
                .orElseThrow(AccessErrors::unknownToken)
                .callerOf(secret);
    }

    private Caller holderOf(Token token) {
        Instant now = clock.instant();
        if (!token.isActive(now)) {
            throw AccessErrors.unauthorized(
                    "The token '" + token.name() + "' is " + token.status(now) + ". Ask an admin for a new one.");
        }
        Instant minute = now.truncatedTo(ChronoUnit.MINUTES);
        if (token.lastUsedAt() == null || token.lastUsedAt().isBefore(minute)) {
            store.noteUse(token.id(), minute);
        }
        return token.holder();
    }
}
