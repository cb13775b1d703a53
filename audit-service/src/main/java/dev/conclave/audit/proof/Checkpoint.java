package dev.conclave.audit.proof;

import java.util.List;
import java.util.Optional;

/**
 * The text of a checkpoint. Each lists only the runs that changed since the one before, and so all of them together
 * cover all runs.
 *
 * @param number from 1, with no gaps
 * @param previous the {@link SignedStatement#digest} of the one before
 * @param through the last position in the table that it covers
 * @param marks the {@link RunMark#digest} of each mark, sorted
 */
public record Checkpoint(String format, long number, String previous, String time, long through, List<String> marks) {
    public static final String FORMAT = "conclave-checkpoint/1";

    /** Stands for the digest of the one before the first. */
    public static final String NO_PREVIOUS = "0".repeat(64);

    public static List<String> digests(List<RunMark> marks) {
        return marks.stream().map(RunMark::digest).sorted().toList();
    }

    /** What the statement says, if it is a checkpoint. That says nothing of its signature. */
    public static Optional<Checkpoint> in(SignedStatement signed) {
        return StatementJson.read(signed.text(), Checkpoint.class).filter(read -> read.format.equals(FORMAT));
    }
}
