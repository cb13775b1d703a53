package dev.conclave.sandbox.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The processes of this machine at one moment. */
record ProcessTable(List<Entry> entries) {
    private static final Pattern NUMBER = Pattern.compile("\\d+");

    /** More than a name and the twenty fields that are read can take. */
    private static final int STAT_BYTES = 1024;

    /** One process. Its state is the kernel's letter: R runs, S sleeps, T is stopped, Z has ended. */
    record Entry(long pid, char state, long parent, long session, int threads) {
        /** A process chooses its own name, which may have spaces and brackets, so fields count from the last one. */
        static Entry parse(String stat) {
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 19);
            return new Entry(
                    Long.parseLong(stat.substring(0, stat.indexOf(' '))),
                    fields[0].charAt(0),
                    Long.parseLong(fields[1]),
                    Long.parseLong(fields[3]),
                    Integer.parseInt(fields[17]));
        }

        /** A process whose first thread has ended shows as a zombie while its others run. */
        boolean isAlive() {
            return (state != 'Z' && state != 'X') || threads > 1;
        }

        /** Its memory without mapped files, which the kernel can drop. */
        long privateBytes() {
            String status = statusOf(pid);
            return (lastNumber(status, "\nRssAnon:") + lastNumber(status, "\nRssShmem:")) * 1024;
        }

        /** Its number in its own namespace. */
        long innerPid() {
            return lastNumber(statusOf(pid), "\nNSpid:");
        }

        /** Of the line that starts so; 0 if there is none. The kernel escapes a line break in a process's name. */
        private static long lastNumber(String status, String start) {
            int line = status.indexOf(start);
            if (line < 0) {
                return 0;
            }
            Matcher numbers = NUMBER.matcher(status).region(line, status.indexOf('\n', line + 1));
            long last = 0;
            while (numbers.find()) {
                last = Long.parseLong(numbers.group());
            }
            return last;
        }
    }

    /** This runs ten times a second while an agent does, so it makes three system calls a process and little garbage. */
    static ProcessTable read() {
        var entries = new ArrayList<Entry>();
        byte[] buffer = new byte[STAT_BYTES];
        for (String name : requireNonNull(new File("/proc").list())) {
            if (Character.isDigit(name.charAt(0))) {
                try (var stat = new FileInputStream("/proc/" + name + "/stat")) {
                    int length = stat.read(buffer);
                    if (length > 0) {
                        entries.add(Entry.parse(new String(buffer, 0, length, ISO_8859_1)));
                    }
                } catch (IOException gone) {
                    // It has ended since the listing.
                }
            }
        }
        return new ProcessTable(entries);
    }

    /**
     * The live ones among a process, the members of the session that it leads, and the descendants of all these. Parents
     * come first: a script whose command got a signal before it would go on to the next command.
     */
    List<Entry> family(long leader) {
        Map<Long, List<Entry>> children = entries.stream().collect(Collectors.groupingBy(Entry::parent));
        Set<Entry> family =
                descend(entries.stream().filter(entry -> entry.pid() == leader || entry.session() == leader), children);
        Set<Long> pids = family.stream().map(Entry::pid).collect(Collectors.toSet());
        return descend(family.stream().filter(entry -> !pids.contains(entry.parent())), children).stream()
                .filter(Entry::isAlive)
                .toList();
    }

    /** Those processes, then their children, and so on. */
    private static Set<Entry> descend(Stream<Entry> tops, Map<Long, List<Entry>> children) {
        var family = new LinkedHashSet<Entry>();
        Deque<Entry> found = tops.collect(Collectors.toCollection(ArrayDeque::new));
        while (!found.isEmpty()) {
            Entry entry = found.remove();
            if (family.add(entry)) {
                found.addAll(children.getOrDefault(entry.pid(), List.of()));
            }
        }
        return family;
    }

    /** Empty once the process is gone. */
    private static String statusOf(long pid) {
        try (var status = new FileInputStream("/proc/" + pid + "/status")) {
            return new String(status.readAllBytes(), ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }
}
