package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** How near a patch came to passing the check: by its report, or else by the totals that its test runner printed. */
record NearestMiss(int passed, int failed) {
    private static final NearestMiss UNKNOWN = new NearestMiss(0, Integer.MAX_VALUE);

    /** Nearest first. It finds equal all that did not fail the check. */
    static final Comparator<CheckedCandidate> ORDER = Comparator.<CheckedCandidate, NearestMiss>comparing(
                    entry -> of(entry).orElse(UNKNOWN),
                    Comparator.comparingInt(NearestMiss::passed).reversed().thenComparingInt(NearestMiss::failed))
            .thenComparing(entry -> failedCheck(entry) && !entry.flags().isEmpty())
            .thenComparing(entry -> !SynthesisRound.succeeded(entry.agent()));

    private static final Pattern FAILED = Pattern.compile(
            "\\b(\\d{1,7}) (?:failed|failing)\\b|[#ℹ] fail (\\d{1,7})\\b"
                    + "|Failures: (\\d{1,7}), Errors: (\\d{1,7})|FAILED \\((?:failures=(\\d{1,7}))?(?:, )?(?:errors=(\\d{1,7}))?");
    private static final Pattern PASSED =
            Pattern.compile("\\b(\\d{1,7}) (?:passed|passing)\\b|[#ℹ] pass (\\d{1,7})\\b");
    private static final Pattern RUN = Pattern.compile("Tests run: (\\d{1,7})|\\bRan (\\d{1,7}) tests?\\b");
    private static final Pattern ONE_FAILURE = Pattern.compile("(?m)^(?:--- FAIL: |not ok\\b|FAIL(?:ED)?:? \\w)");
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*m");

    /** Empty where nothing counts its tests, as when it does not compile. */
    static Optional<NearestMiss> of(CheckedCandidate entry) {
        if (!failedCheck(entry)) {
            return Optional.empty();
        }
        PatchEvidence.Report report = entry.report();
        if (report != null && report.passed() + report.failing().count() > 0) {
            return Optional.of(new NearestMiss(report.passed(), report.failing().count()));
        }
        return Optional.ofNullable(entry.check())
                .map(Candidate::getFailure)
                .map(Failure::getMessage)
                .flatMap(NearestMiss::in);
    }

    /** Reads the totals of pytest, unittest, Jest, Mocha, Node, Cargo and Surefire, and the lines of Go and TAP. */
    static Optional<NearestMiss> in(String output) {
        String text = COLOUR.matcher(output).replaceAll("");
        int failed = last(FAILED, text)
                .orElseGet(() -> (int) ONE_FAILURE.matcher(text).results().count());
        int passed = last(PASSED, text)
                .or(() -> last(RUN, text).map(run -> Math.max(0, run - failed)))
                .orElse(0);
        return failed == 0 && passed == 0 ? Optional.empty() : Optional.of(new NearestMiss(passed, failed));
    }

    /** To follow the candidate's name. */
    String words() {
        return passed == 0
                ? "failed " + Wording.count(failed, "test")
                : "passed " + Wording.count(passed, "test") + " and failed " + failed;
    }

    private static boolean failedCheck(CheckedCandidate entry) {
        return entry.outcome() == CheckedCandidate.Outcome.FAILED_CHECK;
    }

    /** The sum of the numbers in the last match. */
    private static Optional<Integer> last(Pattern pattern, String text) {
        List<MatchResult> matches = pattern.matcher(text).results().toList();
        if (matches.isEmpty()) {
            return Optional.empty();
        }
        MatchResult match = matches.getLast();
        return Optional.of(IntStream.rangeClosed(1, match.groupCount())
                .filter(group -> match.start(group) >= 0)
                .map(group -> Integer.parseInt(match.group(group)))
                .sum());
    }
}
