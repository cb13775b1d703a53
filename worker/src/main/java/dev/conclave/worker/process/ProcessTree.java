package dev.conclave.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Every process of one agent. One whose parent has exited is no longer a descendant: an ancestor of the worker adopts
 * it. Among those it is known by a variable that it inherited. One that also clears its variables ends with the sandbox.
 */
public final class ProcessTree {
    private static final Duration PAUSE = Duration.ofMillis(5);

    /** What {@code /proc/PID/stat} says. {@code started} is in clock ticks since boot. */
    private record Status(long pid, long parent, long started, boolean dead) {}

    private final List<ProcessHandle> roots;
    private final String mark;
    private final Set<ProcessHandle> members = new HashSet<>();

    /** The mark is {@code NAME=value}, which only these processes have. */
    public ProcessTree(List<ProcessHandle> roots, String mark) {
        this.roots = roots;
        this.mark = mark;
    }

    /** Those processes, and every orphan that has the session's variables. */
    public static ProcessTree ofAgent(Session session, List<ProcessHandle> roots) {
        return new ProcessTree(roots, "CONCLAVE_INPUT=" + session.environment().get("CONCLAVE_INPUT"));
    }

    /** Asks each process to stop, and kills those that are left after the grace. */
    public void end(Duration grace) throws InterruptedException {
        try {
            List<ProcessHandle> living = living();
            if (living.isEmpty()) {
                return;
            }
            living.forEach(ProcessHandle::destroy);
            for (var deadline = new PausableDeadline(grace); !deadline.isSpent() && !living().isEmpty(); ) {
                deadline.sleep(PAUSE);
            }
        } finally {
            // Repeated, since a process can fork between the look and the kill.
            for (int round = 0; round < 100 && !members.isEmpty(); round++) {
                living().forEach(ProcessHandle::destroyForcibly);
            }
        }
    }

    /** Parents come first: a script whose command got the signal before it would go on to the next command. */
    private List<ProcessHandle> living() {
        Map<Long, Status> all = readAll();
        members.addAll(roots);
        addOrphans(all);
        for (ProcessHandle member : List.copyOf(members)) {
            if (member.isAlive() && member.parent().filter(members::contains).isEmpty()) {
                member.descendants().forEach(members::add);
            }
        }
        members.removeIf(member -> {
            Status status = all.get(member.pid());
            return !member.isAlive() || (status != null && status.dead());
        });
        return members.stream()
                .sorted(Comparator.comparingInt(member -> depthOf(member.pid(), all)))
                .toList();
    }

    /** One that was born after {@code all} was read counts as the deepest. */
    private static int depthOf(long pid, Map<Long, Status> all) {
        var line = new HashSet<Long>();
        for (Status status = all.get(pid); status != null && line.add(status.pid()); ) {
            status = all.get(status.parent());
        }
        return line.isEmpty() ? Integer.MAX_VALUE : line.size();
    }

    private void addOrphans(Map<Long, Status> all) {
        Status worker = all.get(ProcessHandle.current().pid());
        if (worker == null) {
            return;
        }
        var adopters = new HashSet<>(Set.of(1L));
        for (Status status = worker; status != null && adopters.add(status.pid()); ) {
            status = all.get(status.parent());
        }
        for (Status status : all.values()) {
            if (adopters.contains(status.parent())
                    && !adopters.contains(status.pid())
                    && status.started() >= worker.started()
                    && isMarked(status.pid())) {
                ProcessHandle.of(status.pid()).ifPresent(members::add);
            }
        }
    }

    private boolean isMarked(long pid) {
        return ("\0" + read(pid, "environ")).contains("\0" + mark + "\0");
    }

    private static Map<Long, Status> readAll() {
        var all = new HashMap<Long, Status>();
        ProcessHandle.allProcesses().forEach(process -> {
            String stat = read(process.pid(), "stat");
            // The fields are counted from the end of the name, which may hold anything.
            String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", 21);
            if (fields.length == 21) {
                boolean dead = fields[0].equals("Z");
                all.put(
                        process.pid(),
                        new Status(process.pid(), Long.parseLong(fields[1]), Long.parseLong(fields[19]), dead));
            }
        });
        return all;
    }

    private static String read(long pid, String file) {
        try {
            return new String(Files.readAllBytes(Path.of("/proc", Long.toString(pid), file)), UTF_8);
        } catch (IOException goneOrForeign) {
            return "";
        }
    }
}
