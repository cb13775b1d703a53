package dev.conclave.cli.process;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.ToIntFunction;

/**
 * Holds the process open after Ctrl-C, SIGTERM or a hang-up, until the command has cancelled its run and seen it end.
 * Java reports those signals only by starting to shut down, so this is a shutdown hook.
 */
public final class Interruption {
    private static final long PATIENCE_SECONDS = 90;

    private final CompletableFuture<Boolean> requested = new CompletableFuture<>();
    private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();

    private Interruption() {}

    /**
     * Does the work and gives its exit status. If a signal comes meanwhile, the process ends with that status as soon
     * as the work is done, so the work must print its own failures.
     *
     * @param work is given a future that completes at the signal
     */
    public static int guard(ProcessEnvironment process, ToIntFunction<CompletableFuture<?>> work) {
        var interruption = new Interruption();
        var hook = new Thread(() -> interruption.holdExit(process), "interruption");
        Runtime.getRuntime().addShutdownHook(hook);
        int status = CommandFailure.FAILED;
        try {
            status = work.applyAsInt(interruption.requested);
            return status;
        } finally {
            interruption.exitStatus.complete(status);
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException ignored) {
                // The hook is running, and ends the process now that it has the status.
            }
        }
    }

    private void holdExit(ProcessEnvironment process) {
        requested.complete(true);
        try {
            Runtime.getRuntime().halt(exitStatus.get(PATIENCE_SECONDS, TimeUnit.SECONDS));
        } catch (TimeoutException | ExecutionException e) {
            process.warn("The run has not ended yet. Check on it with: conclave runs");
            Runtime.getRuntime().halt(CommandFailure.FAILED);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
