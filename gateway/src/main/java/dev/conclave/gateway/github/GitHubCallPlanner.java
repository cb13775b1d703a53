package dev.conclave.gateway.github;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.ForgeSettings;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.RepositoryPolicy;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Works out what a request is about, applies the rules, and notes the facts for the record as it goes. */
final class GitHubCallPlanner {
    private static final int MAX_REQUEST_BYTES = 1 << 20;

    /**
     * A request that may go to GitHub.
     *
     * @param repository whose credential it takes
     * @param request without the credential
     * @param withheld the GraphQL fields that GitHub is not asked for
     */
    record Plan(
            Operation operation,
            RepositoryName repository,
            PolicyDecision verdict,
            UpstreamRequest request,
            Set<String> withheld) {}

    private final ForgeSettings settings;
    private final BranchOwnershipStore ledger;
    private final NodeResolver nodes;

    GitHubCallPlanner(ForgeClient forge, BranchOwnershipStore ledger) {
        settings = forge.settings();
        this.ledger = ledger;
        nodes = new NodeResolver(forge, ledger);
    }

    /** Plans a REST request, whose target is a path and a query under the API's base. */
    Plan rest(Exchange exchange, String target, Grant grant, GitHubCall.Builder facts) throws IOException, Refusal {
        RestRequest request = RestRequest.read(exchange.method(), Url.pathOf(target));
        facts.setOperation(request.operation().word());
        RepositoryName repository = theOneOf(request.repository().stream().toList(), grant, facts);
        if (request.operation() == Operation.READ) {
            if (!target.matches("[!-~&&[^#]]*")) {
                throw Refusal.badRequest("The query of a URL must be percent-encoded.");
            }
            return new Plan(
                    Operation.READ,
                    repository,
                    RepositoryPolicy.decide(grant.getPolicy(), repository),
                    UpstreamRequest.of("GET", settings.apiUrl().append(target), List.of(), new byte[0]),
                    Set.of());
        }
        JsonNode input = bodyOf(exchange);
        PullRequestPolicy.Change change;
        if (request.operation() == Operation.LABEL) {
            Operation.requireOnly(Set.of("labels"), input);
            facts.setPullRequest(request.number());
            change = new PullRequestPolicy.Label(
                    input.path("labels").isArray()
                            ? input.path("labels")
                                    .valueStream()
                                    .map(label -> label.isString() ? label.stringValue() : "")
                                    .toList()
                            : List.of(),
                    ledger.hasOpened(grant.getRunId(), repository, request.number()));
        } else {
            RestRequest.checkOpening(input);
            change = opening(GraphQlRequest.textOf(input, "head"), repository, grant);
        }
        // Without its query, in which GitHub would also take parameters.
        Url url = settings.apiUrl().append(Url.pathOf(target));
        return new Plan(
                request.operation(),
                repository,
                decide(grant, change),
                UpstreamRequest.of("POST", url, List.of(), Json.MAPPER.writeValueAsBytes(input)),
                Set.of());
    }

    Plan graphQl(Exchange exchange, Grant grant, GitHubCall.Builder facts) throws IOException, Refusal {
        GraphQlDocument document = GraphQlDocument.parse(bodyOf(exchange));
        facts.setTarget(GraphQlRequest.describe(document));
        GraphQlRequest request = GraphQlRequest.read(document);
        facts.setOperation(request.operation().word());
        var found = new ArrayList<NodeResolver.Node>();
        for (String id : request.nodeIds()) {
            found.add(nodes.resolve(id, grant, exchange.tether()));
        }
        RepositoryName repository = theOneOf(
                Stream.concat(request.repositories().stream(), found.stream().map(NodeResolver.Node::repository))
                        .toList(),
                grant,
                facts);
        PolicyDecision verdict = request.operation() == Operation.READ
                ? RepositoryPolicy.decide(grant.getPolicy(), repository)
                : decide(grant, changeOf(request, found.getFirst(), grant, facts));
        return new Plan(
                request.operation(),
                repository,
                verdict,
                UpstreamRequest.of(
                        "POST", settings.graphQlUrl(), List.of(), request.body().getBytes(UTF_8)),
                request.withheld());
    }

    /** One credential serves a request, and an app's token opens one repository. */
    private RepositoryName theOneOf(List<RepositoryName> named, Grant grant, GitHubCall.Builder facts) throws Refusal {
        for (RepositoryName repository : named) {
            facts.setRepository(repository.key());
            if (RepositoryPolicy.decide(grant.getPolicy(), repository) instanceof PolicyDecision.Denied denied) {
                throw Refusal.of(denied);
            }
        }
        if (named.stream().map(RepositoryName::key).distinct().count() > 1) {
            throw Refusal.badRequest("A request may be about one repository. Send one for each.");
        }
        return (named.isEmpty() ? nodes.candidatesFor(grant) : named)
                .stream()
                        .findFirst()
                        .orElseThrow(
                                () -> new Refusal(
                                        403,
                                        "policy",
                                        "This request names no repository, and the run has used none yet. Name one that is in git.repositories."));
    }

    private PullRequestPolicy.Change changeOf(
            GraphQlRequest request, NodeResolver.Node target, Grant grant, GitHubCall.Builder facts) throws Refusal {
        if (!target.type().equals(request.operation() == Operation.OPEN ? "Repository" : "PullRequest")) {
            throw Operation.refusal("Changing this " + target.type());
        }
        if (request.operation() == Operation.OPEN) {
            return opening(GraphQlRequest.textOf(request.input(), "headRefName"), target.repository(), grant);
        }
        facts.setPullRequest(target.number());
        return request.operation() == Operation.COMMENT
                ? new PullRequestPolicy.Comment(GraphQlRequest.textOf(request.input(), "body"))
                : new PullRequestPolicy.Alter(
                        target.number(), ledger.hasOpened(grant.getRunId(), target.repository(), target.number()));
    }

    private PullRequestPolicy.Change opening(String head, RepositoryName repository, Grant grant) {
        String branch = Texts.clean(PullRequestPolicy.branchOf(head, repository));
        return new PullRequestPolicy.Open(
                branch,
                ledger.ownerOf(repository, "refs/heads/" + branch)
                        .filter(owner -> owner.runId().equals(grant.getRunId()))
                        .isPresent());
    }

    private static PolicyDecision decide(Grant grant, PullRequestPolicy.Change change) {
        return PullRequestPolicy.decide(requireNonNull(grant.getPolicy().getGit()), change);
    }

    private static JsonNode bodyOf(Exchange exchange) throws IOException, Refusal {
        try {
            return Json.MAPPER.readTree(exchange.readBody(MAX_REQUEST_BYTES));
        } catch (JacksonException e) {
            throw Refusal.badRequest("The body must be JSON.");
        }
    }
}
