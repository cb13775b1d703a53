package dev.conclave.gateway.trail;

import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Approval;
import dev.conclave.schemas.Egress;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.GitHubCall;
import dev.conclave.schemas.GitOperation;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.ToolCall;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.avro.generic.IndexedRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** No record, no action: a decision is acknowledged by Kafka before the gateway acts on it. */
public final class AuditTrail {
    private static final Logger LOG = LoggerFactory.getLogger(AuditTrail.class);
    private static final Duration ONE_TRY = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(20);

    private final Function<Event, CompletableFuture<Void>> publisher;
    private final BooleanSupplier rulesAreCurrent;
    private final EventFactory events;
    private final Scrubber scrubber;
    private final Duration patience;

    /**
     * Makes one.
     *
     * @param rulesAreCurrent waits a little until the latest grants and freezes have taken effect, and says if they have
     * @param patience how long a decision waits for Kafka
     */
    public AuditTrail(
            Function<Event, CompletableFuture<Void>> publisher,
            BooleanSupplier rulesAreCurrent,
            EventFactory events,
            Scrubber scrubber,
            Duration patience) {
        this.publisher = publisher;
        this.rulesAreCurrent = rulesAreCurrent;
        this.events = events;
        this.scrubber = scrubber;
        this.patience = patience;
    }

    public Event event(Attempt attempt, String type, Egress detail) {
        Event event = events.ofAttempt(attempt, type, detail.getRequestId());
        event.setEgress(scrubbed(detail));
        return event;
    }

    public Event event(Attempt attempt, String type, ModelCall detail) {
        Event event = events.ofAttempt(attempt, type, detail.getRequestId());
        event.setModel(scrubbed(detail));
        return event;
    }

    public Event event(Attempt attempt, ToolCall detail) {
        Event event = events.ofAttempt(attempt, EventTypes.TOOL, detail.getRequestId() + "/" + detail.getPhase());
        event.setTool(scrubbed(detail));
        return event;
    }

    public Event event(Attempt attempt, GitOperation detail) {
        Event event = events.ofAttempt(attempt, EventTypes.GIT, detail.getRequestId() + "/" + detail.getPhase());
        detail.getRefs().forEach(this::scrubbed);
        event.setGit(scrubbed(detail));
        return event;
    }

    public Event event(Attempt attempt, GitHubCall detail) {
        Event event = events.ofAttempt(attempt, EventTypes.GITHUB, detail.getRequestId() + "/" + detail.getPhase());
        event.setGithub(scrubbed(detail));
        return event;
    }

    /**
     * Returns once Kafka has the decision, for which it waits out a gap.
     *
     * @throws Refusal if that takes too long. The event may still arrive, so an allowed decision needs its outcome.
     */
    void decide(Event decision) throws Refusal {
        long start = System.nanoTime();
        CompletableFuture<Void> sent = publisher.apply(decision);
        // After an outage the acknowledgement can overtake the news that the grant was withdrawn, which cuts the
        // caller.
        while (!acknowledged(sent) || !rulesAreCurrent.getAsBoolean()) {
            LockSupport.parkNanos(PAUSE.toNanos());
            if (System.nanoTime() - start >= patience.toNanos()
                    || Thread.currentThread().isInterrupted()) {
                throw new Refusal(
                        503,
                        "unrecorded",
                        "The gateway cannot reach its audit trail, and passes nothing until it can.");
            }
            if (sent.isCompletedExceptionally()) {
                sent = publisher.apply(decision);
            }
        }
    }

    /** Returns once Kafka knows that the attempt waits for that host. All its requests for the host are one event. */
    public void hold(Attempt attempt, Approval wanted) throws Refusal {
        Event event = events.ofAttempt(attempt, EventTypes.EGRESS_HELD, wanted.getHost() + ":" + wanted.getPort());
        event.setApproval(scrubbed(wanted));
        decide(event);
    }

    /** Publishes an outcome, and says whether Kafka has it by now. */
    public boolean tryToConclude(Event outcome) {
        return acknowledged(publisher.apply(outcome));
    }

    /** Publishes an outcome. During an outage it waits in the producer's queue, or here while that is full. */
    public void conclude(Event outcome) {
        CompletableFuture<Void> sent = publisher.apply(outcome);
        for (int retries = 0; !acknowledged(sent) && sent.isCompletedExceptionally(); retries++) {
            if (retries == 100 || Thread.currentThread().isInterrupted()) {
                LOG.atError()
                        .addKeyValue("run", outcome.getRunId())
                        .addKeyValue("type", outcome.getType())
                        .log("An outcome was lost");
                return;
            }
            sent = publisher.apply(outcome);
        }
    }

    private boolean acknowledged(CompletableFuture<Void> sent) {
        try {
            sent.get(Math.min(ONE_TRY.toMillis(), patience.toMillis()), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            LOG.atWarn().addKeyValue("cause", e.toString()).log("Kafka has not acknowledged an event");
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private <T extends IndexedRecord> T scrubbed(T detail) {
        for (int field = 0; field < detail.getSchema().getFields().size(); field++) {
            if (detail.get(field) instanceof String text) {
                detail.put(field, Texts.shorten(scrubber.scrub(text), 4096));
            }
        }
        return detail;
    }
}
