package dev.conclave.worker.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The count of processes that the kernel has killed for memory in the worker's control group, version 1 or 2. */
final class MemoryKills {
    private final List<Path> counters;
    private final long before;

    private MemoryKills(List<Path> counters) {
        this.counters = counters;
        before = count();
    }

    /** Starts to count, in the file system under that root. */
    static MemoryKills fromNow(Path root) {
        Path groups = root.resolve("sys/fs/cgroup");
        var counters = new ArrayList<Path>();
        for (String line : linesOf(root.resolve("proc/self/cgroup"))) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                counters.add(groups.resolve("." + fields[2]).resolve("memory.events"));
            } else if (fields.length == 3 && fields[1].contains("memory")) {
                counters.add(groups.resolve("memory" + fields[2]).resolve("memory.oom_control"));
            }
        }
        // In a container, its own group is mounted as the top one.
        counters.add(groups.resolve("memory.events"));
        counters.add(groups.resolve("memory/memory.oom_control"));
        return new MemoryKills(counters);
    }

    boolean haveHappened() {
        return count() > before;
    }

    private long count() {
        for (Path counter : counters) {
            for (String line : linesOf(counter)) {
                if (line.startsWith("oom_kill ")) {
                    return Long.parseLong(line.substring("oom_kill ".length()).strip());
                }
            }
        }
        return 0;
    }

    private static List<String> linesOf(Path file) {
        try {
            return Files.readAllLines(file);
        } catch (IOException absent) {
            return List.of();
        }
    }
}
