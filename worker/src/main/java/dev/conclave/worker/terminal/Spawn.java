package dev.conclave.worker.terminal;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.conclave.worker.agent.FileNames;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Starts a program as the leader of a new session, with a terminal of its own, which a ProcessBuilder cannot. */
final class Spawn {
    private static final int O_RDWR = 2;
    private static final short SET_SIGNAL_DEFAULTS = 0x04;
    private static final short SET_SIGNAL_MASK = 0x08;
    private static final short SET_SESSION = 0x80;

    /** More than any of glibc's opaque structures takes. */
    private static final long OPAQUE_BYTES = 1024;

    /** For those that other threads open meanwhile. */
    private static final int SPARE_DESCRIPTORS = 64;

    private Spawn() {}

    /** Returns the process id. The program gets no descriptor of the worker's, and no signal that it ignores. */
    static int start(MemorySegment device, List<String> command, Path directory, Map<String, String> environment) {
        // Changing directory in the spawn itself takes a newer glibc than the worker asks for.
        var words = new ArrayList<>(List.of("/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", FileNames.text(directory)));
        words.addAll(command);
        List<String> variables = environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment actions = arena.allocate(OPAQUE_BYTES, Long.BYTES);
            Libc.ACTIONS_INIT.require(actions);
            try {
                Libc.ACTIONS_OPEN.require(actions, 0, device, O_RDWR, 0);
                Libc.ACTIONS_DUP.require(actions, 0, 1);
                Libc.ACTIONS_DUP.require(actions, 0, 2);
                for (int descriptor = highestDescriptor() + SPARE_DESCRIPTORS; descriptor > 2; descriptor--) {
                    int _ = Libc.ACTIONS_CLOSE.call(actions, descriptor);
                }
                MemorySegment pid = arena.allocate(JAVA_INT);
                Libc.SPAWN.require(
                        pid,
                        arena.allocateFrom(words.getFirst()),
                        actions,
                        attributes(arena),
                        strings(arena, words),
                        strings(arena, variables));
                return pid.get(JAVA_INT, 0);
            } finally {
                Libc.ACTIONS_DESTROY.require(actions);
            }
        }
    }

    /** The mask that is set is the one that the attributes start with, which is empty. */
    private static MemorySegment attributes(Arena arena) {
        MemorySegment attributes = arena.allocate(OPAQUE_BYTES, Long.BYTES);
        MemorySegment signals = arena.allocate(OPAQUE_BYTES, Long.BYTES);
        Libc.ATTRIBUTES_INIT.require(attributes);
        Libc.ALL_SIGNALS.require(signals);
        Libc.ATTRIBUTES_DEFAULTS.require(attributes, signals);
        Libc.ATTRIBUTES_FLAGS.require(attributes, (short) (SET_SESSION | SET_SIGNAL_DEFAULTS | SET_SIGNAL_MASK));
        return attributes;
    }

    private static MemorySegment strings(Arena arena, List<String> texts) {
        MemorySegment array = arena.allocate(ADDRESS, texts.size() + 1L);
        for (int i = 0; i < texts.size(); i++) {
            array.setAtIndex(ADDRESS, i, arena.allocateFrom(texts.get(i)));
        }
        return array;
    }

    private static int highestDescriptor() {
        return Stream.of(Objects.requireNonNullElse(new File("/proc/self/fd").list(), new String[0]))
                .mapToInt(Integer::parseInt)
                .max()
                .orElse(0);
    }
}
