package dev.conclave.worker.builtin.gateway;

import dev.conclave.worker.agent.PausableDeadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Waits for a read on another thread. A read ignores interrupts, and the worker is stopped by one. */
public final class Blocking {
    private Blocking() {}

    /**
     * Runs the work, which is left to itself if the wait ends first.
     *
     * @param limit does not run while the sandbox is paused
     * @throws InterruptedIOException when the limit has passed
     */
    public static <T> T call(Duration limit, Callable<T> work) throws IOException, InterruptedException {
        var done = new CountDownLatch(1);
        var task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().name("builtin-read").start(() -> {
            task.run();
            done.countDown();
        });
        if (!new PausableDeadline(limit).await(done)) {
            throw new InterruptedIOException("There was no answer within " + limit.toSeconds() + " s.");
        }
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        }
    }
}
