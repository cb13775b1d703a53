package dev.conclave.runapi.access;

import dev.conclave.runapi.access.AccessRules.Rule;
import dev.conclave.scheduler.retention.RunEraser;
import dev.conclave.scheduler.store.OwnerStore;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.http.HttpHeaders;
import org.springframework.security.core.Authentication;
import org.springframework.security.oauth2.server.resource.authentication.BearerTokenAuthenticationToken;
import org.springframework.security.oauth2.server.resource.web.authentication.BearerTokenAuthenticationFilter;
import org.springframework.security.web.DefaultSecurityFilterChain;
import org.springframework.security.web.FilterChainProxy;
import org.springframework.security.web.firewall.StrictHttpFirewall;
import org.springframework.security.web.util.matcher.AnyRequestMatcher;
import org.springframework.web.filter.OncePerRequestFilter;
import org.springframework.web.servlet.HandlerExceptionResolver;

/**
 * What every request passes: Spring Security's firewall and, unless its route is open, the login and the rules. There is
 * no session, no cookie and no CORS, so a page of another site has nothing that it could borrow.
 */
final class SecurityConfiguration extends OncePerRequestFilter {
    private static final String SCHEME = "Bearer ";

    private final FilterChainProxy security;
    private final ObjectProvider<HandlerExceptionResolver> problems;

    SecurityConfiguration(
            CallerResolver logins,
            OwnerStore owners,
            RunEraser eraser,
            OpenRequests calls,
            @Qualifier("handlerExceptionResolver") ObjectProvider<HandlerExceptionResolver> problems) {
        this.problems = problems;
        security = new FilterChainProxy(List.of(
                new DefaultSecurityFilterChain(SecurityConfiguration::isOpen),
                new DefaultSecurityFilterChain(
                        AnyRequestMatcher.INSTANCE,
                        new BearerTokenAuthenticationFilter(logins, SecurityConfiguration::bearerIn),
                        new RuleFilter(owners, eraser, calls))));
        // It is there for paths, which the web server and the router could read differently.
        var firewall = new StrictHttpFirewall();
        firewall.setAllowedParameterNames(_ -> true);
        firewall.setAllowedHeaderValues(_ -> true);
        security.setFirewall(firewall);
        security.setRequestRejectedHandler((request, _, _) -> {
            var _ = Optional.ofNullable(bearerIn(request))
                    .map(logins::authenticate)
                    .orElseThrow(AccessErrors::unknownToken);
            throw AccessErrors.noRule(Set.of());
        });
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        try {
            security.doFilter(request, response, chain);
        } catch (RuntimeException refusal) {
            if (response.isCommitted()
                    || problems.getObject().resolveException(request, response, null, refusal) == null) {
                throw refusal;
            }
        }
    }

    private static boolean isOpen(HttpServletRequest request) {
        return AccessRules.find(request.getMethod(), request.getRequestURI())
                .filter(Rule::isOpen)
                .isPresent();
    }

    /** Only from the header, and with any characters, since an operator may have written admin.token. */
    private static @Nullable Authentication bearerIn(HttpServletRequest request) {
        String header = request.getHeader(HttpHeaders.AUTHORIZATION);
        if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            return null;
        }
        String secret = header.substring(SCHEME.length()).strip();
        return secret.isEmpty() ? null : new BearerTokenAuthenticationToken(secret);
    }
}
