package dev.conclave.synthesis.strategies;

import dev.conclave.protocol.FailureKind;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Failure;
import dev.conclave.synthesis.strategies.PatchEvidence.Report;
import dev.conclave.synthesis.strategies.PatchEvidence.Trial;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One candidate of the verified strategy, with its check. What a patch touches is taken from the check, which measured
 * it in a fresh sandbox, and never from the agent.
 *
 * @param check null where there was no patch to check
 * @param evidence null where the check gave no verdict
 * @param excused whether it failed the check only in tests that fail on the base and for every candidate
 */
record CheckedCandidate(
        Candidate agent,
        @Nullable Candidate check,
        @Nullable PatchEvidence evidence,
        boolean excused) {
    /** Best first. */
    enum Outcome {
        PASSED,
        FLAGGED,
        FAILED_CHECK,
        UNCHECKED,
        NO_CHANGES
    }

    /** What a candidate has earned by itself. Its rivals' tests decide only among those that this finds equal. */
    static final Comparator<CheckedCandidate> BY_MERIT = Comparator.comparing(CheckedCandidate::outcome)
            .thenComparing(CheckedCandidate::excused)
            .thenComparing(entry -> entry.canWin() && entry.failsOwnTests())
            .thenComparing(entry -> entry.canWin() && !SynthesisRound.succeeded(entry.agent()));

    /** An agent that ran out of time or turns may still have done the work. One that someone stopped is not trusted. */
    static boolean deservesCheck(Candidate agent) {
        Failure failure = agent.getFailure();
        return agent.getPatch() != null
                && (SynthesisRound.succeeded(agent)
                        || (failure != null && !failure.getKind().equals(FailureKind.REVOKED.word())));
    }

    /** The hash of the agent's patch, or empty with none. */
    static String patchOf(Candidate agent) {
        Artifact patch = agent.getPatch();
        return patch == null ? "" : patch.getSha256();
    }

    String name() {
        return agent.getAgent();
    }

    String patch() {
        return patchOf(agent);
    }

    Outcome outcome() {
        if (check == null) {
            return agent.getPatch() == null ? Outcome.NO_CHANGES : Outcome.UNCHECKED;
        }
        if (check.getChanges() == null) {
            return Outcome.UNCHECKED;
        }
        if (!canWin()) {
            return Outcome.FAILED_CHECK;
        }
        return excused || !flags().isEmpty() ? Outcome.FLAGGED : Outcome.PASSED;
    }

    /** The findings outrank the job's status, since the job may have run out of time after the verdict. */
    boolean passedCheck() {
        return check != null
                && check.getChanges() != null
                && (evidence == null ? SynthesisRound.succeeded(check) : evidence.passed());
    }

    boolean canWin() {
        return excused || passedCheck();
    }

    @Nullable
    Report report() {
        return evidence == null ? null : evidence.report();
    }

    @Nullable
    Trial own() {
        return evidence == null || !canWin() ? null : evidence.own();
    }

    boolean hasTests() {
        return evidence != null && evidence.hasTests();
    }

    boolean failsOwnTests() {
        Trial own = own();
        return own != null && !own.isClean();
    }

    long linesOutsideTests() {
        Changes measured = measured();
        return measured == null ? 0 : measured.getLinesOutsideTests();
    }

    /** Why to distrust it, each to follow its name. */
    List<String> flags() {
        var flags = new ArrayList<String>();
        Trial own = own();
        if (own != null && !own.isClean()) {
            flags.add(ownFailure(own));
        }
        Report report = report();
        if (report != null && passedCheck() && !report.broken().isEmpty()) {
            flags.add("no longer passes " + Wording.tests(report.broken()));
        }
        Changes measured = measured();
        if (measured != null && !measured.getProtectedFiles().isEmpty()) {
            flags.add("edited the protected " + String.join(", ", measured.getProtectedFiles())
                    + " (restored for the check)");
        } else if (own != null && own.isClean() && !own.dropped().isEmpty()) {
            flags.add("keeps " + Wording.tests(own.dropped()) + " from running");
        }
        if (evidence != null && !evidence.weakened().isEmpty()) {
            flags.add("changed or removed tests in " + String.join(", ", evidence.weakened()));
        }
        if (measured != null && !measured.getBuildFiles().isEmpty()) {
            flags.add("changed the build in " + String.join(", ", measured.getBuildFiles()));
        }
        if (check != null && check.getFindings() != null && evidence == null) {
            flags.add("has findings that are too large or cannot be read");
        }
        return flags;
    }

    private String ownFailure(Trial own) {
        if (own.stopped()) {
            return "ran out of time in its own tests";
        }
        var failed = new ArrayList<>(own.newFailed().keySet());
        failed.addAll(own.oldFailed());
        return (hasTests() ? "fails its own tests" : "fails the check with its own changes to the protected files")
                + (failed.isEmpty() ? "" : " (" + Wording.firstFew(failed, failed.size()) + ")");
    }

    private @Nullable Changes measured() {
        return check == null ? null : check.getChanges();
    }
}
