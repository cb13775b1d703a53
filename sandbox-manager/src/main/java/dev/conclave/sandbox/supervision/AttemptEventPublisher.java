package dev.conclave.sandbox.supervision;

import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.BadRecordException;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Notice;
import dev.conclave.schemas.Repository;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends the manager's events in order, each until Kafka has it. No caller waits, so an outage delays no kill. */
public final class AttemptEventPublisher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AttemptEventPublisher.class);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final Duration LAST_CHANCE = Duration.ofSeconds(2);

    private final EventFactory events;
    private final Function<Event, CompletableFuture<Void>> publisher;
    private final ExecutorService sender = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("sandbox-reports").factory());

    public AttemptEventPublisher(EventFactory events, Function<Event, CompletableFuture<Void>> publisher) {
        this.events = events;
        this.publisher = publisher;
    }

    void started(AgentTask task, SandboxJournal.Entry sandbox) {
        Assignment assignment = task.getAssignment();
        var started = AgentStarted.newBuilder()
                .setDriver(assignment.getDriver())
                .setEnvironment(assignment.getEnvironment())
                .setModel(assignment.getModel())
                .setPrompt(assignment.getTask())
                .setSystemPrompt(assignment.getSystemPrompt())
                .setPolicy(task.getPolicy())
                .setTokenSha256(sandbox.tokenSha256());
        Optional.ofNullable(assignment.getCheckout())
                .map(Checkout::getRepository)
                .map(Repository::getBaseCommit)
                .ifPresent(started::setBaseCommit);
        if (!BackendSelector.isLocal(task)) {
            started.setBackend(sandbox.backend())
                    .setSandboxId(sandbox.sandboxId())
                    .setUnenforced(sandbox.unenforced());
        }
        Sandbox.Image image = sandbox.image();
        if (image != null) {
            started.setImage(image.name()).setImageDigest(image.digest());
        }
        Event event = events.ofAttempt(Attempt.of(task), EventTypes.AGENT_STARTED, "");
        event.setAgentStarted(started.build());
        send(event);
    }

    void finished(Attempt attempt, AgentFinished outcome) {
        send(events.finished(attempt, outcome));
    }

    /** The level is {@code progress} or {@code warning}. */
    void notice(Attempt attempt, String level, String text) {
        Event event = events.ofAttempt(attempt, EventTypes.NOTICE, text);
        event.setNotice(Notice.newBuilder().setLevel(level).setText(text).build());
        send(event);
    }

    /** What is not sent by now, the next manager finds out again from the tasks and the sandboxes. */
    @Override
    public void close() {
        sender.shutdown();
        try {
            if (!sender.awaitTermination(LAST_CHANCE.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("Stopping with reports that Kafka has not taken");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        sender.shutdownNow();
    }

    private void send(Event event) {
        sender.execute(() -> {
            try {
                while (!isSettled(event)) {
                    Thread.sleep(RETRY);
                }
            } catch (InterruptedException closed) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private boolean isSettled(Event event) throws InterruptedException {
        try {
            publisher.apply(event).get();
            return true;
        } catch (BadRecordException e) {
            LOG.atError()
                    .addKeyValue("run", event.getRunId())
                    .addKeyValue("type", event.getType())
                    .setCause(e)
                    .log("A report can never be sent");
            return true;
        } catch (ExecutionException | RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("type", event.getType())
                    .addKeyValue("cause", e.toString())
                    .log("Could not send a report, and will try again");
            return false;
        }
    }
}
