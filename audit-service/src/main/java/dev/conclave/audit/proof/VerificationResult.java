package dev.conclave.audit.proof;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a verification found.
 *
 * @param ok whether there are no problems
 * @param events how many rows held
 * @param removedEvents how many rows retention and erasures have removed, by their signed records
 * @param blobs how many blobs held, counted once for each run
 */
public record VerificationResult(
        boolean ok,
        long runs,
        long events,
        long removedEvents,
        long blobs,
        long checkpoints,
        List<EvidenceFault> problems) {
    /** One bad place is enough to act on, and a wiped table would otherwise give one for every run. */
    private static final int MAX_PROBLEMS = 100;

    public static VerificationResult of(long checkpoints, List<EvidenceFault> problems) {
        return new VerificationResult(problems.isEmpty(), 0, 0, 0, 0, checkpoints, problems);
    }

    public VerificationResult plus(VerificationResult other) {
        return new VerificationResult(
                ok && other.ok,
                runs + other.runs,
                events + other.events,
                removedEvents + other.removedEvents,
                blobs + other.blobs,
                checkpoints + other.checkpoints,
                Stream.concat(problems.stream(), other.problems.stream())
                        .distinct()
                        .limit(MAX_PROBLEMS)
                        .toList());
    }
}
