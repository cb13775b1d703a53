package dev.conclave.testing.forge;

import dev.conclave.kit.text.Json;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Answers a well-formed GraphQL request with just the fields that it selects, since gh fails on any other. It shares no
 * code with the gateway's reading of a request.
 */
final class Selections {
    /** Gives the value of a field. */
    interface Resolver {
        JsonNode resolve(JsonNode parent, String field, JsonNode arguments);
    }

    private static final Pattern TOKEN = Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|\\.{3}|[$@]?[\\w-]+|[^\\s,]");

    private final List<String> tokens;
    private final JsonNode variables;
    private final Resolver resolver;
    private int at;

    Selections(JsonNode request, Resolver resolver) {
        tokens = TOKEN.matcher(request.path("query").asString())
                .results()
                .map(MatchResult::group)
                .toList();
        variables = request.path("variables");
        this.resolver = resolver;
    }

    ObjectNode select() {
        while (tokens.get(at).equals("fragment")) {
            skipTo("{");
            skipBlock();
        }
        String root = tokens.get(at).equals("mutation") ? "Mutation" : "Query";
        skipTo("{");
        return select(Response.object().put("__typename", root), Response.object());
    }

    private ObjectNode select(JsonNode source, ObjectNode target) {
        for (at++; !takes("}"); ) {
            if (takes("...")) {
                spread(source, target);
                continue;
            }
            String key = tokens.get(at++);
            String field = takes(":") ? tokens.get(at++) : key;
            JsonNode value = resolver.resolve(source, field, takes("(") ? entries(")") : Response.object());
            if (tokens.get(at).equals("{")) {
                value = narrow(value, at);
                skipBlock();
            }
            target.set(key, value.isMissingNode() ? NullNode.getInstance() : value);
        }
        return target;
    }

    private void spread(JsonNode source, ObjectNode target) {
        int resume = -1;
        if (!tokens.get(at).equals("on")) {
            resume = at + 1;
            at = Collections.indexOfSubList(tokens, List.of("fragment", tokens.get(at))) + 2;
        }
        String type = tokens.get(at + 1);
        at += 2;
        if (source.path("__typename").asString(type).equals(type)) {
            select(source, target);
        } else {
            skipBlock();
        }
        at = resume < 0 ? at : resume;
    }

    private JsonNode narrow(JsonNode value, int block) {
        at = block;
        JsonNode narrowed = value;
        if (value.isArray()) {
            narrowed = Response.object()
                    .arrayNode()
                    .addAll(value.valueStream().map(item -> narrow(item, block)).toList());
        } else if (value.isObject()) {
            narrowed = select(value, Response.object());
        }
        at = block;
        return narrowed;
    }

    private ObjectNode entries(String end) {
        ObjectNode entries = Response.object();
        while (!takes(end)) {
            String name = tokens.get(at);
            at += 2;
            entries.set(name, value());
        }
        return entries;
    }

    private JsonNode value() {
        if (takes("{")) {
            return entries("}");
        }
        if (takes("[")) {
            ArrayNode items = Response.object().arrayNode();
            while (!takes("]")) {
                items.add(value());
            }
            return items;
        }
        String token = tokens.get(at++);
        if (token.startsWith("$")) {
            return Objects.requireNonNullElse(variables.get(token.substring(1)), NullNode.getInstance());
        }
        return Json.MAPPER.readTree(token.matches("(?s)\".*|[0-9]+|true|false|null") ? token : '"' + token + '"');
    }

    private boolean takes(String token) {
        boolean next = tokens.get(at).equals(token);
        at += next ? 1 : 0;
        return next;
    }

    private void skipTo(String token) {
        at += tokens.subList(at, tokens.size()).indexOf(token);
    }

    private void skipBlock() {
        int depth = 0;
        do {
            depth += tokens.get(at).equals("{") ? 1 : 0;
            depth -= tokens.get(at++).equals("}") ? 1 : 0;
        } while (depth > 0);
    }
}
