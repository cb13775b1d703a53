package dev.conclave.audit.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.audit.bundle.Bundle;
import dev.conclave.audit.bundle.Bundle.Manifest;
import dev.conclave.audit.bundle.Bundle.SignedMark;
import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.ChainLink;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.StatementJson;
import dev.conclave.audit.query.RowPage;
import dev.conclave.audit.query.RowPager;
import dev.conclave.audit.rows.Row;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.node.ObjectNode;

/** Packs a run with its blobs and checkpoints, for {@link BundleVerifier}. */
public final class BundleWriter {
    private static final int PAGE_ROWS = 200;

    private static final String HEAD = """
            select seq, hash from events where run_id = :run
            union all select seq, hash from marks where run_id = :run and kind = 'removed'
            order by seq desc limit 1
            """;

    private static final String CHECKPOINTS = """
            select number, text, signature, run_id, kind, seq, hash from marks join checkpoints on number = checkpoint
            where run_id = ? and checkpoint = any (?::bigint[]) order by number
            """;

    /** A run as it stood at one moment, with what its verification then found. */
    public record Contents(Manifest manifest, List<Long> checkpoints) {}

    private record Hashed(long seq, String hash, List<String> blobs) {}

    private final JdbcClient jdbc;
    private final RowPager pages;
    private final TrailVerifier verifier;
    private final Keyring keys;
    private final BlobStore blobs;
    private final Clock clock;

    public BundleWriter(
            JdbcClient jdbc, RowPager pages, TrailVerifier verifier, Keyring keys, BlobStore blobs, Clock clock) {
        this.jdbc = jdbc;
        this.pages = pages;
        this.verifier = verifier;
        this.keys = keys;
        this.blobs = blobs;
        this.clock = clock;
    }

    /** Empty if there is no such run. One that fails verification is still packed, and its manifest says so. */
    public Optional<Contents> prepare(String runId) {
        return verifier.inSnapshot(ofCheckpoints -> verifier.withRun(ofCheckpoints, runId)
                .map(verdict -> {
                    ChainLink head = jdbc.sql(HEAD)
                            .param("run", runId)
                            .query((row, _) -> new ChainLink(row.getLong(1), row.getString(2)))
                            .optional()
                            .orElse(ChainLink.START);
                    List<Long> numbers = jdbc.sql("select checkpoint from marks where run_id = ? order by checkpoint")
                            .param(runId)
                            .query((row, _) -> row.getLong(1))
                            .list();
                    List<String> problems = verdict.problems().stream()
                            .map(EvidenceFault::message)
                            .toList();
                    String time = PlainJson.time(clock.instant());
                    return new Contents(
                            new Manifest(Manifest.FORMAT, runId, time, head, numbers.size(), problems), numbers);
                }));
    }

    /** Reads a page at a time, outside the snapshot: what changes meanwhile then fails the signed manifest. */
    public void write(Contents contents, OutputStream target) throws IOException {
        Manifest manifest = contents.manifest();
        var zip = new ZipOutputStream(new BufferedOutputStream(target));
        zip.setLevel(Deflater.BEST_SPEED);
        zip.putNextEntry(new ZipEntry(Bundle.MANIFEST));
        writeLine(zip, StatementJson.write(signed(manifest)));
        writeCheckpoints(manifest.runId(), contents.checkpoints(), zip);
        writeEvents(manifest, zip);
        for (String sha256 : writeHashes(manifest, zip)) {
            if (blobs.find(sha256).isPresent()) {
                zip.putNextEntry(new ZipEntry(Bundle.BLOBS + sha256));
                try (InputStream content = blobs.open(sha256)) {
                    content.transferTo(zip);
                }
            }
        }
        // Not after a fault, when it would write the ZIP's directory and make half a bundle look whole.
        zip.close();
    }

    private SignedStatement signed(Manifest manifest) {
        KeyHistory history = keys.history();
        ObjectNode text = Json.MAPPER.valueToTree(manifest);
        history.retired()
                .forEach(old -> text.withArrayProperty(Manifest.RETIRED_KEYS)
                        .add(old.rotation().retiredKey()));
        return history.current().sign(StatementJson.write(text));
    }

    private void writeCheckpoints(String runId, List<Long> numbers, ZipOutputStream zip) throws IOException {
        zip.putNextEntry(new ZipEntry(Bundle.CHECKPOINTS));
        for (int from = 0; from < numbers.size(); from += PAGE_ROWS) {
            long[] page = numbers.subList(from, Math.min(from + PAGE_ROWS, numbers.size())).stream()
                    .mapToLong(Long::longValue)
                    .toArray();
            List<SignedMark> marks = jdbc.sql(CHECKPOINTS)
                    .params(runId, page)
                    .query((row, _) -> new SignedMark(CheckpointSigner.signed(row), CheckpointSigner.mark(row)))
                    .list();
            for (SignedMark mark : marks) {
                writeLine(zip, StatementJson.write(mark));
            }
        }
    }

    private void writeEvents(Manifest manifest, ZipOutputStream zip) throws IOException {
        zip.putNextEntry(new ZipEntry(Bundle.EVENTS));
        long end = manifest.head().seq();
        long seq = 0;
        while (seq < end) {
            RowPage page = pages.ofRun(manifest.runId(), seq);
            for (RowPage.Entry entry : page.entries()) {
                if (entry.seq() <= end) {
                    writeLine(zip, entry.json());
                }
            }
            seq = page.more() ? page.entries().getLast().seq() : end;
        }
    }

    /** Returns the blobs that the rows refer to. */
    private Set<String> writeHashes(Manifest manifest, ZipOutputStream zip) throws IOException {
        zip.putNextEntry(new ZipEntry(Bundle.HASHES));
        var referred = new TreeSet<String>();
        long seq = 0;
        List<Hashed> page;
        do {
            page = jdbc.sql("""
                            select seq, hash, coalesce(blobs::text, '') from events
                            where run_id = ? and seq > ? and seq <= ? order by seq limit ?""")
                    .params(manifest.runId(), seq, manifest.head().seq(), PAGE_ROWS)
                    .query((row, _) -> new Hashed(row.getLong(1), row.getString(2), Row.blobsIn(row.getString(3))))
                    .list();
            for (Hashed row : page) {
                writeLine(zip, row.hash());
                referred.addAll(row.blobs());
                seq = row.seq();
            }
        } while (page.size() == PAGE_ROWS);
        return referred;
    }

    private static void writeLine(OutputStream out, String line) throws IOException {
        out.write((line + "\n").getBytes(UTF_8));
    }
}
