package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.display.LiveDisplay;
import dev.conclave.client.Approval;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.Event;
import dev.conclave.client.SteeringClient;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Asks at the terminal for each host that an agent waits for, one after another. */
final class ApprovalPrompt {
    private static final Duration POLL = Duration.ofMillis(100);

    private final ConclaveClient client;
    private final InputStream keyboard;
    private final LiveDisplay display;
    private final ExecutorService asker = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("approvals").factory());

    /** Set when someone has decided on some host, so that an open question may be over. */
    private final AtomicBoolean ruled = new AtomicBoolean();

    ApprovalPrompt(ConclaveClient client, InputStream keyboard, LiveDisplay display) {
        this.client = client;
        this.keyboard = keyboard;
        this.display = display;
    }

    void onEvent(Event event) {
        if (event.type().equals("approval.requested")) {
            asker.execute(() -> ask(Approval.of(event)));
        } else if (event.type().equals("control")) {
            ruled.set(true);
        }
    }

    private void ask(Approval question) {
        try {
            if (!isOpen(question)) {
                return;
            }
            // What was typed before the question is no answer to it.
            var _ = typed();
            display.setQuestion("Allow " + question.entry() + " for the rest of this run? [y/N]");
            while (keyboard.available() == 0) {
                if (ruled.getAndSet(false) && !isOpen(question)) {
                    return;
                }
                LockSupport.parkNanos(POLL.toNanos());
            }
            SteeringClient steering = client.steering(question.runId());
            var _ = typed().strip().matches("(?i)y|yes")
                    ? steering.allow(question.entry())
                    : steering.deny(question.entry());
        } catch (IOException | ConclaveException e) {
            display.warn(FailureHandler.messageOf(e));
        } finally {
            display.setQuestion(null);
        }
    }

    private boolean isOpen(Approval question) {
        return client.approvals().stream()
                .anyMatch(open ->
                        open.runId().equals(question.runId()) && open.entry().equals(question.entry()));
    }

    private String typed() throws IOException {
        return new String(keyboard.readNBytes(keyboard.available()), UTF_8);
    }
}
