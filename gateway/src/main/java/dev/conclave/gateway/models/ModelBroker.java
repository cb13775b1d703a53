package dev.conclave.gateway.models;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.admission.GrantHolders;
import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.budget.BudgetClaim;
import dev.conclave.gateway.budget.BudgetRuling;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.budget.SpendLimits;
import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Denial;
import dev.conclave.protocol.Sentences;
import dev.conclave.schemas.Grant;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Serves the model APIs: decides on each model call, and reserves its cost before the provider hears of it. */
public final class ModelBroker implements Route {
    private static final WorstCaseCost FREE = new WorstCaseCost(BigDecimal.ZERO, BigDecimal.ZERO, 0, 0);

    /** The output limit that a budget gives a call that names none, where the model's own is not known. */
    private static final long USUAL_OUTPUT_TOKENS = 16_384;

    /** At this code, Anthropic's SDKs go on without a thread that the provider holds. */
    private static final String NO_THREADS = "thread_unsupported_request";

    private final ModelCatalog catalog;
    private final BudgetService budget;
    private final AuditTrail trail;
    private final ModelRelay relay;
    private final ModelBodies bodies;
    private final CallPricer pricer;

    public ModelBroker(
            ModelCatalog catalog,
            BudgetService budget,
            AuditTrail trail,
            UpstreamClient upstreams,
            Scrubber scrubber,
            ModelBodies bodies) {
        this.bodies = bodies;
        this.catalog = catalog;
        this.budget = budget;
        this.trail = trail;
        pricer = new CallPricer(catalog);
        relay = new ModelRelay(upstreams, scrubber);
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        var record = new ModelCallRecord(trail, grant, exchange.path());
        OpenCall admitted;
        try {
            admitted = admit(exchange, grant, record);
        } catch (Refusal refusal) {
            record.refused(refusal);
            if (!refusal.code().equals(NO_THREADS)) {
                throw refusal;
            }
            askForWholeConversation(exchange, refusal);
            return;
        }
        try (OpenCall call = admitted) {
            call.announce();
            relay.relay(exchange, call);
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        var record = new ModelCallRecord(trail, grant, exchange.path());
        // The body stays unread, so the model is taken to be the agent's own.
        record.facts().setName(Objects.requireNonNullElse(grant.getAssignment().getModel(), ""));
        record.record(denied);
    }

    private OpenCall admit(Exchange exchange, Grant grant, ModelCallRecord record) throws IOException, Refusal {
        Endpoint endpoint = Endpoint.at(exchange.path())
                .filter(_ -> exchange.method().equals("POST"))
                .orElseThrow(() -> new Refusal(
                        404,
                        "not_found_error",
                        "Of a provider's routes only these pass, by POST: "
                                + Stream.of(Endpoint.values())
                                        .map(one -> one.path)
                                        .toList()));
        ModelCallBody prompt =
                ModelCallBody.parse(endpoint, exchange.path(), exchange.readBody(GrantHolders.MAX_REQUEST_BYTES));
        record.facts().setName(prompt.model());
        Provider provider = providerOf(prompt);
        record.facts().setProvider(provider.name());
        if (!grant.getPolicy().getProviderTools()) {
            PolicyDecision verdict = prompt.restrictProviderTools(provider, betasOf(exchange));
            if (verdict instanceof PolicyDecision.Denied denied) {
                throw Refusal.of(denied);
            }
            record.note(verdict.reason());
        }
        prompt.askForUsage();
        BudgetClaim claim = reserve(exchange, grant, provider, prompt, record);
        return new OpenCall(provider, prompt, claim, record, pricer, budget, bodies);
    }

    /** Reserves the call's worst case, and limits its output to what was reserved. */
    private BudgetClaim reserve(
            Exchange exchange, Grant grant, Provider provider, ModelCallBody prompt, ModelCallRecord record)
            throws IOException, Refusal {
        Endpoint endpoint = prompt.endpoint();
        SpendLimits limits = endpoint.isFree() ? SpendLimits.NONE : budget.limitsOf(grant);
        Optional<Price> price = pricer.priceToReserve(prompt);
        if (limits.exist()) {
            requireBoundedCost(prompt, price);
        }
        Optional<Long> known = prompt.outputLimit().or(() -> catalog.maxOutputTokensOf(prompt.model()));
        long output = known.orElse(USUAL_OUTPUT_TOKENS);
        WorstCaseCost worstCase = endpoint.isFree()
                ? FREE
                : price.map(one -> prompt.demand(one, output)).orElse(null);
        var claim = new BudgetClaim(
                record.facts().getRequestId(),
                Attempt.of(grant),
                prompt.model(),
                provider.name(),
                exchange.path(),
                endpoint.isFree() ? 0 : prompt.estimatedInputTokens(),
                endpoint.isFree() ? 0 : output,
                worstCase);
        long granted = switch (budget.reserve(claim, limits, exchange.tether())) {
            case BudgetRuling.Granted(long tokens) -> tokens;
            case BudgetRuling.Exhausted(String reason) -> throw exhausted(endpoint, reason);
            case BudgetRuling.Busy(String reason) -> throw new Refusal(429, Denial.RATE_LIMIT, reason);
        };
        if (limits.exist() && requireNonNull(worstCase).perOutputToken().signum() > 0) {
            prompt.limitOutput(granted);
            if (granted < output) {
                record.note("lowered the output limit from " + output + " to " + granted + " tokens, for the budget");
            } else if (known.isEmpty()) {
                record.note("set an output limit of " + granted + " tokens, for the budget; the model has no"
                        + " max_output_tokens in the configuration");
            }
        }
        return claim;
    }

    private static List<String> betasOf(Exchange exchange) {
        return exchange.headers(name -> name.equals("anthropic-beta") || name.equals("openai-beta")).stream()
                .flatMap(header -> Stream.of(header.getValue().split(",")))
                .map(String::strip)
                .filter(beta -> !beta.isEmpty())
                .toList();
    }

    private Provider providerOf(ModelCallBody prompt) throws Refusal {
        ProviderApi spoken = prompt.endpoint().api;
        Provider provider = catalog.providerOf(prompt.model(), spoken)
                .orElseThrow(() -> new Refusal(404, Denial.NO_PROVIDER, catalog.noProviderFor(prompt.model())));
        if (!provider.speaks(spoken)) {
            throw new Refusal(
                    404,
                    Denial.NO_PROVIDER,
                    "The model '%s' goes to the provider '%s', which speaks the %s API and so does not serve %s."
                                    .formatted(prompt.model(), provider.name(), provider.api(), prompt.endpoint().path)
                            + " Use that API, or set models.\"" + prompt.model() + "\".provider.");
        }
        return provider;
    }

    private void requireBoundedCost(ModelCallBody prompt, Optional<Price> price) throws Refusal {
        // The status after which that API's CLI stops and shows the message.
        int status = prompt.endpoint().api == ProviderApi.OPENAI ? 400 : 402;
        if (price.isEmpty()) {
            String key = catalog.priceOf(prompt.model(), List.of()).isEmpty()
                    ? "usd_per_mtok"
                    : "multipliers for " + String.join(" and ", prompt.tiers().unusual());
            throw new Refusal(
                    status,
                    Denial.NO_PRICE,
                    "The run has a budget, but the model '%s' has no price. Set models.\"%s\".%s in the configuration."
                            .formatted(prompt.model(), prompt.model(), key));
        }
        Optional<String> field = prompt.unboundedField();
        if (field.isPresent()) {
            boolean thread = field.get().equals("thread");
            throw new Refusal(
                    thread ? 400 : status,
                    thread ? NO_THREADS : Denial.POLICY,
                    "The run has a budget, but with '" + field.get() + "' a call's cost has no bound. Leave it out.");
        }
    }

    private static void askForWholeConversation(Exchange exchange, Refusal refusal) throws IOException {
        ObjectNode body = Json.MAPPER.createObjectNode().put("type", "error");
        body.putObject("error")
                .put("type", "invalid_request_error")
                .put("message", refusal.reason())
                .putObject("details")
                .put("error_code", refusal.code());
        exchange.respond(
                refusal.status(),
                List.of(HeaderFilter.of("Content-Type", "application/json")),
                Json.MAPPER.writeValueAsBytes(body));
    }

    /** Each API gets the reply at which its CLI stops without retrying. */
    private static Refusal exhausted(Endpoint endpoint, String reason) {
        String message = Sentences.BUDGET_EXHAUSTED + ": " + reason;
        return endpoint.api != ProviderApi.OPENAI
                ? new Refusal(402, "billing_error", message)
                : new Refusal(429, "insufficient_quota", message);
    }
}
