package dev.conclave.gateway.github;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryAccess;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hc.core5.http.Header;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Serves GitHub's API: to gh, which names the forge in {@code Host}, and to other clients under {@code /github}. */
public final class GitHubRoute implements Route {
    private static final int MAX_REPLY_BYTES = 8 << 20;
    private static final Set<String> PASSED_HEADERS = Set.of("accept", "graphql-features", "x-github-api-version");

    private final ForgeClient forge;
    private final BranchOwnershipStore ledger;
    private final GitHubCallPlanner planner;
    private final AuditTrail trail;

    public GitHubRoute(ForgeClient forge, BranchOwnershipStore ledger, AuditTrail trail) {
        this.forge = forge;
        this.ledger = ledger;
        this.trail = trail;
        planner = new GitHubCallPlanner(forge, ledger);
    }

    public boolean claims(Exchange exchange) {
        return exchange.target().startsWith("/github/") || (exchange.target().startsWith("/") && namesForge(exchange));
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        try (GitHubCallRecord record = recordOf(exchange, grant)) {
            try {
                GitHubCallPlanner.Plan plan = isGraphQl(exchange)
                        ? planner.graphQl(exchange, grant, record.facts())
                        : planner.rest(exchange, targetOf(exchange), grant, record.facts());
                if (plan.verdict() instanceof PolicyDecision.Allowed) {
                    record.facts().setCredential(forge.settings().credentialNameFor(plan.repository()));
                }
                record.enforce(plan.verdict());
                forward(exchange, grant, plan, record);
            } catch (Refusal refusal) {
                GitHubReplyFilter.refuse(exchange, record.refused(refusal));
            }
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        recordOf(exchange, grant).record(denied);
    }

    private void forward(Exchange exchange, Grant grant, GitHubCallPlanner.Plan plan, GitHubCallRecord record)
            throws IOException, Refusal {
        GitHubCall.Builder facts = record.facts();
        RepositoryAccess access = forge.accessTo(plan.repository(), exchange.tether());
        var headers = new ArrayList<>(access.apiHeaders());
        headers.addAll(exchange.headers(PASSED_HEADERS::contains));
        UpstreamRequest planned = plan.request();
        int status;
        List<Header> replyHeaders;
        byte[] body;
        try (UpstreamReply reply = forge.send(
                new UpstreamRequest(planned.method(), planned.url(), headers, planned.body(), planned.length()),
                exchange.tether())) {
            facts.setStatus(reply.status());
            if (reply.status() == 401 || reply.status() == 301) {
                throw forge.explain(plan.repository(), reply);
            }
            if (reply.status() / 100 == 3) {
                throw Operation.refusal("A download from outside GitHub's API");
            }
            body = access.scrubber().scrub(reply.readAll(MAX_REPLY_BYTES));
            facts.setSucceeded(reply.status() < 300);
            record.endedWith(reply.status() < 300 ? "completed" : "GitHub answered " + reply.status());
            // A GraphQL reply is filtered whatever its type says, since it may hold more than the agent is to get.
            if ((isGraphQl(exchange) && reply.status() < 300)
                    || reply.header("Content-Type").startsWith("application/json")) {
                JsonNode json = Json.MAPPER.readTree(body);
                learn(json, isGraphQl(exchange), grant, plan, record);
                GitHubReplyFilter.removeTokens(json);
                if (isGraphQl(exchange)) {
                    SelectionNarrower.restore(json.path("data"), plan.repository());
                    GitHubReplyFilter.noteWithheld(json, plan.withheld());
                }
                body = Json.MAPPER.writeValueAsBytes(json);
            }
            status = reply.status();
            replyHeaders = headersOf(reply, access, exchange);
        } catch (IOException | JacksonException e) {
            facts.setSucceeded(false);
            throw forge.explain(plan.repository(), access, exchange.tether().explain(e));
        }
        exchange.respond(status, replyHeaders, body);
    }

    private void learn(
            JsonNode reply, boolean graphQl, Grant grant, GitHubCallPlanner.Plan plan, GitHubCallRecord record) {
        GitHubCall.Builder facts = record.facts();
        JsonNode error = reply.at(graphQl ? "/errors/0/message" : "/message");
        if (error.isString() && (graphQl || !facts.getSucceeded())) {
            facts.setSucceeded(false);
            record.endedWith("GitHub refused it: " + error.asString());
        } else if (facts.getSucceeded()) {
            ledger.noteVisit(grant.getRunId(), plan.repository());
        }
        JsonNode opened = graphQl ? GitHubReplyFilter.takeOpened(reply) : reply;
        if (plan.operation() == Operation.OPEN && opened.path("number").isInt()) {
            int number = opened.path("number").asInt();
            facts.setPullRequest(number)
                    .setPullRequestUrl(opened.path(graphQl ? "url" : "html_url").asString(""));
            ledger.pullRequestOpened(grant.getRunId(), plan.repository(), number);
        }
    }

    private List<Header> headersOf(UpstreamReply reply, RepositoryAccess access, Exchange exchange) {
        String address = (namesForge(exchange) ? "https://" : "http://") + exchange.header("Host") + exchange.path();
        return reply
                .headers(access.scrubber(), name -> name.matches("content-type|link|retry-after|x-ratelimit-.*"))
                .stream()
                .map(header -> header.getName().equalsIgnoreCase("Link")
                        ? HeaderFilter.of("Link", GitHubReplyFilter.relink(header.getValue(), address))
                        : header)
                .toList();
    }

    private boolean namesForge(Exchange exchange) {
        String host = exchange.header("Host").toLowerCase(Locale.ROOT);
        return host.equals(forge.settings().sandboxHost())
                || host.equals("api." + forge.settings().sandboxHost());
    }

    private GitHubCallRecord recordOf(Exchange exchange, Grant grant) {
        return new GitHubCallRecord(trail, grant, exchange.method() + " " + Url.pathOf(targetOf(exchange)));
    }

    private static boolean isGraphQl(Exchange exchange) {
        return exchange.method().equals("POST") && targetOf(exchange).equals("/graphql");
    }

    /** The path and query under the API's base. gh puts that at {@code /api} on any host but github.com. */
    private static String targetOf(Exchange exchange) {
        return exchange.target().replaceFirst("^/(github|api/v3|api)/", "/");
    }
}
