package dev.conclave.cli.terminal;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The modes and the size of this process's terminal, through the C library, since Java has no API for them. */
public final class Tty {
    public record Size(int rows, int columns) {}

    private static final Size USUAL = new Size(24, 80);

    /** The most that the server takes. */
    private static final int MOST_CELLS = 2000;

    private static final int INPUT = 0;
    private static final int AT_ONCE = 0;
    private static final long TIOCGWINSZ = 0x5413;
    private static final long TERMIOS_BYTES = 256;

    private final MethodHandle getModes = function("tcgetattr", FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));
    private final MethodHandle setModes =
            function("tcsetattr", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS));
    private final MethodHandle makeRaw = function("cfmakeraw", FunctionDescriptor.ofVoid(ADDRESS));
    private final MethodHandle ioctl = function(
            "ioctl", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS), Linker.Option.firstVariadicArg(2));

    private @Nullable MemorySegment saved;

    /** That of the first standard stream that is a terminal. */
    public Size size() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment window = arena.allocate(JAVA_SHORT, 4);
            for (int descriptor = 0; descriptor <= 2; descriptor++) {
                if (succeeds(ioctl, descriptor, TIOCGWINSZ, window) && cells(window, 0) * cells(window, 1) > 0) {
                    return new Size(cells(window, 0), cells(window, 1));
                }
            }
            return USUAL;
        }
    }

    /** Lets every key through as it is typed, Ctrl-C too. False if the input is no terminal. */
    public synchronized boolean enterRawMode() {
        MemorySegment before = Arena.ofAuto().allocate(TERMIOS_BYTES, Long.BYTES);
        if (!succeeds(getModes, INPUT, before)) {
            return false;
        }
        MemorySegment raw = Arena.ofAuto().allocate(TERMIOS_BYTES, Long.BYTES).copyFrom(before);
        boolean _ = succeeds(makeRaw, raw);
        saved = before;
        return succeeds(setModes, INPUT, AT_ONCE, raw);
    }

    public synchronized void restore() {
        if (saved != null) {
            // It fails only for a terminal that has been closed.
            boolean _ = succeeds(setModes, INPUT, AT_ONCE, saved);
            saved = null;
        }
    }

    private static int cells(MemorySegment window, int index) {
        return Math.min(Short.toUnsignedInt(window.getAtIndex(JAVA_SHORT, index)), MOST_CELLS);
    }

    @SuppressWarnings("restricted")
    private static MethodHandle function(String name, FunctionDescriptor form, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), form, options);
    }

    private static boolean succeeds(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments) instanceof Integer result && result == 0;
        } catch (Throwable e) {
            throw new IllegalStateException("The C library could not be called", e);
        }
    }
}
