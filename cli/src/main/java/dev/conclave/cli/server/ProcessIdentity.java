package dev.conclave.cli.server;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;

/**
 * A process, told apart by its start time from a later one that has the same pid.
 *
 * @param startTime comparable only for equality
 */
record ProcessIdentity(long pid, String startTime) {
    private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
    private static final int START_TIME_FIELD = 19;

    /** The process that now has the pid, unless it has ended. */
    static Optional<ProcessIdentity> of(long pid) {
        Optional<String> startTime = Files.exists(BOOT_ID)
                ? startTicks(pid)
                : ProcessHandle.of(pid)
                        .flatMap(process -> process.info().startInstant())
                        .map(Instant::toString);
        return startTime.map(time -> new ProcessIdentity(pid, time));
    }

    boolean isAlive() {
        return of(pid).filter(now -> now.startTime.equals(startTime)).isPresent();
    }

    /** Sends SIGTERM, if the pid is still this process's. */
    void terminate() {
        ProcessHandle.of(pid).filter(process -> isAlive()).ifPresent(ProcessHandle::destroy);
    }

    /** The JDK's start time moves when the clock is set, and it counts a zombie as alive; the kernel's does neither. */
    private static Optional<String> startTicks(long pid) {
        try {
            String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), StandardCharsets.ISO_8859_1);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
            return fields[0].equals("Z")
                    ? Optional.empty()
                    : Optional.of(Files.readString(BOOT_ID).strip() + "+" + fields[START_TIME_FIELD]);
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
