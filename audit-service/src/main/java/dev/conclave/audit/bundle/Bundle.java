package dev.conclave.audit.bundle;

import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.RunMark;
import dev.conclave.audit.proof.SignedStatement;
import java.util.List;

/** The parts of a bundle, which is a ZIP file with one run in it. */
public final class Bundle {
    /** A {@link SignedStatement} whose text is a {@link Manifest}. */
    public static final String MANIFEST = "manifest.json";

    /** One {@link SignedMark} on each line. */
    public static final String CHECKPOINTS = "checkpoints.ndjson";

    /** The JSON text of one row on each line. */
    public static final String EVENTS = "events.ndjson";

    /** The hash of the same row on each line, which lets a verifier name the row that changed. */
    public static final String HASHES = "hashes.txt";

    /** The folder with the blobs, each named by its SHA-256. */
    public static final String BLOBS = "blobs/";

    /**
     * What the service said of the run when it packed it. Without this, the last rows could be left out together with
     * their checkpoints.
     *
     * @param head the last link of the run
     * @param checkpoints how many the bundle has
     * @param problems the messages of what the service's own verification found
     */
    public record Manifest(
            String format, String runId, String time, ChainLink head, long checkpoints, List<String> problems) {
        public static final String FORMAT = "conclave-bundle/1";

        /** A further member once a key has been rotated: the public keys that may have signed the checkpoints. */
        public static final String RETIRED_KEYS = "retired_keys";
    }

    /** A checkpoint, and the one of its marks that is about this run. */
    public record SignedMark(SignedStatement checkpoint, RunMark mark) {}

    private Bundle() {}
}
