package dev.conclave.worker.checkout;

import java.util.ArrayList;
import java.util.List;

/**
 * One path that differs between two trees.
 *
 * @param path with one character for each byte
 * @param before its mode and object, as {@code git update-index --index-info} reads them
 * @param added lines; a binary file counts as one
 */
record Change(String path, String before, String after, long added, long removed) {
    private static final String ABSENT = "000000 ";
    private static final String SUBMODULE = "160000 ";

    /** Reads the items of a diff with {@code -z --raw --numstat}: two for each path, and then one for each. */
    static List<Change> parse(List<String> items) {
        int count = items.size() / 3;
        var changes = new ArrayList<Change>();
        for (int i = 0; i < count; i++) {
            String[] raw = items.get(2 * i).substring(1).split(" ", 5);
            String[] lines = items.get(2 * count + i).split("\t", 3);
            boolean binary = lines[0].equals("-");
            changes.add(new Change(
                    items.get(2 * i + 1),
                    raw[0] + " " + raw[2],
                    raw[1] + " " + raw[3],
                    binary ? 1 : Long.parseLong(lines[0]),
                    binary ? 0 : Long.parseLong(lines[1])));
        }
        return changes;
    }

    String name() {
        return SandboxGit.textOf(path);
    }

    boolean isNew() {
        return before.startsWith(ABSENT);
    }

    boolean leavesSubmodule() {
        return after.startsWith(SUBMODULE);
    }

    Change undone() {
        return new Change(path, /* before= */ after, /* after= */ before, /* added= */ removed, /* removed= */ added);
    }
}
