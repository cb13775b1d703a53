package dev.conclave.gateway;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.git.wire.GitRoute;
import dev.conclave.gateway.github.GitHubRoute;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.Url;
import dev.conclave.schemas.Grant;
import java.util.Map;
import java.util.Optional;

/**
 * Chooses the route of a request.
 *
 * @param own the gateway's own routes, by the start of their paths
 * @param fallback for any other path
 */
record Router(Route proxy, GitRoute git, GitHubRoute github, Map<String, Route> own, Route fallback) {
    Route route(Exchange exchange, Grant grant) {
        if (exchange.method().equals("CONNECT")) {
            return proxy;
        }
        if (git.claims(exchange)) {
            return git;
        }
        if (github.claims(exchange)) {
            return github;
        }
        Optional<Route> byPath = own.entrySet().stream()
                .filter(entry -> exchange.path().startsWith(entry.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
        if (exchange.target().startsWith("/")) {
            return byPath.orElse(fallback);
        }
        return byPath.filter(_ -> namesOwnRelay(exchange.target(), grant)).orElse(proxy);
    }

    /** A client that ignores NO_PROXY asks its proxy for the gateway's own address, on a port that only it knows. */
    private static boolean namesOwnRelay(String target, Grant grant) {
        try {
            Destination destination = Url.parse(target).destination();
            return destination.isLoopback() && !HostPolicy.names(grant.getPolicy(), destination);
        } catch (IllegalArgumentException notAUrl) {
            return false;
        }
    }
}
