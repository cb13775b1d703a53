package dev.conclave.gateway.upstream;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The {@code headers} that the operator has the gateway add to requests for one upstream.
 *
 * @param byName by their names in lower case
 * @param secrets the parts of them that must not be shown
 */
public record ConfiguredHeaders(Map<String, Secret> byName, List<Secret> secrets) {
    private static final Pattern CREDENTIAL = Pattern.compile("auth|key|token|secret|cookie|password|signature");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Za-z_][A-Za-z0-9_]*)");

    /** Reads {@code SECTION.NAME.headers}. Secret are a credential's value and whatever comes from a variable. */
    public static ConfiguredHeaders read(Configuration configuration, Value entry, String section, String name) {
        var headers = new LinkedHashMap<String, Secret>();
        entry.get("headers").entries().forEach((header, value) -> {
            if (!HeaderFilter.isEndToEnd(header)) {
                value.problem("is not a header that can be set; remove it");
            }
            UpstreamSettings.headerValue(value).ifPresent(text -> headers.put(header.toLowerCase(Locale.ROOT), text));
        });
        var secrets = new ArrayList<Secret>();
        headers.forEach((header, value) -> {
            if (CREDENTIAL.matcher(header).find()) {
                // Without a scheme such as Bearer, since an upstream may echo the token alone.
                secrets.add(new Secret(value.value().replaceFirst("^[A-Za-z]+ +", "")));
            }
        });
        String written = configuration
                .asWritten()
                .path(section)
                .path(name)
                .path("headers")
                .toString();
        VARIABLE.matcher(written)
                .results()
                .flatMap(match -> configuration.variable(match.group(1)).stream())
                .forEach(value -> secrets.add(new Secret(value.strip())));
        return new ConfiguredHeaders(headers, List.copyOf(secrets));
    }

    /** With this header too, unless it has one of that name. */
    public ConfiguredHeaders withDefault(String name, Secret value) {
        var more = new LinkedHashMap<>(byName);
        more.putIfAbsent(name, value);
        return new ConfiguredHeaders(more, secrets);
    }
}
