package dev.conclave.audit.bundle;

import dev.conclave.audit.bundle.Bundle.Manifest;
import dev.conclave.audit.bundle.Bundle.SignedMark;
import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.Checkpoint;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.RunCheck;
import dev.conclave.audit.proof.RunMark;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.StatementJson;
import dev.conclave.audit.proof.VerificationResult;
import dev.conclave.audit.proof.VerifyingKey;
import dev.conclave.audit.rows.RowJson;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Verifies a bundle with nothing but a public key. It unpacks nothing to disk. */
public final class BundleVerifier {
    private static final Set<String> PARTS = Set.of(Bundle.MANIFEST, Bundle.CHECKPOINTS, Bundle.EVENTS, Bundle.HASHES);

    private final ZipFile zip;
    private final List<VerifyingKey> keys;
    private final Set<String> vouchedFor = new HashSet<>(PARTS);

    private BundleVerifier(ZipFile zip, List<VerifyingKey> trusted) {
        this.zip = zip;
        keys = new ArrayList<>(trusted);
    }

    /**
     * The verdict on the bundle. Damage within it is a problem in the verdict.
     *
     * @param trusted got from the server, and not from whoever handed over the bundle
     * @throws IOException if the file cannot be read or is no ZIP file
     */
    public static VerificationResult verify(Path bundle, VerifyingKey... trusted) throws IOException {
        try (ZipFile zip = open(bundle)) {
            try {
                return new BundleVerifier(zip, List.of(trusted)).verify();
            } catch (IOException e) {
                return refusal("bad_bundle", "The bundle is damaged: " + e.getMessage() + ".");
            }
        }
    }

    private VerificationResult verify() throws IOException {
        SignedStatement signed;
        try (BoundedLineReader lines = lines(Bundle.MANIFEST)) {
            signed = parse(lines.next(), SignedStatement.class, Bundle.MANIFEST);
            if (lines.next() != null) {
                throw new IOException(Bundle.MANIFEST + " has more than one line");
            }
        }
        if (!accepts(signed)) {
            return refusal("bad_signature", "The manifest was altered, or signed with another key than this one.");
        }
        Manifest manifest = parse(signed.text(), Manifest.class, Bundle.MANIFEST);
        if (!manifest.format().equals(Manifest.FORMAT)) {
            return refusal("bad_bundle", "The format " + manifest.format() + " needs a later version of Conclave.");
        }
        for (JsonNode retired : Json.MAPPER.readTree(signed.text()).path(Manifest.RETIRED_KEYS)) {
            keys.add(VerifyingKey.parse(retired.asString()));
        }
        List<EvidenceFault> atExport = manifest.problems().stream()
                .map(message ->
                        EvidenceFault.of("bad_at_export", "Found by the server when it packed the run: " + message))
                .toList();
        return verifyRun(manifest).plus(VerificationResult.of(0, atExport));
    }

    private boolean accepts(SignedStatement signed) {
        return keys.stream().anyMatch(key -> key.accepts(signed));
    }

    private VerificationResult verifyRun(Manifest manifest) throws IOException {
        var marks = new ArrayList<RunMark>();
        long number = 0;
        try (BoundedLineReader lines = lines(Bundle.CHECKPOINTS)) {
            for (String line = lines.next(); line != null; line = lines.next()) {
                SignedMark next = parse(line, SignedMark.class, Bundle.CHECKPOINTS);
                Optional<Checkpoint> checkpoint = Checkpoint.in(next.checkpoint())
                        .filter(read -> read.marks().contains(next.mark().digest()));
                if (checkpoint.isEmpty()
                        || checkpoint.get().number() <= number
                        || !next.mark().runId().equals(manifest.runId())
                        || !accepts(next.checkpoint())) {
                    return refusal(
                            "altered_checkpoint",
                            "Line %d of %s was altered.".formatted(marks.size() + 1, Bundle.CHECKPOINTS));
                }
                number = checkpoint.get().number();
                marks.add(next.mark());
            }
        }
        if (marks.size() != manifest.checkpoints()) {
            return refusal(
                    "missing_checkpoint",
                    "The bundle was packed with %d checkpoints and has %d."
                            .formatted(manifest.checkpoints(), marks.size()));
        }
        marks.add(new RunMark(manifest.runId(), RunMark.HEAD, manifest.head()));
        var check = new RunCheck(manifest.runId(), marks);
        checkRows(check);
        VerificationResult verdict = check.verdict();
        return verdict.plus(
                VerificationResult.of(manifest.checkpoints(), verdict.ok() ? additions(manifest, check) : List.of()));
    }

    private void checkRows(RunCheck check) throws IOException {
        try (BoundedLineReader events = lines(Bundle.EVENTS);
                BoundedLineReader hashes = lines(Bundle.HASHES)) {
            for (String json = events.next(); json != null; json = events.next()) {
                JsonNode row = rowOrNothing(json);
                long seq = row.path("seq").asLong(check.reached().seq() + 1);
                if (!check.row(new ChainLink(seq, String.valueOf(hashes.next())), json, true)) {
                    return;
                }
                for (JsonNode blob : row.path("blobs")) {
                    vouchedFor.add(Bundle.BLOBS + blob.asString(""));
                    if (!check.blob(blob.asString(""), sha256 -> entry(Bundle.BLOBS + sha256))) {
                        return;
                    }
                }
            }
        }
    }

    /** Rows past the signed end, and files that whoever unpacks the bundle would take for verified. */
    private List<EvidenceFault> additions(Manifest manifest, RunCheck check) {
        long end = manifest.head().seq();
        if (check.reached().seq() > end) {
            return List.of(
                    EvidenceFault.atRow("extra_row", manifest.runId(), end + 1, "was added after the signed end"));
        }
        var unseen = new HashSet<>(vouchedFor);
        for (ZipEntry entry : Collections.list(zip.entries())) {
            if (!entry.getName().equals(Bundle.BLOBS) && !unseen.remove(entry.getName())) {
                String name = StatementJson.write(Texts.shorten(entry.getName(), 80));
                return List.of(EvidenceFault.of("bad_bundle", "The file " + name + " was added to the bundle."));
            }
        }
        return List.of();
    }

    private BoundedLineReader lines(String name) throws IOException {
        return new BoundedLineReader(entry(name).orElseThrow(() -> new IOException("it has no " + name)));
    }

    private Optional<InputStream> entry(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        return entry == null ? Optional.empty() : Optional.of(zip.getInputStream(entry));
    }

    private static ZipFile open(Path bundle) throws IOException {
        try {
            return new ZipFile(bundle.toFile());
        } catch (ZipException e) {
            throw new IOException(bundle + " is no audit bundle, or only the start of one. Export the run again.", e);
        }
    }

    private static <T> T parse(@Nullable String text, Class<T> type, String file) throws IOException {
        return StatementJson.read(text == null ? "" : text, type)
                .orElseThrow(() -> new IOException(file + " is not in its format"));
    }

    /** A line that is no JSON fails its hash anyway. */
    private static JsonNode rowOrNothing(String json) {
        try {
            return RowJson.parse(json);
        } catch (JacksonException | NumberFormatException e) {
            return Json.MAPPER.missingNode();
        }
    }

    private static VerificationResult refusal(String kind, String message) {
        return VerificationResult.of(0, List.of(EvidenceFault.of(kind, message)));
    }
}
