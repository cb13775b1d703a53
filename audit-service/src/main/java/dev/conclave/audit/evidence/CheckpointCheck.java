package dev.conclave.audit.evidence;

import dev.conclave.audit.proof.Checkpoint;
import dev.conclave.audit.proof.Finding;
import dev.conclave.audit.proof.Signed;
import dev.conclave.audit.proof.Verdict;
import dev.conclave.audit.proof.VerifyingKey;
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
    private final VerifyingKey key;

    CheckpointCheck(JdbcClient jdbc, VerifyingKey key) {
        this.jdbc = jdbc;
        this.key = key;
    }

    /** Needs a transaction with one snapshot. */
    Verdict run() {
        // Each has the digest of the one before, so the others' signatures matter only to find the first bad one.
        Verdict quick = walk(false);
        if (!quick.ok()) {
            return walk(true);
        }
        return Verdict.of(
                quick.checkpoints(),
                jdbc.sql(STRAY_MARKS).query((row, _) -> missing(row.getLong(1))).list());
    }

    private Verdict walk(boolean everySignature) {
        return jdbc.sql(CHECKPOINTS).withFetchSize(FETCH_ROWS).query(rows -> {
            long good = 0;
            Signed last = null;
            while (rows.next()) {
                if (rows.getLong("number") > good + 1) {
                    return Verdict.of(good, List.of(missing(good + 1)));
                }
                Signed signed = Checkpoints.signed(rows);
                String previous = last == null ? Checkpoint.NO_PREVIOUS : last.digest();
                if (!agrees(rows, signed, previous) || (everySignature && !key.accepts(signed))) {
                    return Verdict.of(good, List.of(altered(rows.getLong("number"))));
                }
                last = signed;
                good++;
            }
            return Verdict.of(good, last == null || key.accepts(last) ? List.of() : List.of(altered(good)));
        });
    }

    private static boolean agrees(ResultSet row, Signed signed, String previous) throws SQLException {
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

    private static Finding missing(long number) {
        return Finding.atCheckpoint("missing_checkpoint", number, "is missing");
    }

    private static Finding altered(long number) {
        return Finding.atCheckpoint(
                "altered_checkpoint",
                number,
                "was altered or forged, or the marks of a run were added to it or removed");
    }
}
