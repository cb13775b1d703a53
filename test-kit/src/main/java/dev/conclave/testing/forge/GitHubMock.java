package dev.conclave.testing.forge;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The part of GitHub's API that gh and the gateway use. It merges when asked to, so only the gateway can prevent that. */
final class GitHubMock {
    private static final Pattern REPOSITORY = Pattern.compile("/api/v3/repos/([^/]+/[^/]+)(.*)");

    final Set<String> formerNames = ConcurrentHashMap.newKeySet();

    private final String url;
    private final Map<String, HostedRepository> repositories;
    private final TestApp app;

    GitHubMock(String url, Map<String, HostedRepository> repositories, TestApp app) {
        this.url = url;
        this.repositories = repositories;
        this.app = app;
    }

    Response answer(ForgeRequest request) {
        Matcher path = REPOSITORY.matcher(request.path());
        HostedRepository repository = path.matches() ? repositories.get(path.group(1)) : null;
        if (path.matches() && formerNames.contains(path.group(1))) {
            return Response.message(301, "Moved Permanently").with("Location", url + "/api/v3/repositories/1");
        }
        if (app.signed(request.token())) {
            if (request.path().equals("/api/v3/app/installations/1/access_tokens")) {
                return app.issue(request.json());
            }
            return repository != null && path.group(2).equals("/installation")
                    ? Response.json(200, Response.object().put("id", 1))
                    : Response.message(404, "Not Found");
        }
        if (!app.knows(request.token())) {
            return Response.message(401, "Bad credentials");
        }
        if (request.path().equals("/api/graphql")) {
            List<HostedRepository> visible = repositories.values().stream()
                    .filter(one -> app.opens(request.token(), one.name()))
                    .toList();
            return Response.json(200, new GraphQlMock(url, visible).answer(request.json()));
        }
        if (request.path().equals("/api/v3/meta")) {
            return Response.json(200, Response.object().put("installed_version", "3.19.0"));
        }
        if (request.path().equals("/api/v3/")) {
            return Response.json(200, Response.object());
        }
        return repository != null && app.opens(request.token(), repository.name())
                ? answer(request, repository, request.method() + " " + path.group(2))
                : Response.message(404, "Not Found");
    }

    private Response answer(ForgeRequest request, HostedRepository repository, String route) {
        for (Ticket ticket : repository.pullRequests()) {
            if (route.equals("POST /issues/" + ticket.number() + "/labels")) {
                return label(ticket, request.json().path("labels"));
            }
        }
        return switch (route) {
            case "GET " ->
                Response.json(
                        200,
                        Response.object()
                                .put("full_name", repository.name())
                                .put("default_branch", repository.defaultBranch())
                                .put("temp_clone_token", "clone-token-of-" + repository.name()));
            case "GET /pulls" -> pageOf(repository, request.query());
            case "POST /pulls" -> open(repository, request.json());
            default ->
                repository.pullRequests().stream()
                        .filter(ticket -> route.equals("GET /pulls/" + ticket.number()))
                        .findFirst()
                        .map(ticket -> Response.json(200, describe(ticket)))
                        .orElseGet(() -> Response.message(404, "Not Found"));
        };
    }

    private static Response label(Ticket ticket, JsonNode labels) {
        if (!labels.isArray()
                || labels.isEmpty()
                || labels.valueStream()
                        .anyMatch(name -> !name.isString() || name.asString().length() > 50)) {
            return Response.message(422, "Validation Failed");
        }
        labels.forEach(name -> ticket.label(name.asString()));
        ArrayNode all = Response.object().arrayNode();
        ticket.labels().forEach(name -> all.addObject().put("name", name));
        return Response.json(200, all);
    }

    /** As on GitHub, the link to the next page names the repository by a number. */
    private Response pageOf(HostedRepository repository, String query) {
        int size = parameter(query, "per_page", 30);
        int page = parameter(query, "page", 1);
        ArrayNode items = Response.object().arrayNode();
        List<Ticket> all = repository.pullRequests();
        all.stream().skip((page - 1L) * size).limit(size).forEach(ticket -> items.add(describe(ticket)));
        Response response = Response.json(200, items);
        return all.size() <= page * size
                ? response
                : response.with(
                        "Link",
                        "<%s/api/v3/repositories/1/pulls?per_page=%d&page=%d>; rel=\"next\""
                                .formatted(url, size, page + 1));
    }

    private Response open(HostedRepository repository, JsonNode input) {
        String head = input.path("head").asString("").replaceFirst(".*:", "");
        String base = input.path("base").asString("");
        return GraphQlMock.faultOf(repository, head, base)
                .map(fault -> Response.message(422, fault))
                .orElseGet(() -> Response.json(
                        201,
                        describe(repository
                                .openPullRequest(
                                        input.path("title").asString(""),
                                        input.path("body").asString(""),
                                        head,
                                        base)
                                .asDraft(input.path("draft").asBoolean(false)))));
    }

    private ObjectNode describe(Ticket ticket) {
        ObjectNode json = Response.object()
                .put("number", ticket.number())
                .put("node_id", ticket.nodeId())
                .put("title", ticket.title())
                .put("state", ticket.state().equals("OPEN") ? "open" : "closed")
                .put("html_url", url + "/" + ticket.repository() + "/pull/" + ticket.number());
        json.putObject("head").put("ref", ticket.head());
        return json;
    }

    private static int parameter(String query, String name, int fallback) {
        Matcher value = Pattern.compile("(?:^|&)" + name + "=([0-9]+)").matcher(query);
        return value.find() ? Integer.parseInt(value.group(1)) : fallback;
    }
}
