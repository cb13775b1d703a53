package dev.conclave.synthesis.strategies;

import dev.conclave.protocol.FailureKind;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Failure;
import java.util.Comparator;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * One candidate of the verified strategy, with its check. What a patch touches is taken from the check, which measured
 * it in a fresh sandbox, and never from the agent.
 *
 * @param check null where there was no patch to check
 */
record CheckedCandidate(Candidate agent, @Nullable Candidate check) {
    /** Best first. */
    enum Outcome {
        PASSED,
        FLAGGED,
        FAILED_CHECK,
        UNCHECKED,
        NO_CHANGES
    }

    /** Entries that this finds equal are a matter of taste, which the chairman or the size of the change decides. */
    static final Comparator<CheckedCandidate> BY_MERIT = Comparator.comparing(CheckedCandidate::outcome)
            .thenComparing(entry -> !SynthesisRound.succeeded(entry.agent()));

    /** An agent that ran out of time or turns may still have done the work. One that someone stopped is not trusted. */
    static boolean deservesCheck(Candidate agent) {
        Failure failure = agent.getFailure();
        return agent.getPatch() != null
                && (SynthesisRound.succeeded(agent)
                        || (failure != null && !failure.getKind().equals(FailureKind.REVOKED.word())));
    }

    Outcome outcome() {
        if (check == null) {
            return agent.getPatch() == null ? Outcome.NO_CHANGES : Outcome.UNCHECKED;
        }
        if (check.getChanges() == null) {
            return Outcome.UNCHECKED;
        }
        if (!SynthesisRound.succeeded(check)) {
            return Outcome.FAILED_CHECK;
        }
        return flags().isEmpty() ? Outcome.PASSED : Outcome.FLAGGED;
    }

    boolean passed() {
        return outcome() == Outcome.PASSED || outcome() == Outcome.FLAGGED;
    }

    long linesOutsideTests() {
        Changes measured = measured();
        return measured == null ? 0 : measured.getLinesOutsideTests();
    }

    String size() {
        return Wording.count((int) Math.min(linesOutsideTests(), Integer.MAX_VALUE), "line") + " outside the tests";
    }

    /** What became of it, to follow its name. */
    String fate() {
        boolean finished = SynthesisRound.succeeded(agent);
        String flags = flags();
        String result = switch (outcome()) {
            case PASSED -> "passed the check";
            case FLAGGED -> "passed the check, but " + flags;
            case FAILED_CHECK -> "failed the check" + (flags.isEmpty() ? "" : ", and " + flags);
            case UNCHECKED -> check == null ? "was not checked" : "has no verdict: its check " + Wording.fate(check);
            case NO_CHANGES -> finished ? "changed nothing" : "left no changes";
        };
        return finished ? result : result + "; the agent " + Wording.fate(agent);
    }

    private String flags() {
        Changes measured = measured();
        var flags = new StringJoiner(" and ");
        if (measured != null && !measured.getProtectedFiles().isEmpty()) {
            flags.add("edited the protected " + String.join(", ", measured.getProtectedFiles())
                    + " (restored for the check)");
        }
        if (measured != null && !measured.getBuildFiles().isEmpty()) {
            flags.add("changed the build in " + String.join(", ", measured.getBuildFiles()));
        }
        return flags.toString();
    }

    private @Nullable Changes measured() {
        return check == null ? null : check.getChanges();
    }
}
