package dev.conclave.runapi.access;

import dev.conclave.runapi.access.AccessRules.Reach;
import dev.conclave.runapi.access.AccessRules.Rule;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.retention.RunEraser;
import dev.conclave.scheduler.store.OwnerStore;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.web.filter.OncePerRequestFilter;

/** Holds a request to {@link AccessRules}, and ends it if its token lapses while it is open. */
public final class RuleFilter extends OncePerRequestFilter {
    private static final String LAPSED = RuleFilter.class.getName() + ".lapsed";

    private final OwnerStore owners;
    private final RunEraser eraser;
    private final OpenRequests calls;

    RuleFilter(OwnerStore owners, RunEraser eraser, OpenRequests calls) {
        this.owners = owners;
        this.eraser = eraser;
        this.calls = calls;
    }

    /** Whether the request was interrupted because its token was revoked or expired. */
    public static boolean hasLapsed(HttpServletRequest request) {
        return request.getAttribute(LAPSED) != null;
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Caller caller = CallerArguments.current().orElseThrow(AccessErrors::unknownToken);
        check(caller, request.getMethod(), request.getRequestURI());
        Thread serving = Thread.currentThread();
        try (var _ = calls.watch(caller, () -> {
            request.setAttribute(LAPSED, true);
            serving.interrupt();
        })) {
            chain.doFilter(request, response);
        } finally {
            if (hasLapsed(request)) {
                boolean _ = Thread.interrupted();
            }
        }
    }

    /** So the owner of a deleted run is told of that, and nobody else. */
    private boolean isOwn(Caller caller, String runId) {
        return owners.ownsRun(caller.id(), runId)
                || eraser.erasureOf(runId)
                        .filter(erasure -> erasure.owner().equals(caller.id()))
                        .isPresent();
    }

    private void check(Caller caller, String method, String path) {
        Rule rule = AccessRules.find(method, path).orElseThrow(() -> AccessErrors.noRule(AccessRules.methodsOf(path)));
        Reach reach = rule.reachOf(caller.role());
        if (reach == Reach.NO) {
            String others = Stream.of(Role.values())
                    .filter(role -> rule.reachOf(role) != Reach.NO)
                    .map(Role::label)
                    .collect(Collectors.joining(" or "));
            throw AccessErrors.of(
                    HttpStatus.FORBIDDEN,
                    "The role " + caller.role().label() + " may not do this. It takes the role " + others + ".");
        }
        if (reach == Reach.OWN) {
            String id = rule.runIdIn(path).orElseThrow();
            if (!NameRule.isValid(id) || !isOwn(caller, id)) {
                throw AccessErrors.noSuchRun(id);
            }
        }
    }
}
