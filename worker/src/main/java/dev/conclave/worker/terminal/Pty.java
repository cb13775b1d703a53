package dev.conclave.worker.terminal;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.conclave.worker.agent.SetupException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A program on a pseudo-terminal. No call waits for long, and the descriptor is used only under the lock, so that any
 * thread may close it. The constants are Linux's, and the same on x86-64 and Arm.
 */
public final class Pty implements AutoCloseable {
    /** O_RDWR, O_NOCTTY, O_NONBLOCK and O_CLOEXEC. */
    private static final int OPEN_FLAGS = 0x2 | 0x100 | 0x800 | 0x80000;

    private static final long TIOCSWINSZ = 0x5414;
    private static final int IUTF8 = 0x4000;
    private static final int WNOHANG = 1;
    private static final short POLLIN = 1;
    private static final short POLLOUT = 4;
    private static final int POLL_MILLIS = 100;
    private static final long NAME_BYTES = 128;
    private static final long TERMIOS_BYTES = 256;
    private static final Duration BREATH = Duration.ofMillis(10);

    private final int master;
    private int pid;
    private boolean closed;

    private Pty(int master) {
        this.master = master;
    }

    public static Pty start(List<String> command, Path directory, Map<String, String> environment, Size size) {
        int master = Libc.OPEN_PT.call(OPEN_FLAGS);
        if (master < 0) {
            throw new SetupException("The sandbox has no pseudo-terminal to give: /dev/ptmx cannot be opened.");
        }
        var pty = new Pty(master);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment device = arena.allocate(NAME_BYTES);
            Libc.UNLOCK_PT.require(master);
            Libc.PTS_NAME.require(master, device, NAME_BYTES);
            // Without this, a backspace would erase one byte of a character.
            MemorySegment modes = arena.allocate(TERMIOS_BYTES, Integer.BYTES);
            Libc.GET_MODES.require(master, modes);
            modes.set(JAVA_INT, 0, modes.get(JAVA_INT, 0) | IUTF8);
            Libc.SET_MODES.require(master, 0, modes);
            pty.resize(size);
            pty.pid = Spawn.start(device, command, directory, environment);
            return pty;
        } catch (IllegalStateException e) {
            pty.close();
            throw new SetupException("The terminal could not be started: " + e.getMessage() + ". It needs /bin/sh.");
        }
    }

    /** Waits briefly for output, and returns how much there was. */
    public int read(byte[] buffer) throws InterruptedException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(buffer.length);
            int length = transfer(Libc.READ, POLLIN, bytes, arena);
            MemorySegment.copy(bytes, JAVA_BYTE, 0, buffer, 0, length);
            return length;
        }
    }

    /** Waits briefly for room, and returns how many of the bytes from that offset on were taken. */
    public int write(byte[] keys, int offset) throws InterruptedException {
        try (Arena arena = Arena.ofConfined()) {
            return transfer(
                    Libc.WRITE, POLLOUT, arena.allocateFrom(JAVA_BYTE, keys).asSlice(offset), arena);
        }
    }

    /** The kernel tells the program, with SIGWINCH. */
    public synchronized void resize(Size size) {
        try (Arena arena = Arena.ofConfined()) {
            short none = 0;
            MemorySegment window =
                    arena.allocateFrom(JAVA_SHORT, (short) size.rows(), (short) size.columns(), none, none);
            int _ = closed ? 0 : Libc.IOCTL.call(master, TIOCSWINSZ, window);
        }
    }

    /** As a shell would give it, once the program has exited. It is given only once. */
    public OptionalInt exitStatus() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_INT);
            if (Libc.WAIT.call(pid, result, WNOHANG) == 0) {
                return OptionalInt.empty();
            }
            int status = result.get(JAVA_INT, 0);
            int signal = status & 0x7F;
            return OptionalInt.of(signal == 0 ? (status >> 8) & 0xFF : 128 + signal);
        }
    }

    public Optional<ProcessHandle> process() {
        return ProcessHandle.of(pid);
    }

    @Override
    public synchronized void close() {
        int _ = closed ? 0 : Libc.CLOSE.call(master);
        closed = true;
    }

    private int transfer(Libc function, short event, MemorySegment bytes, Arena arena) throws InterruptedException {
        MemorySegment wanted = arena.allocate(JAVA_INT, 2);
        wanted.set(JAVA_INT, 0, master);
        wanted.set(JAVA_SHORT, Integer.BYTES, event);
        if (Libc.POLL.call(wanted, 1L, POLL_MILLIS) == 0) {
            return 0;
        }
        int length;
        synchronized (this) {
            length = closed ? 0 : function.call(master, bytes, bytes.byteSize());
        }
        if (length <= 0) {
            // Nobody has the other end open, which every poll then reports at once.
            Thread.sleep(BREATH);
        }
        return Math.max(length, 0);
    }
}
