package dev.conclave.gateway.git.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.git.ForgeSettings;
import dev.conclave.gateway.git.RepositoryPolicy;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Policy;
import java.io.IOException;
import java.util.List;

/**
 * Serves {@code /git/setup}, from which the worker configures git: the forge's host in a sandbox, and then a line for
 * each other way to write an address on the forge, with what replaces it.
 */
public record GitSetup(ForgeSettings settings) implements Route {
    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException {
        exchange.respond(
                200,
                List.of(HeaderFilter.of("Content-Type", "text/plain")),
                describe(grant.getPolicy()).getBytes(UTF_8));
    }

    /** It reaches nothing outside, so there is nothing to record. */
    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) {}

    String describe(Policy policy) {
        String own = "http://" + settings.sandboxHost() + "/";
        String host = settings.url().destination().host().toString();
        var lines = new StringBuilder(settings.sandboxHost() + "\n");
        for (String start : List.of("git@" + host + ":", "ssh://git@" + host + "/", "git://" + host + "/")) {
            lines.append(start + " " + own + "\n");
        }
        // Where the operator has opened the forge's host, other repositories stay within reach through the proxy.
        List<String> patterns = HostPolicy.hasNetwork(policy)
                        && HostPolicy.names(policy, settings.url().destination())
                ? RepositoryPolicy.patternsOf(policy)
                : List.of("*");
        patterns.stream()
                .map(pattern -> pattern.split("[^\\w./-]", 2)[0])
                .distinct()
                .forEach(start -> lines.append(settings.url().append("/" + start) + " " + own + start + "\n"));
        return lines.toString();
    }
}
