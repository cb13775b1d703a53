package dev.conclave.sandbox.kubernetes;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox that is a pod. A thread of its own makes the pod, and follows it until it has ended. */
final class PodSandbox implements Sandbox {
    private static final Logger LOG = LoggerFactory.getLogger(PodSandbox.class);
    private static final int KILLED = 137;
    private static final Duration RETRY = Duration.ofSeconds(2);
    private static final Duration KILL_PATIENCE = Duration.ofSeconds(5);

    /** A registry that is busy, or a node's own limit on pulls, is no fault of the image. */
    private static final Duration PULL_PATIENCE = Duration.ofMinutes(1);

    /** A process that forks meanwhile is caught by the next round. The pod's first process is not the sandbox's. */
    private static final String STOP_ALL = """
            for round in 1 2 3 4 5 6 7 8 9 10; do
              kill -STOP -1; awake=
              for process in /proc/[0-9]*; do
                case $process in /proc/1 | /proc/$$) continue ;; esac
                read -r line <$process/stat && case ${line##*) } in [RS]*) awake=1 ;; esac
              done
              [ -n "$awake" ] || exit 0
              sleep 0.05
            done; exit 1""";

    /** {@code creation} is run until it succeeds, and is null for a pod that exists. */
    record Origin(String name, String image, @Nullable Runnable creation) {}

    private final ClusterClient cluster;
    private final Origin origin;
    private final Runnable onRemoval;
    private final CompletableFuture<Void> running = new CompletableFuture<>();
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();
    private final Semaphore changed = new Semaphore(0);
    private final ReentrantLock creating = new ReentrantLock();
    private final Thread follower = Thread.ofVirtual().name("pod").unstarted(this::follow);
    private volatile @Nullable Pod pod;
    private volatile boolean deleted;
    private volatile boolean killed;
    private volatile @Nullable String obstacle;
    private volatile Consumer<String> progress = _ -> {};

    PodSandbox(ClusterClient cluster, Origin origin, Runnable onRemoval) {
        this.cluster = cluster;
        this.origin = origin;
        this.onRemoval = onRemoval;
    }

    void begin() {
        follower.start();
    }

    /** The manager is stopping, and leaves the pod to the next. */
    void letGo() {
        follower.interrupt();
    }

    void onChange(Pod latest, boolean isDeleted) {
        pod = latest;
        deleted |= isDeleted;
        changed.release();
    }

    @Override
    public String id() {
        return origin.name();
    }

    @Override
    public Optional<Image> image() {
        return Optional.ofNullable(pod).map(Pod::getStatus).stream()
                .flatMap(status -> status.getContainerStatuses().stream())
                .map(container -> new Image(
                        origin.image(),
                        requireNonNullElse(container.getImageID(), "").replaceFirst(".*@", "")))
                .findFirst();
    }

    @Override
    public CompletableFuture<Void> running(Consumer<String> listener) {
        progress = listener;
        Optional.ofNullable(obstacle).filter(_ -> !running.isDone()).ifPresent(listener);
        return running;
    }

    @Override
    public CompletableFuture<Exit> exit() {
        return exit;
    }

    @Override
    public void pause() {
        signal(STOP_ALL, "paused");
    }

    @Override
    public void resume() {
        signal("kill -CONT -1", "resumed");
    }

    /** A pod that is out of reach gets no signal, which the kill that follows makes up for. */
    @Override
    public void terminate() {
        trySignal("read -r main <" + PodDesign.MAIN_PID + " && kill -TERM $main");
    }

    /** A signal is quicker than a deletion, and is confirmed. Where it does not get through, the pod is deleted. */
    @Override
    public void kill() {
        killed = true;
        changed.release();
        trySignal("kill -KILL -1");
        if (!running.isDone() || !endsWithin(KILL_PATIENCE)) {
            delete();
            end(new Exit(KILLED, false, ""));
        }
    }

    @Override
    public void remove() {
        try {
            delete();
        } catch (SandboxException e) {
            LOG.atWarn()
                    .addKeyValue("id", id())
                    .addKeyValue("cause", e.getMessage())
                    .log("Could not delete a pod, and will try again");
        } finally {
            end(new Exit(KILLED, false, ""));
            onRemoval.run();
        }
    }

    private void follow() {
        try {
            create();
            long pullingUntil = System.nanoTime() + PULL_PATIENCE.toNanos();
            while (!exit.isDone()) {
                Pod latest = pod;
                PodState state = deleted
                        ? new PodState.Displaced("The agent's pod was deleted.")
                        : latest == null ? new PodState.Pending(null) : PodState.of(latest);
                if (!(state instanceof PodState.ImageFault)) {
                    pullingUntil = System.nanoTime() + PULL_PATIENCE.toNanos();
                }
                act(state, pullingUntil - System.nanoTime() < 0);
                boolean _ =
                        changed.tryAcquire(running.isDone() ? Long.MAX_VALUE : RETRY.toNanos(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException leftToTheNextManager) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            fail("The cluster refused the agent's pod: " + ClusterClient.reason(e));
        }
    }

    private void act(PodState state, boolean pulledTooLong) {
        switch (state) {
            case PodState.Pending(String reason) -> tell(reason);
            case PodState.ImageFault(String reason, boolean lasting) when lasting || pulledTooLong -> fail(reason);
            case PodState.ImageFault fault -> tell(fault.reason());
            case PodState.Running() -> running.complete(null);
            case PodState.Exited(int code, boolean outOfMemory, String output) ->
                end(new Exit(code, outOfMemory && !killed, output));
            case PodState.Displaced(String reason) -> end(new Exit(KILLED, false, reason.strip(), !killed));
            case PodState.Broken(String reason) -> fail(reason);
        }
    }

    private void create() throws InterruptedException {
        Runnable creation = origin.creation();
        while (creation != null && !tryToCreate(creation)) {
            boolean _ = changed.tryAcquire(RETRY.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** False if a quota is used up or the API server is away, which both pass. */
    private boolean tryToCreate(Runnable creation) {
        creating.lock();
        try {
            if (!killed) {
                creation.run();
            }
            return true;
        } catch (KubernetesClientException e) {
            String reason = ClusterClient.reason(e);
            boolean overQuota = reason.contains("exceeded quota") || reason.contains("status unknown for quota");
            if (!overQuota && e.getCode() / 100 == 4 && e.getCode() != 409 && e.getCode() != 429) {
                throw e;
            }
            tell((overQuota ? "The pod waits for the namespace's quota. " : "The pod waits for the cluster. ")
                    + reason);
            return false;
        } finally {
            creating.unlock();
        }
    }

    private void tell(@Nullable String reason) {
        if (reason != null && !reason.equals(obstacle)) {
            obstacle = reason;
            progress.accept(reason);
        }
    }

    private void fail(String reason) {
        running.completeExceptionally(new SandboxException(reason));
        end(new Exit(1, false, reason));
    }

    private void end(Exit how) {
        exit.complete(how);
        running.complete(null);
        changed.release();
    }

    private boolean endsWithin(Duration patience) {
        return exit.thenApply(_ -> true)
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Not while the pod is being made, or it could appear after its deletion. */
    private void delete() {
        creating.lock();
        try {
            killed = true;
            cluster.delete(id());
        } catch (KubernetesClientException e) {
            throw new SandboxException("The pod " + id() + " could not be deleted: " + ClusterClient.reason(e), e);
        } finally {
            creating.unlock();
        }
    }

    private void signal(String script, String done) {
        if (!trySignal(script) && !endsWithin(KILL_PATIENCE)) {
            throw new SandboxException("The pod " + id() + " could not be " + done
                    + ". The manager needs the right to pods/exec, and the node must answer.");
        }
    }

    private boolean trySignal(String script) {
        Pod latest = pod;
        if (latest != null && latest.getSpec().getNodeName() != null) {
            // Its processes start a moment before its status says so.
            var _ = running.exceptionally(_ -> null)
                    .completeOnTimeout(null, KILL_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                    .join();
        }
        try {
            return running.isDone() && !exit.isDone() && cluster.exec(id(), script);
        } catch (KubernetesClientException e) {
            LOG.atDebug()
                    .addKeyValue("id", id())
                    .addKeyValue("cause", ClusterClient.reason(e))
                    .log("Could not signal a pod");
            return false;
        }
    }
}
