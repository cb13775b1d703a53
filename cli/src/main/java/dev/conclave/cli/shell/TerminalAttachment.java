package dev.conclave.cli.shell;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.terminal.Keyboard;
import dev.conclave.cli.terminal.Tty;
import dev.conclave.client.Agent;
import dev.conclave.client.CallEnd;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ConclaveException;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Terminal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Joins this process's terminal to a sandbox's, through a restart of the server too, and leaves it as it was found. */
final class TerminalAttachment {
    /** The person has left, or a signal has come, and the program runs on. */
    static final CallEnd LEFT = new CallEnd("disconnected", null);

    private static final Set<String> WORTH_ANOTHER_TRY = Set.of("broken", "sandbox_ended");
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final long PAUSE_MILLIS = 250;

    /** A sandbox that hangs up is mostly ending, and then should not be called again meanwhile. */
    private static final long ENDING_MILLIS = 2000;

    private static final long SIZE_MILLIS = 100;

    /** Undoes what a program that was cut off may have set: colours, a hidden cursor, mouse, focus, paste, key modes. */
    private static final String PLAIN = "\033[0m\033[?25h\033[?1000l\033[?1002l\033[?1003l\033[?1006l\033[?1004l"
            + "\033[?2004l\033[?1l\033>\033[<u\033[>4m\0337\033[r\033[?1047l\0338\r\n";

    private final ConclaveClient client;
    private final String id;
    private final String agent;
    private final ProcessEnvironment process;
    private final Tty tty = new Tty();
    private final OutputStream screen = new FileOutputStream(FileDescriptor.out);
    private @Nullable Terminal terminal;
    private boolean over;
    private int attempt;

    TerminalAttachment(ConclaveClient client, String id, String agent, ProcessEnvironment process) {
        this.client = client;
        this.id = id;
        this.agent = agent;
        this.process = process;
    }

    /** Returns when the program has exited, the sandbox has gone, the person has left, or the future completes. */
    CallEnd attend(CompletableFuture<?> interrupted) {
        CallEnd end = LEFT;
        boolean raw = tty.enterRawMode();
        var keyboard = new Keyboard(process.in(), raw);
        CompletableFuture<?> stop = CompletableFuture.anyOf(interrupted, keyboard.left());
        Thread reader = Thread.ofPlatform().daemon().name("keyboard").start(() -> keyboard.readInto(this::type));
        boolean shown = false;
        try {
            while (!stop.isDone()) {
                Tty.Size size = tty.size();
                try (Terminal open = connect(size, shown, stop)) {
                    if (open == null) {
                        break;
                    }
                    shown = true;
                    end = follow(open, size, stop);
                }
                long pause = end.ending().equals("broken") ? PAUSE_MILLIS : ENDING_MILLIS;
                if (!WORTH_ANOTHER_TRY.contains(end.ending()) || waitFor(stop, pause)) {
                    break;
                }
            }
            return stop.isDone() ? LEFT : end;
        } finally {
            release(shown && end.exitCode() == null);
            reader.interrupt();
        }
    }

    /** Null if there is nothing to go back to, or no more wish to. The first try is not repeated. */
    private @Nullable Terminal connect(Tty.Size size, boolean again, CompletableFuture<?> stop) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                Terminal open = client.sandbox(id, agent).terminal(size.rows(), size.columns(), !again, screen);
                try {
                    greet(again);
                    return open;
                } catch (ConclaveException e) {
                    open.close();
                    throw e;
                }
            } catch (ConclaveException e) {
                if (again && e instanceof ProblemException problem && problem.status() == 409) {
                    return null;
                }
                if (!again || !e.isTemporary() || System.nanoTime() - deadline > 0) {
                    throw e;
                }
                if (waitFor(stop, PAUSE_MILLIS)) {
                    return null;
                }
            }
        }
    }

    private int presentAttempt() {
        return client.run(id).allAgents().stream()
                .filter(one -> one.name().equals(agent))
                .mapToInt(Agent::attempt)
                .findFirst()
                .orElse(0);
    }

    private void greet(boolean again) {
        int present = presentAttempt();
        if (again) {
            String news = present == attempt
                    ? "Connected again. Any output that was missed is in the logs."
                    : "The sandbox was lost, with all that was done in it. This is a fresh one.";
            process.err().append("\r\n[" + news + "]\r\n").flush();
        }
        attempt = present;
    }

    /** Java tells of no SIGWINCH, so the size is looked at. A thread of its own sends it, since sending may wait. */
    private CallEnd follow(Terminal open, Tty.Size first, CompletableFuture<?> stop) {
        use(open);
        CompletableFuture<CallEnd> end = open.end();
        Thread.ofPlatform().daemon().name("window").start(() -> {
            for (Tty.Size told = first; !waitFor(end, SIZE_MILLIS); ) {
                Tty.Size size = tty.size();
                if (!size.equals(told)) {
                    open.resize(size.rows(), size.columns());
                    told = size;
                }
            }
        });
        var _ = CompletableFuture.anyOf(end, stop).join();
        use(null);
        return end.getNow(LEFT);
    }

    private synchronized void use(@Nullable Terminal open) {
        terminal = open;
        notifyAll();
    }

    /** Keys wait for a connection, so that none is lost while there is none. */
    private void type(byte[] keys) {
        Terminal open;
        synchronized (this) {
            try {
                while (terminal == null && !over) {
                    wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            open = terminal;
        }
        if (open != null && keys.length > 0) {
            open.type(keys);
        }
    }

    private synchronized void release(boolean cutOff) {
        over = true;
        notifyAll();
        try {
            if (cutOff && process.outIsTerminal()) {
                screen.write(PLAIN.getBytes(US_ASCII));
            }
        } catch (IOException screenHasGone) {
            // Then there is nothing to tidy.
        } finally {
            tty.restore();
        }
    }

    /** True if the future is done within that time. */
    private static boolean waitFor(CompletableFuture<?> future, long millis) {
        return future.thenApply(_ -> true)
                .completeOnTimeout(false, millis, TimeUnit.MILLISECONDS)
                .join();
    }
}
