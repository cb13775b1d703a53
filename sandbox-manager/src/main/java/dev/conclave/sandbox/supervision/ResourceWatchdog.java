package dev.conclave.sandbox.supervision;

import dev.conclave.sandbox.backend.Backend;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.schemas.AgentFinished;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches one sandbox for what the kernel does not end it for: files, on which few file systems can put a quota, and a
 * full table of processes, against which an agent would spin until its time-out.
 */
final class ResourceWatchdog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ResourceWatchdog.class);
    private static final Duration SHORTEST_REST = Duration.ofSeconds(3);
    private static final Duration LONGEST_REST = Duration.ofSeconds(30);

    /** Many files take long to measure, which must not become the machine's main work. */
    private static final int REST_PER_WORK = 10;

    /** In a table that is kept full, some processes have always just ended. */
    private static final int NEARLY_FULL = Backend.MAX_PROCESSES - 32;

    private final Sandbox sandbox;
    private final long mostBytes;
    private final Thread thread;
    private volatile @Nullable AgentFinished excess;

    /** {@code onExcess} is run once, when {@link #excess} has something. */
    ResourceWatchdog(Sandbox sandbox, long mostBytes, Runnable onExcess) {
        this.sandbox = sandbox;
        this.mostBytes = mostBytes;
        thread = Thread.ofVirtual().name("gauge-" + sandbox.id()).start(() -> watch(onExcess));
    }

    /** How the attempt ends, once its sandbox has passed a limit. */
    Optional<AgentFinished> excess() {
        return Optional.ofNullable(excess);
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void watch(Runnable onExcess) {
        try {
            for (Duration rest = SHORTEST_REST; excess == null; rest = measure()) {
                Thread.sleep(rest);
            }
            onExcess.run();
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long to rest. */
    private Duration measure() throws InterruptedException {
        try {
            long start = System.nanoTime();
            long bytes = sandbox.diskBytes();
            long work = System.nanoTime() - start;
            if (bytes > mostBytes) {
                excess = ManagerOutcomes.broken(new SandboxException(
                        "The agent was stopped with %d MiB of files, past its limit of %d MiB. Raise limits.workspace_bytes to allow more."
                                .formatted(bytes >> 20, mostBytes >> 20)));
            } else if (sandbox.confinedProcesses() >= NEARLY_FULL) {
                excess = ManagerOutcomes.broken(new SandboxException(
                        "The agent was stopped at its limit of " + Backend.MAX_PROCESSES + " processes and threads."));
            }
            return Duration.ofNanos(Math.clamp(REST_PER_WORK * work, SHORTEST_REST.toNanos(), LONGEST_REST.toNanos()));
        } catch (RuntimeException e) {
            LOG.atDebug()
                    .addKeyValue("id", sandbox.id())
                    .addKeyValue("cause", SandboxException.reason(e))
                    .log("Could not measure a sandbox");
            return SHORTEST_REST;
        }
    }
}
