package dev.conclave.gateway.github;

import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Url;
import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Shapes what the sandbox gets of GitHub's replies. */
final class GitHubReplyFilter {
    private static final Pattern LINK = Pattern.compile("<[^>?]*(\\?[^>]*)?>");

    private GitHubReplyFilter() {}

    /** GitHub puts short-lived tokens for a private repository into ordinary replies. */
    static void removeTokens(JsonNode json) {
        if (json instanceof ObjectNode object) {
            object.remove("temp_clone_token");
            if (object.path("download_url").isString()) {
                object.put(
                        "download_url", Url.pathOf(object.path("download_url").asString()));
            }
        }
        json.forEach(GitHubReplyFilter::removeTokens);
    }

    /** Links to other pages name the repository by a number, which no rule knows. They get the request's own address. */
    static String relink(String links, String address) {
        return LINK.matcher(links)
                .replaceAll(
                        link -> Matcher.quoteReplacement("<" + address + Objects.toString(link.group(1), "") + ">"));
    }

    /** Takes what the gateway asked for itself out of a GraphQL reply. */
    static JsonNode takeOpened(JsonNode reply) {
        for (JsonNode payload : reply.path("data")) {
            if (payload instanceof ObjectNode object && object.has(GraphQlRequest.OPENED)) {
                return object.remove(GraphQlRequest.OPENED);
            }
        }
        return Json.MAPPER.missingNode();
    }

    /** Tells a null that the gateway has put in from one of GitHub's. */
    static void noteWithheld(JsonNode reply, Set<String> fields) {
        if (!fields.isEmpty() && reply instanceof ObjectNode object) {
            fields.forEach(object.withObjectProperty("extensions").putArray("withheldByConclave")::add);
        }
    }

    /** In the shape of GitHub's own errors, which gh prints. */
    static void refuse(Exchange exchange, Refusal refusal) throws IOException {
        ObjectNode json = Json.MAPPER.createObjectNode().put("message", "Conclave: " + refusal.reason());
        exchange.refuse(refusal, "application/json", json);
    }
}
