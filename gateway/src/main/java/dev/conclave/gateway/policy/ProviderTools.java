package dev.conclave.gateway.policy;

import dev.conclave.kit.text.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A provider that searches, fetches or calls a server for an agent is a way out that no allowlist sees. Only tools that
 * are known to reach nothing pass, so one that a provider adds later stays shut.
 */
public final class ProviderTools {
    private static final Pattern HARMLESS_TOOL = Pattern.compile(
            "|custom|function|namespace|local_shell|apply_patch|computer|computer_use_preview|tool_search|clock"
                    + "|(bash|text_editor|computer|computer_toolset|memory|tool_search_tool_(regex|bm25))_[0-9]{8}");
    private static final Pattern SEARCHING_MODEL =
            Pattern.compile("(?i).*(:online|-search(-.*)?$|deep-research|\\bsonar\\b).*");
    private static final List<String> REACHING_FIELDS = List.of(
            "mcp_servers",
            "container",
            "web_search_options",
            "search_parameters",
            "enable_search",
            "plugins",
            "prompt");
    private static final Pattern LINK_FIELD = Pattern.compile("(image|file|video|audio)_url");

    private ProviderTools() {}

    /**
     * Removes the provider's own tools from the request. Where the request would make no sense without them, or asks
     * the provider to fetch something, it is denied. The reason of an allowed one is empty unless a tool was removed.
     */
    public static PolicyDecision restrict(ObjectNode request) {
        var models = new ArrayList<JsonNode>(List.of(request.path("model")));
        request.path("models").forEach(models::add);
        Optional<String> reach = REACHING_FIELDS.stream()
                .filter(field -> isSet(request.path(field)))
                .findFirst()
                .or(() -> models.stream()
                        .map(ProviderTools::text)
                        .filter(SEARCHING_MODEL.asMatchPredicate())
                        .findFirst())
                .or(() -> Stream.of("messages", "input", "system")
                        .flatMap(field -> remoteParts(request.path(field)))
                        .findFirst());
        if (reach.isPresent()) {
            return denied(reach.get());
        }
        var removed = new ArrayList<String>();
        strip(request, removed);
        if (removed.isEmpty()) {
            return new PolicyDecision.Allowed("");
        }
        JsonNode choice = request.path("tool_choice");
        boolean noneLeft = request.has("tools") && request.path("tools").isEmpty();
        boolean chosen = removed.stream()
                .anyMatch(type -> type.equals(text(choice.path("type")))
                        || type.replaceFirst("_[0-9]{8}$", "").equals(text(choice.path("name"))));
        return noneLeft || chosen
                ? denied(removed.getFirst())
                : new PolicyDecision.Allowed("removed the provider's tools: " + String.join(", ", removed));
    }

    /** Whether a field asks for anything. */
    public static boolean isSet(JsonNode value) {
        return !Set.of("", "null", "false", "[]").contains(value.toString());
    }

    /** Tools also stand in items of the input, and within a namespace. */
    private static void strip(JsonNode holder, List<String> removed) {
        if (holder.path("tools") instanceof ArrayNode tools) {
            tools.removeIf(tool -> {
                boolean remove = !isHarmless(tool);
                if (remove) {
                    removed.add(text(tool.path("type")));
                }
                return remove;
            });
            tools.forEach(tool -> strip(tool, removed));
        }
        if (holder.path("input") instanceof ArrayNode items) {
            items.valueStream()
                    .filter(item -> !text(item.path("type")).equals("mcp_list_tools"))
                    .forEach(item -> strip(item, removed));
        }
    }

    private static boolean isHarmless(JsonNode tool) {
        String type = text(tool.path("type"));
        return type.equals("shell")
                ? text(tool.path("environment").path("type")).equals("local")
                : HARMLESS_TOOL.matcher(type).matches();
    }

    /** The fields that point to a URL or to a file of the provider's, in place of carrying the content. */
    private static Stream<String> remoteParts(JsonNode content) {
        if (!content.isObject()) {
            return content.valueStream().flatMap(ProviderTools::remoteParts);
        }
        return content.propertyStream().flatMap(field -> {
            // These hold a tool's own data, which the provider does not act on.
            if (Set.of("input", "arguments", "tools").contains(field.getKey())) {
                return Stream.empty();
            }
            return isRemote(field.getKey(), field.getValue())
                    ? Stream.of(field.getKey())
                    : remoteParts(field.getValue());
        });
    }

    private static boolean isRemote(String field, JsonNode value) {
        if (LINK_FIELD.matcher(field).matches()) {
            return isSet(value)
                    && !text(value.isObject() ? value.path("url") : value).startsWith("data:");
        }
        if (field.equals("file_data")) {
            return text(value).contains(":") && !text(value).startsWith("data:");
        }
        if (field.equals("source")) {
            return text(value.path("type")).equals("url");
        }
        return field.equals("file_id") && isSet(value);
    }

    private static String text(JsonNode value) {
        return value.stringValueOpt().orElse(value.isContainer() ? "?" : "");
    }

    private static PolicyDecision denied(String what) {
        return new PolicyDecision.Denied(
                "policy",
                "'" + Texts.shorten(what, 80) + "' would have the provider search, fetch or connect for the agent."
                        + " Send content inline, use $CONCLAVE_GATEWAY/tools, or ask for provider_tools in the profile.");
    }
}
