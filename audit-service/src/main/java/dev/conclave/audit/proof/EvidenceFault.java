package dev.conclave.audit.proof;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * One place where the evidence does not hold.
 *
 * @param kind for programs; the manual lists the kinds
 * @param message for people; it names the place too
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record EvidenceFault(
        String kind,
        @Nullable String runId,
        @Nullable Long seq,
        @Nullable Long checkpoint,
        @Nullable String blob,
        String message) {

    public static EvidenceFault of(String kind, String message) {
        return new EvidenceFault(kind, null, null, null, null, message);
    }

    public static EvidenceFault atRow(String kind, String runId, long seq, String what) {
        return new EvidenceFault(kind, runId, seq, null, null, "Row %d of run %s %s.".formatted(seq, runId, what));
    }

    public static EvidenceFault atCheckpoint(String kind, long number, String what) {
        return new EvidenceFault(kind, null, null, number, null, "Checkpoint %d %s.".formatted(number, what));
    }

    static EvidenceFault atBlob(String kind, String runId, long seq, String blob, String what) {
        return new EvidenceFault(
                kind, runId, seq, null, blob, "Blob %s, of row %d of run %s, %s.".formatted(blob, seq, runId, what));
    }
}
