package dev.conclave.sandbox.docker;

import com.github.dockerjava.api.async.ResultCallback;
import com.github.dockerjava.api.command.InspectContainerResponse.ContainerState;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.WaitResponse;
import dev.conclave.sandbox.backend.OutputTail;
import dev.conclave.sandbox.backend.Sandbox;
import dev.conclave.sandbox.backend.SandboxException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox that is a container. */
final class DockerSandbox implements Sandbox {
    private static final Logger LOG = LoggerFactory.getLogger(DockerSandbox.class);
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration RETRY = Duration.ofMillis(500);
    private static final int KILLED = 137;
    private static final int LINES_OF_OUTPUT = 100;

    private final Engine engine;
    private final String id;
    private final @Nullable Image image;
    private final BooleanSupplier abandoned;
    private final Runnable onRemoval;
    private final CompletableFuture<Exit> exit = new CompletableFuture<>();

    /** Watches the container until it has ended, or its backend has abandoned it. */
    DockerSandbox(Engine engine, String id, @Nullable Image image, BooleanSupplier abandoned, Runnable onRemoval) {
        this.engine = engine;
        this.id = id;
        this.image = image;
        this.abandoned = abandoned;
        this.onRemoval = onRemoval;
        Thread.ofVirtual().name("exit-" + id).start(this::watch);
    }

    static void removeOrLog(Engine engine, String container) {
        try {
            engine.client()
                    .removeContainerCmd(container)
                    .withForce(true)
                    .withRemoveVolumes(true)
                    .exec();
        } catch (NotFoundException e) {
            LOG.atDebug().addKeyValue("container", container).log("A container was gone already");
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("id", container)
                    .addKeyValue("cause", Engine.reason(e))
                    .log("Could not remove a container, and will try again");
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Optional<Image> image() {
        return Optional.ofNullable(image);
    }

    @Override
    public CompletableFuture<Exit> exit() {
        return exit;
    }

    @Override
    public long diskBytes() {
        return new ContainerUsage(engine, id).diskBytes();
    }

    @Override
    public long confinedProcesses() throws InterruptedException {
        return new ContainerUsage(engine, id).processes();
    }

    @Override
    public void pause() {
        call("pause", () -> engine.client().pauseContainerCmd(id).exec(), state -> isSet(state.getPaused()));
    }

    @Override
    public void resume() {
        call("resume", () -> engine.client().unpauseContainerCmd(id).exec(), state -> !isSet(state.getPaused()));
    }

    @Override
    public void terminate() {
        call(
                "signal",
                () -> engine.client().killContainerCmd(id).withSignal("TERM").exec(),
                _ -> false);
    }

    @Override
    public void kill() {
        if (!exit.isDone()) {
            // The engine thaws a paused container after the signal, and answers once it has ended.
            call("kill", () -> engine.client().killContainerCmd(id).exec(), _ -> false);
            exit.copy().orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
        }
    }

    @Override
    public void remove() {
        onRemoval.run();
    }

    /** Engines differ in how they refuse what is already so. The container's state says whether that was the case. */
    private void call(String verb, Runnable call, Predicate<ContainerState> alreadySo) {
        try {
            call.run();
        } catch (RuntimeException refusal) {
            try {
                if (state().filter(state -> isSet(state.getRunning()) && !alreadySo.test(state))
                        .isEmpty()) {
                    return;
                }
            } catch (RuntimeException e) {
                refusal.addSuppressed(e);
            }
            throw new SandboxException("Could not " + verb + " the container: " + Engine.reason(refusal), refusal);
        }
    }

    /** A wait that breaks proves nothing: the engine may be restarting with its containers alive. */
    private void watch() {
        long giveUp = System.nanoTime() + PATIENCE.toNanos();
        try {
            while (!abandoned.getAsBoolean()) {
                try {
                    Optional<ContainerState> state = state();
                    if (state.filter(now -> isSet(now.getRunning())).isEmpty()) {
                        exit.complete(state.map(this::exitOf)
                                .orElse(new Exit(KILLED, false, "Something else removed the container.")));
                        return;
                    }
                    try {
                        awaitStop();
                    } finally {
                        giveUp = System.nanoTime() + PATIENCE.toNanos();
                    }
                } catch (RuntimeException | ExecutionException e) {
                    if (giveUp - System.nanoTime() < 0) {
                        exit.complete(new Exit(KILLED, false, engine.unreachable(e)));
                        return;
                    }
                    Thread.sleep(RETRY);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void awaitStop() throws InterruptedException, ExecutionException {
        var stopped = new CompletableFuture<Void>();
        engine.client().waitContainerCmd(id).exec(new ResultCallback.Adapter<WaitResponse>() {
            @Override
            public void onError(Throwable cause) {
                stopped.completeExceptionally(cause);
                super.onComplete();
            }

            @Override
            public void onComplete() {
                stopped.complete(null);
                super.onComplete();
            }
        });
        stopped.get();
    }

    /** The engine's flag is also set when only a child was killed and the rest went on. */
    private Exit exitOf(ContainerState state) {
        int code = Objects.requireNonNullElse(state.getExitCodeLong(), (long) KILLED)
                .intValue();
        return new Exit(code, code == KILLED && isSet(state.getOOMKilled()), output());
    }

    private String output() {
        var tail = new OutputTail();
        var read = new CompletableFuture<String>();
        engine.client()
                .logContainerCmd(id)
                .withStdOut(true)
                .withStdErr(true)
                .withTail(LINES_OF_OUTPUT)
                .exec(new ResultCallback.Adapter<Frame>() {
                    @Override
                    public void onNext(Frame frame) {
                        tail.write(frame.getPayload(), 0, frame.getPayload().length);
                    }

                    @Override
                    public void onError(Throwable cause) {
                        onComplete();
                    }

                    @Override
                    public void onComplete() {
                        read.complete(tail.text());
                        super.onComplete();
                    }
                });
        return read.completeOnTimeout("", PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .join();
    }

    private Optional<ContainerState> state() {
        try {
            return Optional.of(engine.client().inspectContainerCmd(id).exec().getState());
        } catch (NotFoundException e) {
            return Optional.empty();
        }
    }

    private static boolean isSet(@Nullable Boolean flag) {
        return flag != null && flag;
    }
}
