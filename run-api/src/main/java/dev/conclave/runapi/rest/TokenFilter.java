package dev.conclave.runapi.rest;

import dev.conclave.kit.service.Platform;
import dev.conclave.kit.tokens.Tokens;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.filter.OncePerRequestFilter;

/** Lets no request pass without a token, whatever its route, except those of {@link OpenPaths}. */
public final class TokenFilter extends OncePerRequestFilter {
    /** The request attribute with the name of the token's holder. */
    static final String CALLER = "conclave.caller";

    private final String adminToken;
    private final AtomicInteger open = new AtomicInteger();
    private volatile long lastRequestNanos = System.nanoTime();

    TokenFilter(Platform platform) {
        adminToken = platform.home().adminToken();
    }

    /** The time since an authorised request was last open. */
    public Duration quietFor() {
        return open.get() > 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - lastRequestNanos);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader(HttpHeaders.CACHE_CONTROL, "no-store");
        if (OpenPaths.isOpen(request.getMethod(), request.getRequestURI(), request.getServletPath())) {
            chain.doFilter(request, response);
        } else if (Tokens.isBearer(request.getHeader(HttpHeaders.AUTHORIZATION), adminToken)) {
            request.setAttribute(CALLER, "admin");
            open.incrementAndGet();
            try {
                chain.doFilter(request, response);
            } finally {
                lastRequestNanos = System.nanoTime();
                open.decrementAndGet();
            }
        } else {
            String detail =
                    "The token is missing or wrong. Send 'Authorization: Bearer TOKEN', with the token in admin.token in the server's home.";
            response.setStatus(HttpStatus.UNAUTHORIZED.value());
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
            response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
            response.getOutputStream().write(Replies.problemDocument(HttpStatus.UNAUTHORIZED, detail, List.of()));
        }
    }
}
