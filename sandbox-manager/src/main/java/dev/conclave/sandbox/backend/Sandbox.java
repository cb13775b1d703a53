package dev.conclave.sandbox.backend;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One sandbox with one main process, and all that this starts. Each call may be repeated, also after the exit. */
public interface Sandbox {
    /** The backend's name for it. */
    String id();

    /** What it was started from, where the backend uses images. */
    Optional<Image> image();

    /**
     * Completes once the main process runs, or with a {@link SandboxException} if it never will. A sandbox that has to
     * wait for room tells the listener why.
     */
    default CompletableFuture<Void> running(Consumer<String> progress) {
        return CompletableFuture.completedFuture(null);
    }

    /** Completes, and never exceptionally, once the main process and with it all others have ended. */
    CompletableFuture<Exit> exit();

    /** The size of the files that it has made. Zero where they are not on this node's disks. */
    default long diskBytes() throws InterruptedException {
        return 0;
    }

    /** Its processes and threads, where passing {@link Backend#MAX_PROCESSES} only makes a fork fail. Otherwise zero. */
    default long confinedProcesses() throws InterruptedException {
        return 0;
    }

    /** Returns once no process in it runs. */
    void pause();

    void resume();

    /** Sends SIGTERM to the main process alone. */
    void terminate();

    /** Returns once all its processes are dead, even if they were paused. */
    void kill();

    /** Kills it and removes its files. What cannot be removed now is left to {@link Backend#sweep}. */
    void remove();

    /** An image by the name that was asked for, and the digest that this stood for. */
    record Image(String name, String digest) {}

    /**
     * How a sandbox ended.
     *
     * @param code of the main process; 128 more than the signal if one killed it
     * @param outOfMemory whether it ended because of its memory limit
     * @param output the end of what the main process printed
     * @param displaced whether it was taken away for no fault of its own, so that another attempt may do better
     */
    record Exit(int code, boolean outOfMemory, String output, boolean displaced) {
        public Exit(int code, boolean outOfMemory, String output) {
            this(code, outOfMemory, output, false);
        }
    }
}
