package dev.conclave.gateway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Policy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Serves {@code /tools/web_search}, through Serper's API. */
public final class WebSearch implements Route {
    private static final String NAME = "web_search";
    private static final int MAX_REPLY_BYTES = 2 << 20;

    private final SearchSettings settings;
    private final UpstreamClient upstreams;
    private final AuditTrail trail;
    private final Scrubber scrubber;

    public WebSearch(SearchSettings settings, UpstreamClient upstreams, AuditTrail trail, Scrubber scrubber) {
        this.settings = settings;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        String query = WebToolArguments.read(exchange).text("query");
        PolicyDecision verdict = decide(grant.getPolicy());
        Destination host =
                verdict instanceof PolicyDecision.Allowed ? settings.baseUrl().destination() : null;
        ObjectNode answer = Json.MAPPER.createObjectNode();
        try (var record = new ToolRecord(trail, grant, NAME, query, host)) {
            record.enforce(verdict);
            ArrayNode results = answer.putArray("results");
            for (JsonNode hit : search(query, exchange.tether(), record).path("organic")) {
                String url = hit.path("link").stringValueOpt().orElse("");
                if (isShown(grant.getPolicy(), url)) {
                    results.addObject()
                            .put("title", hit.path("title").stringValueOpt().orElse(""))
                            .put("snippet", hit.path("snippet").stringValueOpt().orElse(""))
                            .put("url", url);
                }
            }
            record.succeeded(results.size() + " results: " + results.findValuesAsString("url"), null);
        }
        exchange.respond(answer);
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws IOException, Refusal {
        new ToolRecord(trail, grant, NAME, WebToolArguments.read(exchange).text("query"), null).record(denied);
    }

    private PolicyDecision decide(Policy policy) {
        if (settings.key() == null) {
            return new PolicyDecision.Denied("policy", "Web search is off. The operator can set web_search.api_key.");
        }
        return HostPolicy.hasNetwork(policy)
                ? new PolicyDecision.Allowed("web_search.api_key is set")
                : new PolicyDecision.Denied(
                        "policy", "Web search is off while network.mode is " + policy.getNetworkMode() + ".");
    }

    private JsonNode search(String query, ConnectionScope scope, ToolRecord record) throws Refusal {
        UpstreamRequest request = UpstreamRequest.of(
                "POST",
                settings.baseUrl().append("/search"),
                List.of(
                        HeaderFilter.of(
                                "X-API-KEY", requireNonNull(settings.key()).value()),
                        HeaderFilter.of("Content-Type", "application/json")),
                Json.MAPPER.writeValueAsBytes(Map.of("q", query)));
        try (UpstreamReply reply = upstreams.sendToConfigured(request, scope)) {
            record.answered(reply.status());
            String body = scrubber.scrub(new String(reply.readAll(MAX_REPLY_BYTES), UTF_8));
            if (reply.status() != 200) {
                throw record.failed("The search service answered " + reply.status() + ": " + Texts.shorten(body, 300));
            }
            return Json.MAPPER.readTree(body);
        } catch (IOException | JacksonException e) {
            throw record.failed(scrubber.scrub("The search service gave no usable reply: " + scope.explain(e)));
        }
    }

    private static boolean isShown(Policy policy, String url) {
        try {
            return HostPolicy.toolAdmits(policy, NAME, Links.parse(url).destination());
        } catch (IllegalArgumentException notAUrl) {
            return false;
        }
    }
}
