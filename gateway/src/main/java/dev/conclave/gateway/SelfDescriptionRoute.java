package dev.conclave.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.protocol.Denial;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.net.URLDecoder;
import tools.jackson.databind.JsonNode;

/** Tells an agent what it may do and where a model is served. Nothing leaves the gateway for that, so it is no event. */
final class SelfDescriptionRoute implements Route {
    private static final String MODELS = "/models/";

    private final ModelCatalog catalog;

    SelfDescriptionRoute(ModelCatalog catalog) {
        this.catalog = catalog;
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        boolean get = exchange.method().equals("GET");
        if (get && exchange.path().equals("/policy")) {
            exchange.respond(rulesOf(grant));
        } else if (get && exchange.path().startsWith(MODELS)) {
            exchange.respond(routeOf(exchange.path().substring(MODELS.length())));
        } else {
            throw new Refusal(
                    404,
                    "not_found_error",
                    "The gateway serves POST /v1/messages, /v1/chat/completions, /v1/responses,"
                            + " /v1beta/models/NAME:generateContent, /tools/web_search and /tools/web_fetch;"
                            + " GET /policy and /models/NAME; /apis/NAME/PATH; and /mcp/NAME.");
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) {}

    private static JsonNode rulesOf(Grant grant) {
        return PlainJson.of(grant)
                .retain("run_id", "agent", "attempt", "spend_limit_usd", "expires_at")
                .setAll(PlainJson.of(grant.getPolicy()));
    }

    private JsonNode routeOf(String encodedName) throws Refusal {
        String name;
        try {
            name = URLDecoder.decode(encodedName.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw Refusal.badRequest("The model's name has a % that is not an escape. Write it as %25.");
        }
        return catalog.describe(name)
                .orElseThrow(() -> new Refusal(404, Denial.NO_PROVIDER, catalog.noProviderFor(name)));
    }
}
