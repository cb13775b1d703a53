package dev.conclave.worker;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Timing;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.answers.OutputSchema;
import dev.conclave.worker.calls.CallDispatcher;
import dev.conclave.worker.checkout.Job;
import dev.conclave.worker.forge.ForgeAccess;
import dev.conclave.worker.inputs.ConversationArchive;
import dev.conclave.worker.inputs.InputFetcher;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.link.BridgeLink;
import dev.conclave.worker.link.FrameEncoder;
import dev.conclave.worker.link.SpooledTranscript;
import dev.conclave.worker.relay.Relay;
import dev.conclave.worker.shell.ShellDriver;
import dev.conclave.worker.workspace.Artifacts;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** One attempt from start to end: wait for the assignment, run its driver, and deliver the messages and the verdict. */
public final class Worker {
    /** Enough to stop the agent, and then to make and send its patch. */
    private static final int GRACES_TO_STOP = 8;

    /** A worker that was started for an agent has its assignment sooner than this. */
    private static final Duration IDLE_AFTER = Duration.ofMillis(100);

    private record StartedAgent(Driver driver, Session session) {}

    private final WorkerEnvironment sandbox;
    private final Timing timing;
    private final BridgeLink link;
    private final CallDispatcher calls;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile boolean stopping;
    private volatile @Nullable Thread runner;
    private @Nullable StartedAgent started;
    private boolean deliveringVerdict;

    public Worker(WorkerEnvironment sandbox, Timing timing) throws IOException {
        this.sandbox = sandbox;
        this.timing = timing;
        link = new BridgeLink(sandbox);
        calls = new CallDispatcher(sandbox);
    }

    /** Returns the exit status: 0 once the verdict is acknowledged. */
    public int run() {
        runner = Thread.currentThread();
        // The link's thread has the longest way to go, so it starts first.
        link.onCall(calls::answer);
        link.open(this::giveUp);
        try (link;
                var relay = Relay.open(sandbox, timing.gatewayPatience())) {
            WorkerJson.warmUp();
            try {
                attend(awaitAssignment(relay.port()), relay.port());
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

    /**
     * Stops the agent, and sends its patch and what is spooled. There is no verdict, since only the manager knows the
     * reason. An agent that has ended by itself, as one does when its budget is spent, still has all of it delivered.
     */
    public void stop() {
        Thread thread = runner;
        if (thread == null || ended.getCount() == 0) {
            return;
        }
        synchronized (this) {
            stopping = true;
            if (!deliveringVerdict) {
                thread.interrupt();
            }
        }
        try {
            new PausableDeadline(timing.stopGrace().multipliedBy(GRACES_TO_STOP)).await(ended);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private WorkerAssignment awaitAssignment(int port) throws IOException, InterruptedException {
        WorkerAssignment atOnce = link.awaitAssignment(IDLE_AFTER);
        if (atOnce != null) {
            return atOnce;
        }
        WarmUp.perform(sandbox, port, timing);
        return link.awaitAssignment();
    }

    private void giveUp(String reason) {
        System.err.println("The worker gives up. " + reason);
        stopping = true;
        requireNonNull(runner).interrupt();
    }

    private void attend(WorkerAssignment assignment, int port) throws IOException, InterruptedException {
        var transcript = new SpooledTranscript(link, assignment.limits());
        Job job = null;
        Outcome outcome;
        Job.Product product = Job.Product.NONE;
        try {
            try (ForgeAccess forge = assignment.mayReachForge() ? ForgeAccess.open(sandbox, port, timing) : null) {
                Session session = Workspace.prepare(sandbox, assignment, port, transcript, link.inbox(), timing);
                job = Job.of(
                        sandbox, forge == null ? session : session.with(forge.environment()), forge, this::runAgent);
                calls.answerDiffsWith(job::writeChangesSoFar);
                outcome = job.run();
            } catch (IOException | RuntimeException e) {
                outcome = failure("The worker could not run the agent", e);
            }
            try {
                product = job == null || stopping ? product : job.product();
            } catch (IOException | RuntimeException e) {
                outcome = failure("The worker could not take the agent's changes", e);
            }
            commitToVerdict();
        } catch (InterruptedException e) {
            if (job != null) {
                salvage(job);
            }
            throw e;
        }
        List<OutputFile> artifacts = withConversation(
                Artifacts.collect(product.artifacts(), sandbox.out(), assignment.limits(), transcript));
        link.deliver(
                FrameEncoder.verdict(transcript.fault().orElse(outcome), product.changes(), assignment.limits()),
                artifacts);
    }

    private synchronized void commitToVerdict() throws InterruptedException {
        if (stopping) {
            throw new InterruptedException();
        }
        deliveringVerdict = true;
    }

    private Outcome runAgent(Session prepared) throws IOException, InterruptedException {
        Session session = prepared.assignment().hasInputsToFetch() ? InputFetcher.fetch(sandbox, prepared) : prepared;
        Outcome outcome;
        try {
            if (session.assignment().isShell()) {
                outcome = new ShellDriver(calls).run(session);
            } else {
                calls.serve(session);
                session.assignment().earlyMessages().forEach(session::delivered);
                Driver driver = Drivers.named(session.assignment().driver());
                started = new StartedAgent(driver, session);
                outcome = driver.run(session);
                session.inbox().take().forEach(session::missed);
            }
        } finally {
            calls.end();
        }
        String schema = session.assignment().outputSchema();
        return schema == null ? outcome : OutputSchema.check(schema, outcome);
    }

    /** It comes last, and takes only the room that the agent's own files have left. */
    private List<OutputFile> withConversation(List<OutputFile> others) {
        var files = new ArrayList<>(others);
        if (started != null) {
            BridgeLimits limits = started.session().assignment().limits();
            long room = files.size() < limits.artifacts()
                    ? limits.artifactBytes()
                            - files.stream().mapToLong(OutputFile::bytes).sum()
                    : 0;
            ConversationArchive.pack(started.driver(), started.session(), room).ifPresent(files::add);
        }
        return files;
    }

    private static Outcome failure(String what, Exception cause) {
        return Outcome.failed(
                FailureKind.SANDBOX,
                cause instanceof SetupException ? String.valueOf(cause.getMessage()) : what + ": " + cause);
    }

    /** An agent that ran out of time may have done most of the work. */
    private void salvage(Job job) throws InterruptedException {
        boolean _ = Thread.interrupted();
        try {
            Job.Product saved = job.salvage();
            List<OutputFile> files = withConversation(saved.artifacts());
            if (!files.isEmpty()) {
                link.offer(
                        FrameEncoder.salvage(saved.changes()),
                        files,
                        timing.stopGrace().multipliedBy(GRACES_TO_STOP));
            }
        } catch (IOException | RuntimeException e) {
            System.err.println("The agent's changes could not be saved. " + e);
        }
    }
}
