package dev.conclave.worker.process;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches one program until it exits, lingers after its result, or prints too much. */
public final class AgentProcess {
    private static final int KILLED = 128 + 9;
    private static final int ERROR_CHARACTERS = 2000;

    private final Session session;
    private final BridgeLimits limits;
    private final Dialect dialect;
    private final CountDownLatch drained = new CountDownLatch(2);
    private final AtomicLong printed = new AtomicLong();
    private final AtomicInteger busyReaders = new AtomicInteger();
    private final AtomicReference<Optional<PausableDeadline>> lingering = new AtomicReference<>(Optional.empty());
    private final StringBuilder errors = new StringBuilder();
    private volatile @Nullable Throwable fault;
    private volatile boolean judged;

    private AgentProcess(Session session, Dialect dialect) {
        this.session = session;
        this.limits = session.assignment().limits();
        this.dialect = dialect;
    }

    public static Outcome run(Session session, ProgramLaunch launch, Dialect dialect)
            throws IOException, InterruptedException {
        if (session.assignment().isLocal()) {
            throw new SetupException("An agent with 'environment: local' has no sandbox, so it may run no program.");
        }
        return new AgentProcess(session, dialect).run(launch);
    }

    private Outcome run(ProgramLaunch launch) throws IOException, InterruptedException {
        MemoryKills kills = MemoryKills.fromNow(Path.of("/"));
        Process process = dialect instanceof DuplexDialect
                ? launch.builder(session.directory(), session.scratch()).start()
                : launch.start(session);
        boolean exited;
        try (InputWriter _ = talkTo(process)) {
            read(process.getInputStream(), "agent-output", this::onOutput);
            read(process.getErrorStream(), "agent-errors", this::onError);
            exited = watch(process);
        } finally {
            ProcessTree.ofAgent(session, List.of(process.toHandle()))
                    .end(session.timing().stopGrace());
            drain();
        }
        if (fault != null) {
            return Outcome.failed(FailureKind.SANDBOX, "The worker could not read the agent's output: " + fault);
        }
        if (mustStop()) {
            return limits.tooMuchOutput();
        }
        var exit = new Exit(exited ? process.exitValue() : null, lastErrors());
        if (exited && process.exitValue() == KILLED && kills.haveHappened()) {
            return exit.unexplained(
                    FailureKind.OUT_OF_MEMORY,
                    "The agent was killed for using too much memory. Raise the profile's sandbox.memory_mb.");
        }
        synchronized (dialect) {
            return dialect.verdict(exit);
        }
    }

    private @Nullable InputWriter talkTo(Process process) {
        if (!(dialect instanceof DuplexDialect duplex)) {
            return null;
        }
        var input = new InputWriter(process.getOutputStream());
        duplex.open(input);
        return input;
    }

    /** True if the program exited by itself. */
    private boolean watch(Process process) throws InterruptedException {
        while (true) {
            Optional<PausableDeadline> grace = requireNonNull(lingering.get());
            long start = System.nanoTime();
            if (process.waitFor(50, TimeUnit.MILLISECONDS)) {
                return true;
            }
            if (grace.isPresent() && busyReaders.get() == 0) {
                grace.get().spendSince(start);
            }
            if (mustStop() || (grace.isPresent() && grace.get().isSpent())) {
                return false;
            }
        }
    }

    private void drain() throws InterruptedException {
        try {
            PausableDeadline.awaitUnlessIdle(drained, session.timing().stopGrace(), () -> busyReaders.get() > 0);
        } finally {
            judged = true;
        }
    }

    private boolean mustStop() {
        return printed.get() > limits.outputBytes() || session.transcript().isFull() || fault != null;
    }

    private void read(InputStream stream, String name, Consumer<Line> lines) {
        Thread.ofPlatform().daemon().name(name).start(() -> {
            try (stream) {
                var reader = new LineReader(limits.lineBytes(), lines);
                byte[] chunk = new byte[64 * 1024];
                for (int length = stream.read(chunk); length >= 0 && !judged; length = stream.read(chunk)) {
                    printed.addAndGet(length);
                    if (mustStop()) {
                        return;
                    }
                    int filled = length;
                    whileBusy(() -> reader.accept(chunk, filled));
                }
                whileBusy(reader::finish);
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                fault = e;
            } finally {
                drained.countDown();
            }
        });
    }

    /** A reader that waits for the bridge holds the agent up, which must not count against it. */
    private void whileBusy(Runnable work) {
        busyReaders.incrementAndGet();
        try {
            work.run();
        } finally {
            busyReaders.decrementAndGet();
        }
    }

    private void onOutput(Line line) {
        Dialect.Progress progress;
        synchronized (dialect) {
            progress = dialect.onLine(line);
        }
        if (progress == Dialect.Progress.CONCLUDED) {
            lingering.set(Optional.of(new PausableDeadline(session.timing().linger())));
        } else if (progress == Dialect.Progress.EXHAUSTED) {
            lingering.set(Optional.of(new PausableDeadline(Duration.ZERO)));
        } else if (progress == Dialect.Progress.WORKING) {
            lingering.set(Optional.empty());
        }
    }

    private void onError(Line line) {
        synchronized (errors) {
            errors.append(line.text()).append('\n');
            if (errors.length() > 8 * ERROR_CHARACTERS) {
                errors.delete(0, errors.length() - 2 * ERROR_CHARACTERS);
            }
        }
        session.transcript().add(line.as(AgentMessage.Kind.STDERR));
    }

    private String lastErrors() {
        synchronized (errors) {
            return WordClipper.tail(errors.toString(), ERROR_CHARACTERS);
        }
    }
}
