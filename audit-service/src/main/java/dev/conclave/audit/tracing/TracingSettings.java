package dev.conclave.audit.tracing;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HttpUrls;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The section {@code tracing} of the configuration.
 *
 * @param url where traces are posted
 * @param prompts whether spans hold what agents were told, answered and gave to their tools
 */
public record TracingSettings(URI url, Map<String, String> headers, boolean prompts) {
    private static final String TRACES = "/v1/traces";

    public static Optional<TracingSettings> read(Value tracing) {
        Value endpoint = tracing.get("otlp_endpoint");
        if (tracing.isPresent() && !endpoint.isPresent()) {
            endpoint.problem("is required; name a collector's OTLP/HTTP address, such as http://localhost:4318");
        }
        var headers = new LinkedHashMap<String, String>();
        tracing.get("headers").entries().forEach((name, value) -> {
            String text = value.text().strip();
            try {
                var _ = HttpRequest.newBuilder().header(name, text);
                headers.put(name, text);
            } catch (IllegalArgumentException _) {
                value.problem("is not a header that can be sent; check its name, and that its value is one line");
            }
        });
        boolean prompts = tracing.get("prompts").flag(false);
        return endpoint.parse(HttpUrls::parse)
                .map(base -> new TracingSettings(
                        base.getPath().endsWith(TRACES)
                                ? base
                                : base.resolve(base.getRawPath().replaceFirst("/*$", TRACES)),
                        headers,
                        prompts));
    }

    @Override
    public String toString() {
        return "Tracing to " + url.getHost();
    }
}
