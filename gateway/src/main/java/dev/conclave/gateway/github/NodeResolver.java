package dev.conclave.gateway.github;

import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.RepositoryAccess;
import dev.conclave.gateway.git.RepositoryName;
import dev.conclave.gateway.git.RepositoryPolicy;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Finds out what a node id stands for. An id is opaque, and an agent may have it from anywhere, so GitHub is asked. */
final class NodeResolver {
    private static final int MAX_CANDIDATES = 8;
    private static final String LOOKUP = """
            query ConclaveNode($id: ID!) { node(id: $id) { __typename
              ... on Repository { nameWithOwner }
              ... on PullRequest { number repository { nameWithOwner } }
              ... on Issue { number repository { nameWithOwner } } } }""";

    /** A Repository, a PullRequest or an Issue. */
    record Node(String type, RepositoryName repository, int number) {}

    private final ForgeClient forge;
    private final BranchOwnershipStore ledger;

    NodeResolver(ForgeClient forge, BranchOwnershipStore ledger) {
        this.forge = forge;
        this.ledger = ledger;
    }

    /** The repositories whose credentials serve a request that names none: those that the run has used come first. */
    List<RepositoryName> candidatesFor(Grant grant) {
        return Stream.concat(
                        ledger.visitedBy(grant.getRunId()).stream(),
                        RepositoryPolicy.patternsOf(grant.getPolicy()).stream()
                                .flatMap(pattern -> RepositoryName.parse(pattern).stream()))
                .filter(repository -> RepositoryPolicy.grants(grant.getPolicy(), repository))
                .distinct()
                .limit(MAX_CANDIDATES)
                .toList();
    }

    /** The refusal is the same for a node that does not exist and for one in a repository that is not granted. */
    Node resolve(String id, Grant grant, ConnectionScope scope) throws Refusal {
        Refusal failure = new Refusal(
                403,
                "policy",
                "The node '" + id + "' is no granted repository, nor a pull request or an issue in one.");
        for (RepositoryName candidate : candidatesFor(grant)) {
            try {
                Optional<Node> found = ask(id, candidate, scope)
                        .filter(node -> RepositoryPolicy.grants(grant.getPolicy(), node.repository()));
                if (found.isPresent()) {
                    return found.get();
                }
            } catch (Refusal unanswered) {
                failure = unanswered;
            }
        }
        throw failure;
    }

    private Optional<Node> ask(String id, RepositoryName candidate, ConnectionScope scope) throws Refusal {
        RepositoryAccess access = forge.accessTo(candidate, scope);
        byte[] body = Json.MAPPER.writeValueAsBytes(Map.of("query", LOOKUP, "variables", Map.of("id", id)));
        try (UpstreamReply reply = forge.send(
                UpstreamRequest.of("POST", forge.settings().graphQlUrl(), access.apiHeaders(), body), scope)) {
            JsonNode node = forge.read(candidate, reply).at("/data/node");
            JsonNode repository = node.has("repository") ? node.path("repository") : node;
            return RepositoryName.parse(repository.path("nameWithOwner").asString(""))
                    .map(name -> new Node(
                            node.path("__typename").asString(""),
                            name,
                            node.path("number").asInt(0)));
        } catch (IOException | JacksonException e) {
            throw forge.explain(candidate, access, scope.explain(e));
        }
    }
}
