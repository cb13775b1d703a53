package dev.conclave.sandbox.host;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The processes of this machine at one moment. */
record ProcessTable(List<Entry> entries) {
    private static final Pattern NUMBER = Pattern.compile("\\d+");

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
            return (status("RssAnon:") + status("RssShmem:")) * 1024;
        }

        /** Its number in its own namespace. */
        long innerPid() {
            return status("NSpid:");
        }

        /** The last number on a line of its status; 0 once it is gone. */
        private long status(String field) {
            return file(pid + "/status").stream()
                    .flatMap(String::lines)
                    .filter(line -> line.startsWith(field))
                    .flatMap(line -> NUMBER.matcher(line).results())
                    .mapToLong(number -> Long.parseLong(number.group()))
                    .reduce(0, (_, last) -> last);
        }
    }

    static ProcessTable read() {
        return new ProcessTable(Arrays.stream(requireNonNull(new File("/proc").list()))
                .filter(name -> Character.isDigit(name.charAt(0)))
                .flatMap(pid -> file(pid + "/stat").stream())
                .map(Entry::parse)
                .toList());
    }

    /** The live ones among a process, the members of the session that it leads, and the descendants of all these. */
    List<Entry> family(long leader) {
        Map<Long, List<Entry>> children = entries.stream().collect(Collectors.groupingBy(Entry::parent));
        var family = new LinkedHashSet<Entry>();
        Deque<Entry> found = entries.stream()
                .filter(entry -> entry.pid() == leader || entry.session() == leader)
                .collect(Collectors.toCollection(ArrayDeque::new));
        while (!found.isEmpty()) {
            Entry entry = found.remove();
            if (family.add(entry)) {
                found.addAll(children.getOrDefault(entry.pid(), List.of()));
            }
        }
        return family.stream().filter(Entry::isAlive).toList();
    }

    private static Optional<String> file(String name) {
        try {
            return Optional.of(Files.readString(Path.of("/proc", name), StandardCharsets.ISO_8859_1))
                    .filter(text -> !text.isEmpty());
        } catch (IOException gone) {
            return Optional.empty();
        }
    }
}
