package dev.conclave.worker.evidence;

import java.util.ArrayList;
import java.util.List;

/** Lines that take the place of others in a file. */
public record Hunk(List<String> removed, List<String> added) {
    /** Reads the unified diff of one file, made with no lines of context. */
    public static List<Hunk> parse(String diff) {
        var hunks = new ArrayList<Hunk>();
        for (String line : diff.split("\n", -1)) {
            if (line.startsWith("@@")) {
                hunks.add(new Hunk(new ArrayList<>(), new ArrayList<>()));
            } else if (!hunks.isEmpty() && line.startsWith("-")) {
                hunks.getLast().removed().add(line.substring(1));
            } else if (!hunks.isEmpty() && line.startsWith("+")) {
                hunks.getLast().added().add(line.substring(1));
            }
        }
        return hunks;
    }

    public int size() {
        return removed.size() + added.size();
    }
}
