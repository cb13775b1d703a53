package dev.conclave.worker.terminal;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.invoke.MethodHandle;

/** The functions of glibc that a pseudo-terminal needs, and that Java has no API for. */
enum Libc {
    OPEN_PT("posix_openpt", JAVA_INT),
    UNLOCK_PT("unlockpt", JAVA_INT),
    PTS_NAME("ptsname_r", JAVA_INT, ADDRESS, JAVA_LONG),
    GET_MODES("tcgetattr", JAVA_INT, ADDRESS),
    SET_MODES("tcsetattr", JAVA_INT, JAVA_INT, ADDRESS),
    IOCTL("ioctl", JAVA_INT, JAVA_LONG, ADDRESS),
    POLL("poll", ADDRESS, JAVA_LONG, JAVA_INT),
    READ("read", JAVA_INT, ADDRESS, JAVA_LONG),
    WRITE("write", JAVA_INT, ADDRESS, JAVA_LONG),
    CLOSE("close", JAVA_INT),
    WAIT("waitpid", JAVA_INT, ADDRESS, JAVA_INT),
    SPAWN("posix_spawn", ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS, ADDRESS),
    ACTIONS_INIT("posix_spawn_file_actions_init", ADDRESS),
    ACTIONS_OPEN("posix_spawn_file_actions_addopen", ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
    ACTIONS_DUP("posix_spawn_file_actions_adddup2", ADDRESS, JAVA_INT, JAVA_INT),
    ACTIONS_CLOSE("posix_spawn_file_actions_addclose", ADDRESS, JAVA_INT),
    ACTIONS_DESTROY("posix_spawn_file_actions_destroy", ADDRESS),
    ATTRIBUTES_INIT("posix_spawnattr_init", ADDRESS),
    ATTRIBUTES_FLAGS("posix_spawnattr_setflags", ADDRESS, JAVA_SHORT),
    ATTRIBUTES_DEFAULTS("posix_spawnattr_setsigdefault", ADDRESS, ADDRESS),
    ALL_SIGNALS("sigfillset", ADDRESS);

    private final String symbol;

    @SuppressWarnings("ImmutableEnumChecker") // A method handle is immutable.
    private final MethodHandle function;

    /** Each result is read as an int. That of a read or a write is wider, but never larger than a packet. */
    @SuppressWarnings("restricted")
    Libc(String symbol, MemoryLayout... parameters) {
        this.symbol = symbol;
        Linker linker = Linker.nativeLinker();
        Linker.Option[] options =
                symbol.equals("ioctl") ? new Linker.Option[] {Linker.Option.firstVariadicArg(2)} : new Linker.Option[0];
        function = linker.downcallHandle(
                linker.defaultLookup().findOrThrow(symbol), FunctionDescriptor.of(JAVA_INT, parameters), options);
    }

    int call(Object... arguments) {
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("Could not call " + symbol, e);
        }
    }

    /** For a function that gives zero when it succeeds. */
    void require(Object... arguments) {
        int result = call(arguments);
        if (result != 0) {
            throw new IllegalStateException(symbol + " gave " + result);
        }
    }
}
