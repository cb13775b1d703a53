package dev.conclave.worker.calls;

import dev.conclave.protocol.Packet;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.link.CallConnection;
import dev.conclave.worker.process.ProgramLaunch;
import dev.conclave.worker.terminal.Pty;
import dev.conclave.worker.terminal.Recorder;
import dev.conclave.worker.terminal.Size;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/** A program in the terminal. It has one viewer at most, and runs on, recorded, when it has none. */
final class TerminalProgram {
    private static final int BACKLOG_BYTES = 16 * 1024;

    /** Far more than the kernel holds for a terminal. Anything past it comes from a process in the background. */
    private static final int LAST_OUTPUT_BYTES = 256 * 1024;

    /** The attempt ends with the program, and then a slow viewer would miss its last output. */
    private static final Duration LAST_OUTPUT_PATIENCE = Duration.ofSeconds(30);

    private final Pty pty;
    private final Recorder recorder;
    private final Duration grace;
    private final CountDownLatch closed = new CountDownLatch(1);
    private final CountDownLatch left = new CountDownLatch(1);

    private byte[] backlog = {};
    private volatile boolean exited;
    private volatile boolean hungUp;
    private volatile @Nullable CallConnection viewer;

    private TerminalProgram(Pty pty, Recorder recorder, Duration grace, @Nullable CallConnection viewer) {
        this.pty = pty;
        this.recorder = recorder;
        this.grace = grace;
        this.viewer = viewer;
    }

    static TerminalProgram start(
            Session session,
            ProgramLaunch launch,
            Size size,
            @Nullable CallConnection viewer,
            CompletableFuture<Integer> exit) {
        Pty pty = Pty.start(launch.words(session.directory()), session.directory(), launch.environment(), size);
        var program = new TerminalProgram(
                pty, new Recorder(session.transcript(), size), session.timing().stopGrace(), viewer);
        Thread.ofPlatform().daemon().name("terminal").start(() -> {
            try {
                program.run().ifPresent(exit::complete);
            } catch (InterruptedException | RuntimeException e) {
                exit.completeExceptionally(e);
            }
        });
        return program;
    }

    /** Takes the place of the present viewer. False if the program has exited. */
    boolean attach(CallConnection line, Size size, boolean replay) throws IOException {
        CallConnection earlier = viewer;
        if (earlier != null) {
            // Before the lock, which a write to a viewer that has stalled may hold.
            earlier.close();
        }
        synchronized (this) {
            if (exited) {
                return false;
            }
            line.write(Packet.OUTPUT, backlog, replay ? backlog.length : 0);
            viewer = line;
        }
        resize(size);
        return true;
    }

    void detach(CallConnection line) {
        line.close();
        synchronized (this) {
            if (line.equals(viewer)) {
                viewer = null;
                if (exited) {
                    left.countDown();
                }
            }
        }
    }

    /** Waits while the program reads nothing, for as long as the line is its viewer. */
    void type(CallConnection line, byte[] keys) throws InterruptedException {
        for (int sent = 0; sent < keys.length && !exited && line.equals(viewer); ) {
            sent += pty.write(keys, sent);
        }
    }

    void resize(Size size) {
        recorder.resize(size);
        pty.resize(size);
    }

    /** Closes the terminal, which the kernel tells the program with SIGHUP. Gives its process, if that lives. */
    Optional<ProcessHandle> hangUp() throws InterruptedException {
        hungUp = true;
        boolean _ = new PausableDeadline(grace).await(closed);
        return exited ? Optional.empty() : pty.process();
    }

    private OptionalInt run() throws InterruptedException {
        OptionalInt status = OptionalInt.empty();
        try (pty;
                recorder) {
            byte[] chunk = new byte[Packet.MOST_BYTES];
            for (int room = LAST_OUTPUT_BYTES; room > 0 && !hungUp; ) {
                int length = pty.read(chunk);
                show(chunk, length);
                recorder.accept(chunk, length);
                if (status.isEmpty()) {
                    status = pty.exitStatus();
                } else {
                    room = length == 0 ? 0 : room - length;
                }
            }
        } finally {
            closed.countDown();
        }
        if (status.isPresent() && tellExit(status.getAsInt())) {
            boolean _ = new PausableDeadline(LAST_OUTPUT_PATIENCE).await(left);
        }
        return status;
    }

    private synchronized void show(byte[] chunk, int length) {
        if (length == 0) {
            return;
        }
        byte[] all = Arrays.copyOf(backlog, backlog.length + length);
        System.arraycopy(chunk, 0, all, backlog.length, length);
        backlog = Arrays.copyOfRange(all, Math.max(0, all.length - BACKLOG_BYTES), all.length);
        CallConnection line = viewer;
        try {
            if (line != null) {
                line.write(Packet.OUTPUT, chunk, length);
            }
        } catch (IOException hungUpOn) {
            viewer = null;
        }
    }

    /** True if a viewer was told. */
    private synchronized boolean tellExit(int status) {
        exited = true;
        CallConnection line = viewer;
        try {
            if (line != null) {
                line.writeExit(status);
            }
            return line != null;
        } catch (IOException hungUpOn) {
            return false;
        }
    }
}
