package dev.conclave.worker.shell;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.calls.CallDispatcher;
import dev.conclave.worker.calls.SandboxTerminal;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Keeps a sandbox for a person. Its program starts when a terminal attaches, so that it has the right size and none of
 * its output is missed, and the attempt ends with it. With {@code options.detach}, a command starts at once, and the
 * attempt lasts until it is stopped.
 */
public final class ShellDriver implements Driver {
    private final CallDispatcher calls;

    public ShellDriver(CallDispatcher calls) {
        this.calls = calls;
    }

    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireKnownOptions();
        calls.serve(InteractiveAgentSetup.prepare(session));
        SandboxTerminal terminal = calls.terminal();
        if (!assignment.endsWithTerminal() && !assignment.command().isEmpty()) {
            terminal.start();
        }
        CompletableFuture<Integer> end =
                assignment.endsWithTerminal() ? terminal.firstExit() : new CompletableFuture<>();
        while (!session.transcript().isFull()) {
            try {
                return verdict(assignment, end.get(1, TimeUnit.SECONDS));
            } catch (TimeoutException stillRunning) {
                // Only to look at the transcript again.
            } catch (ExecutionException e) {
                return Outcome.failed(
                        FailureKind.SANDBOX,
                        String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()));
            }
        }
        return assignment.limits().tooMuchOutput();
    }

    /** The status of an interactive shell is only that of whatever was typed last. */
    private static Outcome verdict(WorkerAssignment assignment, int status) {
        boolean interactive = assignment.command().isEmpty();
        String text = "The " + (interactive ? "shell" : "command") + " exited with status " + status + ".";
        return status == 0 || interactive
                ? new Outcome.Succeeded(Answer.plain(text), status)
                : new Outcome.Failed(FailureKind.EXIT_CODE, text, status);
    }
}
