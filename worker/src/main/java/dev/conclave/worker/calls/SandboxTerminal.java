package dev.conclave.worker.calls;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.protocol.Packet;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.link.CallConnection;
import dev.conclave.worker.process.ProgramLaunch;
import dev.conclave.worker.terminal.Size;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The sandbox's one terminal. Whoever attaches gets the program that runs in it, or else a new one: the shell driver's
 * command the first time, and otherwise an interactive shell.
 */
public final class SandboxTerminal {
    private final Session session;
    private final CompletableFuture<Integer> firstExit = new CompletableFuture<>();

    private @Nullable TerminalProgram program;
    private boolean started;
    private boolean hungUp;

    SandboxTerminal(Session session) {
        this.session = session;
    }

    /** The exit status of its first program. It fails with a {@link SetupException} if that could not start. */
    public CompletableFuture<Integer> firstExit() {
        return firstExit;
    }

    /** Starts the first program with nobody attached. */
    public synchronized void start() {
        if (!started) {
            var _ = launch(Size.USUAL, null);
        }
    }

    /** Passes the caller's keys on, until the caller or the program has gone. */
    void attach(CallConnection line, JsonFields request) throws IOException, InterruptedException {
        TerminalProgram attached;
        try {
            attached = programFor(line, sizeIn(request.object("size")), request.isTrue("replay"));
        } catch (SetupException e) {
            try {
                line.write(Packet.OUTPUT, e.getMessage() + "\r\n");
                line.writeExit(Execution.NOT_STARTED);
                line.awaitHangUp();
            } finally {
                // Only now, since the end of the attempt would cut the caller off.
                firstExit.completeExceptionally(e);
            }
            return;
        }
        try {
            while (true) {
                Packet packet = line.read();
                if (packet.type() == Packet.INPUT) {
                    attached.type(line, packet.payload());
                } else if (packet.type() == Packet.RESIZE) {
                    attached.resize(
                            sizeIn(JsonFields.of(WorkerJson.parse(packet.text()).orElse(null))));
                }
            }
        } finally {
            attached.detach(line);
        }
    }

    /** Closes it for good, and gives the process that may yet have to be killed. */
    List<ProcessHandle> hangUp() throws InterruptedException {
        TerminalProgram last;
        synchronized (this) {
            hungUp = true;
            last = program;
        }
        return last == null ? List.of() : last.hangUp().stream().toList();
    }

    private synchronized TerminalProgram programFor(CallConnection line, Size size, boolean replay) throws IOException {
        if (!hungUp && program != null && program.attach(line, size, replay)) {
            return program;
        }
        if (hungUp || (started && session.assignment().endsWithTerminal())) {
            throw new IOException("The shell has ended");
        }
        return launch(size, line);
    }

    private TerminalProgram launch(Size size, @Nullable CallConnection viewer) {
        CompletableFuture<Integer> exit = started ? new CompletableFuture<>() : firstExit;
        ProgramLaunch next = nextLaunch();
        started = true;
        program = TerminalProgram.start(session, next, size, viewer, exit);
        return program;
    }

    private ProgramLaunch nextLaunch() {
        var environment = new HashMap<>(session.environment());
        WorkerAssignment assignment = session.assignment();
        // Every terminal of today understands this one, and every image knows it, which is not so for their own names.
        environment.put("TERM", assignment.env().getOrDefault("TERM", "xterm-256color"));
        if (!started && assignment.isShell() && !assignment.command().isEmpty()) {
            return new ProgramLaunch(assignment.command(), environment, "");
        }
        boolean bash = new ProgramLaunch(List.of("bash"), environment, "")
                .findProgram(session.directory())
                .isPresent();
        // So that nobody takes it for a shell on their own machine.
        environment.putIfAbsent("PS1", bash ? "conclave:\\w\\$ " : "conclave$ ");
        return new ProgramLaunch(List.of(bash ? "bash" : "sh"), environment, "");
    }

    private static Size sizeIn(JsonFields json) {
        return new Size(
                requireNonNullElse(json.integer("rows"), Size.USUAL.rows()),
                requireNonNullElse(json.integer("columns"), Size.USUAL.columns()));
    }
}
