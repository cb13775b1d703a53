package dev.conclave.gateway.policy;

import dev.conclave.gateway.policy.FeatureAllowlist.Kind;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Denial;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A provider that searches, fetches or calls a server for an agent is a way out that no host allowlist sees. So a request
 * passes only if all of it is on the {@link FeatureAllowlist}, and whatever a provider adds later stays shut.
 *
 * <p>An instance is one walk through one request.
 */
public final class ProviderTools {
    private static final Pattern CAMEL_CASE = Pattern.compile("[a-z]++([A-Z][a-z]++){1,8}");
    private static final Pattern HUMP = Pattern.compile("(?<=[a-z])(?=[A-Z])");
    private static final Set<String> LINKS = Set.of("url", "image_url", "file_url", "video_url", "audio_url");

    /** A tool without a type is the agent's own if it has one of these. */
    private static final Set<String> OWN_TOOL_MARKS = Set.of("name", "function", "function_declarations");

    private record Feature(Kind kind, String name) {}

    private final FeatureAllowlist allowlist;
    private final List<String> removed = new ArrayList<>();
    private @Nullable Feature refused;

    private ProviderTools(FeatureAllowlist allowlist) {
        this.allowlist = allowlist;
    }

    /**
     * Removes the provider's own tools from the request, since agent CLIs offer them unasked. Where the request would
     * make no sense without them, or has anything else that is not on the allowlist, it is denied. The reason of an
     * allowed one is empty unless a tool was removed.
     *
     * @param betas the beta features that its headers ask for
     * @param provider the name under which the operator can accept more
     */
    public static PolicyDecision restrict(
            ObjectNode request, String model, List<String> betas, FeatureAllowlist allowlist, String provider) {
        var walk = new ProviderTools(allowlist);
        walk.checkModel(model);
        walk.checkRequest(request);
        betas.stream()
                .filter(beta -> !FeatureAllowlist.isHarmlessBeta(beta))
                .forEach(beta -> walk.refuse(Kind.BETA, beta));
        Feature refused = walk.refused;
        if (refused != null) {
            return denied(refused, provider);
        }
        return new PolicyDecision.Allowed(
                walk.removed.isEmpty()
                        ? ""
                        : "removed the provider's tools: " + Texts.shorten(String.join(", ", walk.removed), 500));
    }

    /** Whether a field asks for anything. */
    public static boolean isSet(JsonNode value) {
        return value.isArray()
                ? !value.isEmpty()
                : !(value.isMissingNode() || value.isNull() || !value.booleanValue(true));
    }

    private void checkRequest(JsonNode request) {
        forEachField(request, (field, value) -> {
            switch (field) {
                case "tools" -> removeProviderTools(value);
                case "model" -> checkModel(text(value));
                case "models" -> checkModels(value);
                case "generate_content_request" -> checkRequest(value);
                default -> {
                    if (FeatureAllowlist.CONVERSATION.contains(field)) {
                        checkBlocks(value);
                    } else if (!FeatureAllowlist.SETTINGS.contains(field)) {
                        refuse(Kind.FIELD, field);
                    }
                }
            }
        });
        JsonNode choice = request.path("tool_choice");
        boolean noneLeft = request.has("tools") && request.path("tools").isEmpty();
        removed.stream()
                .filter(type -> noneLeft
                        || type.equals(text(choice.path("type")))
                        || type.replaceFirst("_[0-9]{8}$", "").equals(text(choice.path("name"))))
                .forEach(type -> refuse(Kind.TOOL, type));
    }

    private void checkModels(JsonNode models) {
        if (!models.isArray()) {
            refuse(Kind.FIELD, "models");
        }
        models.forEach(model -> checkModel(text(model)));
    }

    private void checkModel(String model) {
        if (FeatureAllowlist.reachesOut(model)) {
            refuse(Kind.MODEL, model);
        }
    }

    private void checkBlocks(JsonNode node) {
        if (!node.isObject()) {
            node.forEach(this::checkBlocks);
            return;
        }
        String type = text(node.path("type"));
        if (type.isEmpty() || FeatureAllowlist.BLOCKS.contains(type)) {
            forEachField(node, (field, value) -> checkBlockField(type, field, value));
        } else {
            refuse(Kind.BLOCK, type);
        }
    }

    private void checkBlockField(String blockType, String field, JsonNode value) {
        if (LINKS.contains(field)) {
            checkLink(field, value);
        } else if (field.equals("data") || field.equals("file_data")) {
            // Some servers take a URL in place of Base64, which has no colon.
            boolean inline = blockType.equals("text") || !text(value).contains(":");
            if (value.isContainer() || !(inline || text(value).startsWith("data:"))) {
                refuse(Kind.FIELD, field);
            }
        } else if (field.equals("tools")) {
            removeProviderTools(value);
        } else if (field.equals("definition")) {
            if (!keeps(value)) {
                refuse(Kind.TOOL, typeOf(value));
            }
        } else if (field.equals("model")) {
            checkModel(text(value));
        } else if (FeatureAllowlist.CONTAINERS.contains(field)) {
            checkBlocks(value);
        } else if (!FeatureAllowlist.LEAVES.contains(field)) {
            refuse(Kind.FIELD, field);
        }
    }

    /** Only a link that carries its content passes. */
    private void checkLink(String field, JsonNode link) {
        if (link.isObject()) {
            checkBlocks(link);
        } else if (!text(link).startsWith("data:")) {
            refuse(Kind.FIELD, field);
        }
    }

    private void removeProviderTools(JsonNode tools) {
        if (!(tools instanceof ArrayNode list)) {
            refuse(Kind.FIELD, "tools");
            return;
        }
        list.removeIf(tool -> {
            boolean stays = keeps(tool);
            if (!stays) {
                removed.add(typeOf(tool));
            }
            return !stays;
        });
    }

    /** Whether the tool may stay. One of the agent's own is checked further. */
    private boolean keeps(JsonNode tool) {
        String type = typeOf(tool);
        boolean own = type.equals("shell")
                ? text(tool.path("environment").path("type")).equals("local")
                : FeatureAllowlist.isHarmlessTool(type);
        if (!own) {
            return allowlist.accepts(Kind.TOOL, type);
        }
        forEachField(tool, (field, value) -> {
            if (field.equals("tools")) {
                removeProviderTools(value);
            } else if (!FeatureAllowlist.TOOL_FIELDS.contains(field)) {
                refuse(Kind.FIELD, field);
            }
        });
        return true;
    }

    /** Gemini's tools have no type, and are known by their field, such as {@code googleSearch}. */
    private static String typeOf(JsonNode tool) {
        if (tool.hasNonNull("type")) {
            return text(tool.path("type"));
        }
        List<String> fields =
                tool.propertyNames().stream().map(ProviderTools::snakeCase).toList();
        return fields.stream().anyMatch(OWN_TOOL_MARKS::contains)
                ? "function"
                : fields.stream().findFirst().orElse("?");
    }

    private void refuse(Kind kind, String name) {
        if (refused == null && !allowlist.accepts(kind, name)) {
            refused = new Feature(kind, name);
        }
    }

    private static void forEachField(JsonNode object, BiConsumer<String, JsonNode> check) {
        object.forEachEntry((field, value) -> {
            if (isSet(value)) {
                check.accept(snakeCase(field), value);
            }
        });
    }

    /** Any other spelling stays unknown, or a server that ignores case could be given a second {@code Type}. */
    private static String snakeCase(String field) {
        return CAMEL_CASE.matcher(field).matches()
                ? HUMP.matcher(field).replaceAll("_").toLowerCase(Locale.ROOT)
                : field;
    }

    private static String text(JsonNode value) {
        return value.stringValueOpt().orElse(value.isContainer() ? "?" : "");
    }

    private static PolicyDecision denied(Feature feature, String provider) {
        return new PolicyDecision.Denied(
                Denial.POLICY,
                "The %s '%s' may have the provider search, fetch or connect for the agent."
                                .formatted(feature.kind(), Texts.shorten(feature.name(), 80))
                        + " Leave it out, send content inline or use $CONCLAVE_GATEWAY/tools. The operator can list it in"
                        + " providers.%s.accept.%s, or set provider_tools in the profile."
                                .formatted(provider, feature.kind().key()));
    }
}
