package dev.conclave.cli.run;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.display.LiveDisplay;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.server.Deadline;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.Event;
import dev.conclave.client.EventStream;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Stays with a run until it has ended. The end is learnt from the run itself, not from its events, so neither a flood
 * of them nor a broken stream holds up the result or a cancellation.
 */
public final class RunWatcher {
    private static final Duration LAST_EVENTS = Duration.ofSeconds(2);
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration TEARDOWN = Duration.ofSeconds(30);

    private final ConclaveClient client;
    private final Run run;
    private final ProcessEnvironment process;

    public RunWatcher(ConclaveClient client, Run run, ProcessEnvironment process) {
        this.client = client;
        this.run = run;
        this.process = process;
    }

    /** Waits for the run's end, and cancels it if {@code interrupted} completes first. */
    public Run quietly(CompletableFuture<?> interrupted) {
        return awaitEnd(interrupted, process::note);
    }

    /**
     * The same, with live progress on standard error. At a terminal it also asks for each host that an agent waits for.
     *
     * @param onCtrlC what that does, in a word
     */
    Run live(CompletableFuture<?> interrupted, String onCtrlC) {
        try (var display = LiveDisplay.open(process.err(), run, process.errStyle(), process.errIsTerminal())) {
            display.setCtrlC(onCtrlC);
            Consumer<Event> prompt =
                    process.isInteractive() ? new ApprovalPrompt(client, process.in(), display)::onEvent : _ -> {};
            CompletableFuture<Boolean> shown = inBackground(() -> show(display, event -> {
                prompt.accept(event);
                return false;
            }));
            Run ended = awaitEnd(interrupted, display::warn);
            boolean caughtUp = shown.completeOnTimeout(false, LAST_EVENTS.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
            if (!caughtUp) {
                display.warn("The rest is in: conclave logs " + run.id());
            }
            return ended;
        }
    }

    /** Waits until the agent has its sandbox. False if it has ended first, or {@code interrupted} has completed. */
    public boolean untilRunning(String agent, CompletableFuture<?> interrupted, boolean showProgress) {
        if (showProgress) {
            try (var display = LiveDisplay.open(process.err(), run, process.errStyle(), process.errIsTerminal())) {
                Predicate<Event> last = event -> event.type().equals("agent.started") && agent.equals(event.agent());
                CompletableFuture<Boolean> shown = inBackground(() -> show(display, last));
                boolean running = untilRunning(agent, interrupted, false);
                boolean _ = shown.completeOnTimeout(false, LAST_EVENTS.toMillis(), TimeUnit.MILLISECONDS)
                        .join();
                return running;
            }
        }
        while (!interrupted.isDone()) {
            Run now = client.run(run.id());
            if (now.hasEnded()
                    || now.agents().stream()
                            .anyMatch(one ->
                                    one.name().equals(agent) && !one.status().equals("queued"))) {
                return now.agents().stream().anyMatch(one -> one.status().equals("running"));
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
        return false;
    }

    /** Waits until no manager holds an attempt of the run. False if one still does after a while. */
    public static boolean awaitTeardown(ConclaveClient client, String id) {
        return new Deadline(TEARDOWN)
                .await(() -> client.status().attempts().stream()
                        .noneMatch(attempt -> attempt.runId().equals(id)));
    }

    private boolean show(LiveDisplay display, Predicate<Event> last) {
        try (EventStream events = client.events(run.id())) {
            for (Optional<Event> event = events.next(); event.isPresent(); event = events.next()) {
                display.onEvent(event.get());
                if (last.test(event.get())) {
                    break;
                }
            }
            return true;
        } catch (ConclaveException e) {
            display.warn("Live progress has stopped. " + FailureHandler.messageOf(e));
            return false;
        }
    }

    private Run awaitEnd(CompletableFuture<?> interrupted, Consumer<String> notes) {
        CompletableFuture<Run> end = inBackground(() -> client.awaitEnd(run.id()));
        try {
            CompletableFuture.anyOf(end, interrupted).join();
            if (!interrupted.isDone()) {
                return end.join();
            }
            notes.accept("Cancelling run " + run.id() + "…");
            cancel();
            Run ended = end.join();
            if (!awaitTeardown(client, run.id())) {
                notes.accept("Its sandboxes are still being removed. See: conclave status");
            }
            return ended;
        } catch (CompletionException e) {
            throw lostTouch(Objects.requireNonNullElse(e.getCause(), e));
        } catch (ConclaveException e) {
            throw lostTouch(e);
        }
    }

    private void cancel() {
        try {
            client.cancel(run.id());
        } catch (ProblemException e) {
            if (!client.run(run.id()).hasEnded()) {
                throw e;
            }
        }
    }

    private CommandFailure lostTouch(Throwable cause) {
        return new CommandFailure(
                CommandFailure.FAILED,
                FailureHandler.messageOf(cause) + "\nThe run may still be going on. See: conclave show " + run.id());
    }

    private static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(
                work, task -> Thread.ofPlatform().daemon().start(task));
    }
}
