package dev.conclave.gateway.trail;

import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Denial;
import dev.conclave.protocol.RecordPhase;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.ModelCall;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Histogram;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Publishes the gateway's events, and counts those that Kafka has taken. Hosts and models are in no label. */
public final class MeteredEventPublisher {
    private static final double[] SECONDS = {0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 600};
    private static final Set<String> DENIALS = Set.of(
            "host",
            "address",
            "platform",
            "server_name",
            Denial.FROZEN,
            Denial.RATE_LIMIT,
            Denial.BUDGET,
            Denial.NO_PRICE,
            Denial.NO_PROVIDER,
            Denial.POLICY,
            Denial.UNAVAILABLE);

    private final Publisher publisher;
    private final Counter decisions;
    private final Histogram calls;

    public MeteredEventPublisher(Publisher publisher, Metrics metrics) {
        this.publisher = publisher;
        decisions = metrics.counter(
                "conclave_gateway_decisions_total",
                "Requests that the gateway has ruled on.",
                "kind",
                RecordPhase.DECISION,
                "denial");
        calls = metrics.histogram(
                "conclave_model_call_seconds", "Model calls, to the end of the reply.", SECONDS, "provider", "outcome");
        for (String kind : List.of("egress", "model", "tool", "git", "github")) {
            decisions.initLabelValues(kind, Decision.ALLOWED, Metrics.NONE);
        }
        decisions.initLabelValues("egress", Decision.DENIED, "host");
        decisions.initLabelValues("model", Decision.DENIED, Denial.BUDGET);
    }

    public CompletableFuture<Void> publish(Event event) {
        CompletableFuture<Void> sent = publisher.publish(event);
        var _ = sent.thenRun(() -> count(event));
        return sent;
    }

    private void count(Event event) {
        var egress = event.getEgress();
        var model = event.getModel();
        var tool = event.getTool();
        var git = event.getGit();
        var github = event.getGithub();
        if (egress != null && event.getType().equals(EventTypes.EGRESS)) {
            decided("egress", egress.getDecision(), egress.getDenial());
        } else if (model != null && event.getType().equals(EventTypes.MODEL_REQUESTED)) {
            decided("model", model.getDecision(), model.getDenial());
        } else if (model != null) {
            completed(model);
        } else if (tool != null && tool.getPhase().equals(RecordPhase.DECISION)) {
            decided("tool", tool.getDecision(), tool.getDenial());
        } else if (git != null && git.getPhase().equals(RecordPhase.DECISION)) {
            decided("git", git.getDecision(), null);
        } else if (github != null && github.getPhase().equals(RecordPhase.DECISION)) {
            decided("github", github.getDecision(), null);
        }
    }

    private void decided(String kind, String decision, @Nullable String denial) {
        decisions.labelValues(kind, decision, Metrics.bounded(denial, DENIALS)).inc();
    }

    /** The provider's name is the operator's. */
    private void completed(ModelCall call) {
        Integer status = call.getStatus();
        String outcome = status == null ? "no_reply" : status == 429 ? "throttled" : status < 400 ? "ok" : "error";
        calls.labelValues(Objects.requireNonNullElse(call.getProvider(), Metrics.NONE), outcome)
                .observe(Objects.requireNonNullElse(call.getDurationMs(), 0L) / 1000.0);
    }
}
