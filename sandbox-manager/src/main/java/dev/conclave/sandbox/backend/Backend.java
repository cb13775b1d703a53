package dev.conclave.sandbox.backend;

import dev.conclave.schemas.BackendState;
import dev.conclave.schemas.SandboxSpec;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One way to make sandboxes. A backend <em>holds</em> a sandbox from when it starts or adopts it until that is removed.
 * Any thread may call it, and a call that fails throws {@link SandboxException}.
 */
public interface Backend extends AutoCloseable {
    /** The most processes and threads in one sandbox. */
    int MAX_PROCESSES = 4096;

    String alias();

    /** Really tries the backend. It never throws: what is wrong, and the fix, is in the state. */
    BackendState probe();

    /** Fetches what such a sandbox needs. Callers share the work, and any of them may stop waiting for it. */
    default CompletableFuture<Void> prepare(SandboxSpec spec, Consumer<String> progress) {
        return CompletableFuture.completedFuture(null);
    }

    /** Where a process in a sandbox finds the worker's runtime. */
    String runtimeFolder();

    /** Starts a sandbox that has been prepared. Nothing is left of one that fails to start. */
    Sandbox start(SandboxLaunch launch);

    /** Takes over a sandbox, running or not, that an earlier manager of this node started. */
    Optional<Sandbox> adopt(String sandboxId);

    /** Removes whatever this node has left behind that is not held. */
    void sweep();

    /** Lets go of the sandboxes that can be adopted later, and removes those that cannot. */
    @Override
    void close();
}
