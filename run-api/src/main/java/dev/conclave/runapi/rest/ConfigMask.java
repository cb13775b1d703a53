package dev.conclave.runapi.rest;

import dev.conclave.kit.sandboxes.BackendKind;
import dev.conclave.kit.text.Json;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The configuration without its secrets. A value is shown only if its key is known to hold none, so a key that is added
 * later stays masked until it is listed here.
 */
final class ConfigMask {
    private static final String MASK = "***";
    private static final JsonNodeFactory NODES = Json.MAPPER.getNodeFactory();
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[A-Za-z_][A-Za-z0-9_]*}");
    private static final Pattern DEFAULT = Pattern.compile("(\\$\\{[A-Za-z_][A-Za-z0-9_]*):[^}]*}");

    /** Paths, where {@code *} is any one key and {@code |} parts the choices. Each covers all that lies below it. */
    private static final List<String> PLAIN = withBackends(
            BackendKind.Section::plainKeys,
            "server.port|bind|socket_folder",
            "blobs.folder",
            "kafka.bootstrap_servers|topic_prefix|port|profiles|run_as|retention_days",
            "oidc",
            "blobs.s3.bucket|region|prefix|path_style",
            "monitoring.bind|port",
            "git.repo_auth|max_push_bytes",
            "git.auth.*.type|app_id",
            "database.user|pool_size",
            "logging.level|format|output",
            "audit.model_bodies|bind|port|retention_days",
            "default_model|limits|exec|gateway_relay|budgets|retention",
            "sandbox.slots|snapshot_cache_mb",
            "sandbox.warm",
            "tls.host|address|bind|bridge_port|gateway_port|certificate_file|key_file|ca_file",
            "providers.*.api|accept",
            "models.*.provider|endpoint|usd_per_mtok|usd_per_search|max_output_tokens|long_context|multipliers",
            "apis.*.methods",
            "mcp_servers.*.timeout_seconds",
            "webhooks.*.events",
            "tracing.prompts",
            "gateway.hosts|no_proxy|ca_file|silence_seconds|lease_seconds|fetch_seconds",
            "profiles.*.sandbox|limits|network|apis|tools|provider_tools|git|mcp|notify",
            "profiles.*.agents.*.driver|environment|model|role|max_turns|temperature|max_tokens|tools|working_directory|output");

    private static final List<String> URLS = withBackends(
            BackendKind.Section::urlKeys,
            "database|schema_registry|audit.url",
            "providers|apis.*.base_url",
            "web_search.base_url",
            "mcp_servers.*.url",
            "blobs.s3.endpoint",
            "tracing.otlp_endpoint",
            "git.url|api_url",
            "gateway.parent_proxy");

    private ConfigMask() {}

    static JsonNode of(JsonNode configuration) {
        return configuration.isObject() ? masked(configuration, List.of()) : NODES.objectNode();
    }

    private static List<String> withBackends(Function<BackendKind.Section, List<String>> keys, String... paths) {
        return Stream.concat(
                        Stream.of(paths),
                        BackendKind.all().stream()
                                .flatMap(kind ->
                                        keys.apply(kind.section()).stream().map(key -> kind.alias() + "." + key)))
                .toList();
    }

    private static JsonNode masked(JsonNode node, List<String> path) {
        if (node.isObject()) {
            ObjectNode object = NODES.objectNode();
            node.forEachEntry((key, child) -> object.set(
                    key,
                    masked(child, Stream.concat(path.stream(), Stream.of(key)).toList())));
            return object;
        }
        if (node.isArray()) {
            return NODES.arrayNode()
                    .addAll(node.valueStream().map(item -> masked(item, path)).toList());
        }
        if (node.isNull() || (!node.isString() && isAmong(PLAIN, path))) {
            return node;
        }
        String text = DEFAULT.matcher(node.asString()).replaceAll("$1:" + MASK + "}");
        if (isAmong(PLAIN, path)
                || PLACEHOLDER.matcher(text.replace(":" + MASK + "}", "}")).matches()) {
            return NODES.stringNode(text);
        }
        return NODES.stringNode(isAmong(URLS, path) ? withoutCredentials(text) : MASK);
    }

    /** By text and not by a URL parser, since a password may hold any character, escaped or not. */
    private static String withoutCredentials(String url) {
        String rest = url.replaceFirst("^[A-Za-z][A-Za-z0-9+.:-]*://", "");
        String scheme = url.substring(0, url.length() - rest.length());
        int at = rest.lastIndexOf('@');
        int query = rest.split("[?#;]", 2)[0].length();
        if (at > query) {
            return scheme + MASK;
        }
        return scheme
                + (at < 0 ? "" : MASK + "@")
                + rest.substring(at + 1, query)
                + (query < rest.length() ? "?" + MASK : "");
    }

    private static boolean isAmong(List<String> patterns, List<String> path) {
        return patterns.stream()
                .map(pattern -> List.of(pattern.split("\\.", -1)))
                .anyMatch(steps -> steps.size() <= path.size()
                        && IntStream.range(0, steps.size())
                                .allMatch(i -> steps.get(i).equals("*")
                                        || List.of(steps.get(i).split("\\|", -1))
                                                .contains(path.get(i))));
    }
}
