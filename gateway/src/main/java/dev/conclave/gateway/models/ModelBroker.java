package dev.conclave.gateway.models;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.admission.GrantHolders;
import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.budget.BudgetClaim;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.catalog.Price;
import dev.conclave.gateway.catalog.Provider;
import dev.conclave.gateway.catalog.ProviderApi;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.policy.WorstCaseCost;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.kit.events.Attempt;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Denial;
import dev.conclave.protocol.Sentences;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.ModelCall;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Serves all under {@code /v1}: decides on each model call, and reserves its cost before the provider hears of it. */
public final class ModelBroker implements Route {
    private static final WorstCaseCost FREE = new WorstCaseCost(BigDecimal.ZERO, BigDecimal.ZERO, 0, 0);

    private record Admitted(Provider provider, ModelCallBody prompt, OpenCall call) {}

    private final ModelCatalog catalog;
    private final BudgetService budget;
    private final AuditTrail trail;
    private final ModelRelay relay;
    private final ModelBodies bodies;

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
        relay = new ModelRelay(upstreams, scrubber);
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        ModelCall.Builder facts = factsOf(exchange);
        Admitted admitted;
        try {
            admitted = admit(exchange, grant, facts);
        } catch (Refusal refusal) {
            deny(grant, facts, kindOf(refusal), refusal.reason());
            throw refusal;
        }
        try (OpenCall call = admitted.call()) {
            call.announce(admitted.prompt());
            relay.relay(exchange, admitted.provider(), admitted.prompt(), call);
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        // The body stays unread, so the model is taken to be the agent's own.
        String model = Objects.requireNonNullElse(grant.getAssignment().getModel(), "");
        deny(grant, factsOf(exchange).setName(model), denied.kind(), denied.reason());
    }

    private Admitted admit(Exchange exchange, Grant grant, ModelCall.Builder facts) throws IOException, Refusal {
        Endpoint endpoint = Endpoint.at(exchange.path())
                .filter(_ -> exchange.method().equals("POST"))
                .orElseThrow(() -> new Refusal(
                        404,
                        "not_found_error",
                        "Of a provider's routes only these pass, by POST: "
                                + Stream.of(Endpoint.values())
                                        .map(one -> one.path)
                                        .toList()));
        ModelCallBody prompt = ModelCallBody.parse(endpoint, exchange.readBody(GrantHolders.MAX_REQUEST_BYTES));
        facts.setName(prompt.model());
        Provider provider = providerOf(prompt);
        facts.setProvider(provider.name());
        if (!grant.getPolicy().getProviderTools()) {
            PolicyDecision verdict = prompt.restrictProviderTools();
            if (verdict instanceof PolicyDecision.Denied denied) {
                throw Refusal.of(denied);
            }
            facts.setReason(verdict.reason().isEmpty() ? null : verdict.reason());
        }
        prompt.askForUsage();

        BigDecimal limit =
                endpoint.isFree() || grant.getSpendLimitUsd() == null ? null : new BigDecimal(grant.getSpendLimitUsd());
        Optional<Price> price = catalog.priceOf(prompt.model(), prompt.tiers());
        if (limit != null) {
            requireBoundedCost(prompt, price);
        }
        long output = prompt.outputLimit().orElseGet(() -> catalog.maxOutputTokensOf(prompt.model()));
        WorstCaseCost worstCase = endpoint.isFree()
                ? FREE
                : price.map(known -> prompt.demand(known, output)).orElse(null);
        var claim = new BudgetClaim(
                facts.getRequestId(),
                Attempt.of(grant),
                prompt.model(),
                provider.name(),
                endpoint.path,
                endpoint.isFree() ? 0 : prompt.estimatedInputTokens(),
                endpoint.isFree() ? 0 : output,
                worstCase);
        long granted = switch (budget.reserve(claim, limit, exchange.tether())) {
            case WorstCaseCost.Granted(long tokens) -> tokens;
            case WorstCaseCost.Exhausted() -> throw exhausted(endpoint, requireNonNull(limit));
            case WorstCaseCost.Wait() ->
                throw new Refusal(429, Denial.RATE_LIMIT, "The rest of the run's budget is reserved for other calls.");
        };
        if (limit != null && requireNonNull(worstCase).perOutputToken().signum() > 0) {
            prompt.limitOutput(granted);
        }
        if (granted < output) {
            String lowered = "lowered the output limit from " + output + " to " + granted + " tokens, for the budget";
            facts.setReason(facts.getReason() == null ? lowered : facts.getReason() + "; " + lowered);
        }
        return new Admitted(provider, prompt, new OpenCall(claim, facts, price, trail, budget, bodies));
    }

    private Provider providerOf(ModelCallBody prompt) throws Refusal {
        ProviderApi spoken = prompt.endpoint().api;
        Provider provider = catalog.providerOf(prompt.model(), spoken)
                .orElseThrow(() -> new Refusal(404, Denial.NO_PROVIDER, catalog.noProviderFor(prompt.model())));
        if (provider.api() != spoken) {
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
        int status = prompt.endpoint().api == ProviderApi.ANTHROPIC ? 402 : 400;
        if (price.isEmpty()) {
            String key = catalog.priceOf(prompt.model(), List.of()).isEmpty()
                    ? "usd_per_mtok"
                    : "multipliers for " + String.join(" and ", prompt.tiers());
            throw new Refusal(
                    status,
                    Denial.NO_PRICE,
                    "The run has a budget, but the model '%s' has no price. Set models.\"%s\".%s in the configuration."
                            .formatted(prompt.model(), prompt.model(), key));
        }
        Optional<String> field = prompt.unboundedField();
        if (field.isPresent()) {
            throw new Refusal(
                    status,
                    Denial.POLICY,
                    "The run has a budget, but with '" + field.get() + "' a call's cost has no bound. Leave it out.");
        }
    }

    /** Each API gets the reply at which its CLI stops without retrying. */
    private static Refusal exhausted(Endpoint endpoint, BigDecimal limit) {
        String message = Sentences.BUDGET_EXHAUSTED + ": what is left of $" + limit.toPlainString()
                + " cannot pay for this call. Raise max_cost_usd.";
        return endpoint.api == ProviderApi.ANTHROPIC
                ? new Refusal(402, "billing_error", message)
                : new Refusal(429, "insufficient_quota", message);
    }

    private static String kindOf(Refusal refusal) {
        return switch (refusal.code()) {
            case "billing_error", "insufficient_quota" -> Denial.BUDGET;
            case Denial.NO_PRICE, Denial.NO_PROVIDER, Denial.RATE_LIMIT, Denial.UNAVAILABLE -> refusal.code();
            default -> Denial.POLICY;
        };
    }

    private void deny(Grant grant, ModelCall.Builder facts, String kind, String reason) throws Refusal {
        facts.setDecision(Decision.DENIED).setDenial(kind).setReason(reason);
        trail.decide(trail.event(Attempt.of(grant), EventTypes.MODEL_REQUESTED, facts.build()));
    }

    private static ModelCall.Builder factsOf(Exchange exchange) {
        return ModelCall.newBuilder()
                .setRequestId(UUID.randomUUID().toString())
                .setName("")
                .setRoute(exchange.path())
                .setDecision(Decision.ALLOWED);
    }
}
