package dev.conclave.audit.proof;

import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.EventTypes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Checks one run, row by row, against its chain and its signed marks. It stops at the first bad place, since nothing
 * after that can be trusted. The database and a bundle are both checked by it.
 */
public final class RunCheck {
    /** Where the blobs of the run are. */
    public interface Blobs {
        Optional<InputStream> open(String sha256) throws IOException;
    }

    private final String runId;
    private final ChainLink start;
    private final Deque<ChainLink> signed;
    private final Set<String> goodBlobs = new HashSet<>();

    /** A later row may say that they expired. */
    private final Map<String, EvidenceFault> missingBlobs = new LinkedHashMap<>();

    private final Set<String> expiredBlobs = new HashSet<>();
    private ChainLink at;
    private long lastSigned;
    private @Nullable EvidenceFault finding;

    /** The caller answers for the signatures on the marks. */
    public RunCheck(String runId, List<RunMark> marks) {
        this.runId = runId;
        start = marks.stream()
                .filter(mark -> mark.kind().equals(RunMark.REMOVED))
                .map(RunMark::link)
                .max(Comparator.comparingLong(ChainLink::seq))
                .orElse(ChainLink.START);
        at = start;
        lastSigned = start.seq();
        signed = marks.stream()
                .map(RunMark::link)
                .filter(link -> link.seq() > start.seq())
                .sorted(Comparator.comparingLong(ChainLink::seq))
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    /**
     * Takes the next row, and says whether all holds so far.
     *
     * @param claimed the number and the hash that it was found with
     * @param sealed false if its seal was checked and is wrong
     */
    public boolean row(ChainLink claimed, String json, boolean sealed) {
        ChainLink next = at.next(json);
        if (claimed.seq() > next.seq()) {
            return fail(EvidenceFault.atRow("missing_row", runId, next.seq(), "is missing or out of order"));
        }
        if (claimed.seq() < next.seq()) {
            return fail(EvidenceFault.atRow(
                    "extra_row", runId, claimed.seq(), "was inserted where the chain has no place for it"));
        }
        if (!sealed || !claimed.equals(next)) {
            return fail(EvidenceFault.atRow("altered_row", runId, next.seq(), "was edited, inserted or moved"));
        }
        while (!signed.isEmpty() && signed.getFirst().seq() == next.seq()) {
            if (!signed.removeFirst().equals(next)) {
                long first = Math.min(lastSigned + 1, next.seq());
                return fail(EvidenceFault.atRow(
                        "rewritten",
                        runId,
                        first,
                        "or a later one up to " + next.seq() + " is not the one that was signed"));
            }
            lastSigned = next.seq();
        }
        at = next;
        noteExpiry(json);
        return true;
    }

    /** Takes a blob of the last row, and says whether all holds so far. */
    public boolean blob(String sha256, Blobs blobs) throws IOException {
        if (goodBlobs.contains(sha256)) {
            return true;
        }
        Optional<InputStream> found = blobs.open(sha256);
        if (found.isEmpty()) {
            missingBlobs.putIfAbsent(
                    sha256, EvidenceFault.atBlob("missing_blob", runId, at.seq(), sha256, "is missing"));
            return true;
        }
        MessageDigest digest = Tokens.newDigest();
        try (var content = new DigestInputStream(found.get(), digest)) {
            content.transferTo(OutputStream.nullOutputStream());
        }
        if (!HexFormat.of().formatHex(digest.digest()).equals(sha256)) {
            return fail(EvidenceFault.atBlob("altered_blob", runId, at.seq(), sha256, "was altered"));
        }
        goodBlobs.add(sha256);
        return true;
    }

    /** The last link that held. */
    public ChainLink reached() {
        return at;
    }

    /** Call it after the last row. */
    public VerificationResult verdict() {
        if (!signed.isEmpty()) {
            fail(EvidenceFault.atRow(
                    at.seq() == 0 ? "removed_run" : "cut_tail",
                    runId,
                    at.seq() + 1,
                    "and all after it are missing; it was signed up to row "
                            + signed.getLast().seq()));
        }
        missingBlobs.keySet().removeAll(expiredBlobs);
        missingBlobs.values().forEach(this::fail);
        List<EvidenceFault> problems = finding == null ? List.of() : List.of(finding);
        return new VerificationResult(
                finding == null, 1, at.seq() - start.seq(), start.seq(), goodBlobs.size(), 0, problems);
    }

    private void noteExpiry(String json) {
        // An agent's own output can hold the same text, but not as the row's type.
        if (json.contains(EventTypes.WORKSPACE_EXPIRED)) {
            StatementJson.read(json, JsonNode.class)
                    .filter(row -> row.path("type").asString("").equals(EventTypes.WORKSPACE_EXPIRED))
                    .ifPresent(row ->
                            row.at("/control/changes/blobs/from").forEach(blob -> expiredBlobs.add(blob.asString(""))));
        }
    }

    private boolean fail(EvidenceFault found) {
        if (finding == null) {
            finding = found;
        }
        return false;
    }
}
