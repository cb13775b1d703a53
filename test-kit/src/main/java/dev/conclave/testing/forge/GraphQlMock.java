package dev.conclave.testing.forge;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** GitHub's GraphQL objects, over the repositories that one token can see. */
final class GraphQlMock {
    private final String url;
    private final List<HostedRepository> visible;

    GraphQlMock(String url, List<HostedRepository> visible) {
        this.url = url;
        this.visible = visible;
    }

    /** Why GitHub would not open such a pull request. */
    static Optional<String> faultOf(HostedRepository repository, String head, String base) {
        if (repository.tipOf(head).isEmpty() || repository.tipOf(base).isEmpty()) {
            return Optional.of("Head and base must be branches");
        }
        return repository.pullRequests().stream()
                .filter(ticket -> ticket.head().equals(head) && ticket.state().equals("OPEN"))
                .findFirst()
                .map(_ -> "A pull request already exists for " + head);
    }

    JsonNode answer(JsonNode request) {
        return GitHubSchema.answer(request, this::resolve);
    }

    private JsonNode resolve(String type, JsonNode parent, String field, JsonNode arguments) {
        JsonNode input = arguments.path("input");
        return switch (type + "." + field) {
            case "Issue.projectCards", "PullRequest.projectCards" ->
                throw new IllegalArgumentException("Projects (classic) is being deprecated");
            case "Issue.subIssues" ->
                connection(ticket(parent.path("id")).subIssues().stream()
                        .map(this::describe)
                        .toList());
            case "Query.viewer" -> Response.object().put("login", "conclave-bot");
            case "Query.repository" ->
                describe(named(arguments.path("owner").asString() + "/"
                        + arguments.path("name").asString()));
            case "Query.node" -> {
                String id = arguments.path("id").asString();
                yield id.startsWith("R_") ? describe(named(id.substring(2))) : describe(ticket(arguments.path("id")));
            }
            case "Repository.pullRequest", "Repository.issue", "Repository.issueOrPullRequest" ->
                describe(named(parent.path("nameWithOwner").asString()).tickets().stream()
                        .filter(ticket ->
                                ticket.number() == arguments.path("number").asInt())
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("Could not resolve to a PullRequest")));
            case "Repository.issues" ->
                connection(named(parent.path("nameWithOwner").asString()).tickets().stream()
                        .filter(ticket -> !ticket.isPullRequest())
                        .map(this::describe)
                        .toList());
            case "Repository.pullRequests" ->
                connection(named(parent.path("nameWithOwner").asString()).pullRequests().stream()
                        .filter(ticket -> arguments
                                .path("headRefName")
                                .asString(ticket.head())
                                .equals(ticket.head()))
                        .filter(ticket -> !arguments.hasNonNull("states")
                                || arguments.path("states").toString().contains(ticket.state()))
                        .map(this::describe)
                        .toList());
            case "Mutation.createPullRequest" -> open(input);
            case "Mutation.updatePullRequest" -> change(input.path("pullRequestId"), ticket -> ticket.edit(input));
            case "Mutation.closePullRequest" -> change(input.path("pullRequestId"), ticket -> ticket.end("CLOSED"));
            case "Mutation.mergePullRequest" -> change(input.path("pullRequestId"), ticket -> ticket.end("MERGED"));
            case "Mutation.addComment" -> {
                ObjectNode reply = change(
                        input.path("subjectId"),
                        ticket -> ticket.comment(input.path("body").asString()));
                String address = reply.path("pullRequest").path("url").asString() + "#issuecomment-1";
                reply.putObject("commentEdge").putObject("node").put("url", address);
                yield reply;
            }
            default -> parent.path(field);
        };
    }

    private JsonNode open(JsonNode input) {
        HostedRepository repository =
                named(input.path("repositoryId").asString().substring(2));
        String head = input.path("headRefName").asString().replaceFirst(".*:", "");
        String base = input.path("baseRefName").asString();
        faultOf(repository, head, base).ifPresent(fault -> {
            throw new IllegalArgumentException(fault);
        });
        Ticket ticket = repository.openPullRequest(
                input.path("title").asString(), input.path("body").asString(""), head, base);
        return Response.object().set("pullRequest", describe(ticket));
    }

    private ObjectNode change(JsonNode id, Consumer<Ticket> change) {
        Ticket ticket = ticket(id);
        change.accept(ticket);
        return Response.object().set("pullRequest", describe(ticket));
    }

    private HostedRepository named(String name) {
        return visible.stream()
                .filter(repository -> repository.name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "Could not resolve to a Repository with the name '" + name + "'."));
    }

    private Ticket ticket(JsonNode id) {
        return visible.stream()
                .flatMap(repository -> repository.tickets().stream())
                .filter(ticket -> ticket.nodeId().equals(id.asString()))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("Could not resolve to a node with the global id of " + id));
    }

    private static ObjectNode describe(HostedRepository repository) {
        String[] name = repository.name().split("/", 2);
        ObjectNode json = Response.object()
                .put("__typename", "Repository")
                .put("id", "R_" + repository.name())
                .put("name", name[1])
                .put("nameWithOwner", repository.name())
                .put("hasIssuesEnabled", true)
                .put("viewerPermission", "WRITE");
        json.putObject("owner").put("__typename", "Organization").put("login", name[0]);
        json.putObject("defaultBranchRef").put("name", repository.defaultBranch());
        return json;
    }

    private ObjectNode describe(Ticket ticket) {
        ObjectNode repository = describe(named(ticket.repository()));
        ObjectNode json = Response.object()
                .put("__typename", ticket.isPullRequest() ? "PullRequest" : "Issue")
                .put("id", ticket.nodeId())
                .put("number", ticket.number())
                .put("title", ticket.title())
                .put("body", ticket.body())
                .put("state", ticket.state())
                .put("headRefName", ticket.head())
                .put("baseRefName", ticket.base())
                .put("mergeStateStatus", "CLEAN")
                .put(
                        "url",
                        url + "/" + ticket.repository() + (ticket.isPullRequest() ? "/pull/" : "/issues/")
                                + ticket.number());
        json.set("repository", repository)
                .set("headRepository", repository)
                .set("headRepositoryOwner", repository.path("owner"));
        json.putObject("author").put("__typename", "User").put("login", "conclave-bot");
        return json.set(
                "comments",
                connection(ticket.comments().stream()
                        .map(text -> Response.object().put("body", text))
                        .toList()));
    }

    private static ObjectNode connection(List<ObjectNode> nodes) {
        ObjectNode json = Response.object().put("totalCount", nodes.size());
        json.putArray("nodes").addAll(nodes);
        json.putObject("pageInfo").put("hasNextPage", false);
        return json;
    }
}
