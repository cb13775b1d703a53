package dev.conclave.audit.evidence;

import dev.conclave.audit.keys.KeyHistory;
import dev.conclave.audit.proof.Checkpoint;
import dev.conclave.audit.proof.EvidenceFault;
import dev.conclave.audit.proof.SignedStatement;
import dev.conclave.audit.proof.VerificationResult;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Checks that the checkpoints form one signed chain, and that the table {@code marks} is just what they list. */
final class CheckpointCheck {
    private static final int FETCH_ROWS = 500;

    private static final String CHECKPOINTS = """
            select number, through, text, signature,
                   array(select encode(sha256(convert_to(concat_ws(e'\\n', run_id, kind, seq, hash), 'UTF8')), 'hex')
                         from marks where checkpoint = number) as digests
            from checkpoints order by number
            """;

    private static final String STRAY_MARKS = """
            select checkpoint from marks where not exists (select from checkpoints where number = checkpoint)
            order by checkpoint limit 1
            """;

    private final JdbcClient jdbc;
    private final KeyHistory keys;

    CheckpointCheck(JdbcClient jdbc, KeyHistory keys) {
        this.jdbc = jdbc;
        this.keys = keys;
    }

    /** Needs a transaction with one snapshot. */
    VerificationResult run() {
        // Each has the digest of the one before, so the others' signatures matter only to find the first bad one.
        VerificationResult quick = walk(false);
        if (!quick.ok()) {
            return walk(true);
        }
        return VerificationResult.of(
                quick.checkpoints(),
                jdbc.sql(STRAY_MARKS).query((row, _) -> missing(row.getLong(1))).list());
    }

    private VerificationResult walk(boolean everySignature) {
        return jdbc.sql(CHECKPOINTS).withFetchSize(FETCH_ROWS).query(rows -> {
            long good = 0;
            SignedStatement last = null;
            while (rows.next()) {
                if (rows.getLong("number") > good + 1) {
                    return VerificationResult.of(good, List.of(missing(good + 1)));
                }
                SignedStatement signed = CheckpointSigner.signed(rows);
                String previous = last == null ? Checkpoint.NO_PREVIOUS : last.digest();
                if (!agrees(rows, signed, previous)
                        || (everySignature && !keys.atCheckpoint(good + 1).accepts(signed))) {
                    return VerificationResult.of(good, List.of(altered(rows.getLong("number"))));
                }
                last = signed;
                good++;
            }
            return VerificationResult.of(
                    good, last == null || keys.atCheckpoint(good).accepts(last) ? List.of() : List.of(altered(good)));
        });
    }

    private static boolean agrees(ResultSet row, SignedStatement signed, String previous) throws SQLException {
        Checkpoint checkpoint = Checkpoint.in(signed).orElse(null);
        List<String> marks = Arrays.stream((String[]) row.getArray("digests").getArray())
                .sorted()
                .toList();
        return checkpoint != null
                && checkpoint.number() == row.getLong("number")
                && checkpoint.through() == row.getLong("through")
                && checkpoint.previous().equals(previous)
                && checkpoint.marks().equals(marks);
    }

    private static EvidenceFault missing(long number) {
        return EvidenceFault.atCheckpoint("missing_checkpoint", number, "is missing");
    }

    private static EvidenceFault altered(long number) {
        return EvidenceFault.atCheckpoint(
                "altered_checkpoint",
                number,
                "was altered or forged, or the marks of a run were added to it or removed");
    }
}
