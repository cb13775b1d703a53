package dev.conclave.worker;

import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Artifact;
import dev.conclave.worker.agent.Assignment;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FailureKind;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Patience;
import dev.conclave.worker.agent.Sandbox;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.answers.OutputSchema;
import dev.conclave.worker.json.Json;
import dev.conclave.worker.link.BridgeLink;
import dev.conclave.worker.link.Frames;
import dev.conclave.worker.link.SpooledTranscript;
import dev.conclave.worker.relay.Relay;
import dev.conclave.worker.workspace.Artifacts;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One attempt from start to end: wait for the assignment, run its driver, and deliver the messages and the verdict. */
public final class Worker {
    private final Sandbox sandbox;
    private final Timing timing;
    private final BridgeLink link;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean stopping;
    private volatile @Nullable Thread runner;

    public Worker(Sandbox sandbox, Timing timing) throws IOException {
        this.sandbox = sandbox;
        this.timing = timing;
        link = new BridgeLink(sandbox);
    }

    /** Returns the exit status: 0 once the verdict is acknowledged. */
    public int run() {
        runner = Thread.currentThread();
        try (link;
                var relay = Relay.open(sandbox, timing.gatewayPatience())) {
            link.open(this::giveUp);
            Json.warmUp();
            try {
                attend(link.awaitAssignment(), relay.port());
                return 0;
            } catch (InterruptedException e) {
                link.flush(timing.stopGrace());
                return 1;
            }
        } catch (IOException | UncheckedIOException | InterruptedException e) {
            System.err.println("The worker gives up. " + e);
            return 1;
        } finally {
            ended.countDown();
        }
    }

    /** Stops the agent and sends what is spooled. There is no verdict, since only the manager knows the reason. */
    public void stop() {
        Thread thread = runner;
        if (thread == null || ended.getCount() == 0) {
            return;
        }
        stopping = true;
        thread.interrupt();
        try {
            new Patience(timing.stopGrace().multipliedBy(3)).await(ended);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void giveUp(String reason) {
        System.err.println("The worker gives up. " + reason);
        stopping = true;
        requireNonNull(runner).interrupt();
    }

    private void attend(Assignment assignment, int port) throws IOException, InterruptedException {
        var transcript = new SpooledTranscript(link, assignment.limits());
        Outcome outcome;
        try {
            Driver driver = Drivers.named(assignment.driver());
            outcome = driver.run(Workspace.prepare(sandbox, assignment, port, transcript, timing));
            String schema = assignment.outputSchema();
            if (schema != null) {
                outcome = OutputSchema.check(schema, outcome);
            }
        } catch (SetupException e) {
            outcome = Outcome.failed(FailureKind.SANDBOX, String.valueOf(e.getMessage()));
        } catch (IOException | RuntimeException e) {
            outcome = Outcome.failed(FailureKind.SANDBOX, "The worker could not run the agent: " + e);
        }
        if (stopping) {
            throw new InterruptedException();
        }
        List<Artifact> artifacts = Artifacts.collect(sandbox.out(), assignment.limits(), transcript);
        link.deliver(Frames.verdict(transcript.fault().orElse(outcome), assignment.limits()), artifacts);
    }
}
