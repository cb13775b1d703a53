package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;

/**
 * Git's index of the base, kept in the snapshot so that no later sandbox has to read every file to know its hash.
 *
 * <p>Git believes an entry only while the file has the inode and change time that the entry names, and unpacking alters
 * both. Telling git to overlook them would hide a file that the agent replaces by another of the same size and age. So
 * the entries are given the new values instead, which no git command can do. See git's {@code gitformat-index}.
 */
final class SavedIndex {
    private static final int VERSION_2 = 2;
    private static final int HEADER_BYTES = 12;
    private static final int CHECKSUM_BYTES = 20;

    // Offsets within an entry.
    private static final int CHANGED = 0;
    private static final int MODIFIED = 8;
    private static final int DEVICE = 16;
    private static final int INODE = 20;
    private static final int USER = 28;
    private static final int GROUP = 32;
    private static final int SIZE = 36;
    private static final int NAME = 62;

    private SavedIndex() {}

    static Path in(Path workspace) {
        return workspace.resolve(".git/conclave-index");
    }

    /** Must be called while the workspace is exactly as it was unpacked. */
    static void fitToUnpackedFiles(Path workspace) throws IOException {
        Path file = in(workspace);
        if (Files.notExists(file)) {
            return;
        }
        byte[] bytes = Files.readAllBytes(file);
        ByteBuffer index = ByteBuffer.wrap(bytes);
        if (index.getInt(4) != VERSION_2) {
            return;
        }
        int entry = HEADER_BYTES;
        for (int left = index.getInt(8); left > 0; left--) {
            int end = entry + NAME;
            while (bytes[end] != 0) {
                end++;
            }
            String name = new String(bytes, entry + NAME, end - entry - NAME, ISO_8859_1);
            int length = (end - entry + 8) & ~7;
            if (fit(index.slice(entry, length), RawNames.resolve(workspace, name)) == Fit.ALREADY) {
                return; // These are the very files that it was last fitted to, seen through an overlay.
            }
            entry += length;
        }
        int content = bytes.length - CHECKSUM_BYTES;
        index.put(content, Digests.of("SHA-1").digest(Arrays.copyOf(bytes, content)));
        Files.write(file, bytes);
    }

    private enum Fit {
        ALREADY,
        NOW,
        NOT_THE_SAME_FILE
    }

    private static Fit fit(ByteBuffer entry, Path file) throws IOException {
        Map<String, Object> facts;
        try {
            facts = Files.readAttributes(
                    file, "unix:ctime,lastModifiedTime,dev,ino,uid,gid,size", LinkOption.NOFOLLOW_LINKS);
        } catch (FileSystemException removedBySetup) {
            return Fit.NOT_THE_SAME_FILE;
        }
        Instant modified = time(facts, "lastModifiedTime");
        Instant changed = time(facts, "ctime");
        if (entry.getInt(SIZE) != number(facts, "size") || entry.getInt(MODIFIED) != (int) modified.getEpochSecond()) {
            return Fit.NOT_THE_SAME_FILE;
        }
        if (entry.getInt(INODE) == number(facts, "ino") && entry.getLong(CHANGED) == packed(changed)) {
            return Fit.ALREADY;
        }
        entry.putLong(CHANGED, packed(changed))
                .putLong(MODIFIED, packed(modified))
                .putInt(DEVICE, number(facts, "dev"))
                .putInt(INODE, number(facts, "ino"))
                .putInt(USER, number(facts, "uid"))
                .putInt(GROUP, number(facts, "gid"));
        return Fit.NOW;
    }

    /** Seconds and nanoseconds, 32 bits each. */
    private static long packed(Instant time) {
        return (time.getEpochSecond() << 32) | time.getNano();
    }

    private static Instant time(Map<String, Object> facts, String name) {
        return ((FileTime) requireNonNull(facts.get(name))).toInstant();
    }

    /** Git too keeps only the low 32 bits. */
    private static int number(Map<String, Object> facts, String name) {
        return ((Number) requireNonNull(facts.get(name))).intValue();
    }
}
