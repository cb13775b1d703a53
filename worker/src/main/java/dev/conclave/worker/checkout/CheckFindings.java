package dev.conclave.worker.checkout;

import dev.conclave.worker.evidence.SourceNames;
import dev.conclave.worker.evidence.TestResults;
import dev.conclave.worker.json.JsonFields;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What the runs of one patch's check show, gathered into the JSON that synthesis reads.  */
final class CheckFindings {
    private static final int LISTED_TESTS = 200;
    private static final int LISTED_NAMES = 10;

    private final TestResults base;
    private final CheckRun check;
    private final boolean ownTestsRanInCheck;
    private final Set<String> flaky;
    private final Map<String, Object> rivals = new LinkedHashMap<>();
    private JsonFields facts;

    CheckFindings(
            TestResults base, CheckRun check, CandidatePatch patch, boolean expectsReport, List<String> weakened) {
        this.base = base;
        this.check = check;
        ownTestsRanInCheck = patch.hasUnprotectedTests();
        flaky = new LinkedHashSet<>(check.tests().flaky());
        facts = JsonFields.EMPTY
                .with("passed", check.ending().passed())
                .with("tries", BigDecimal.valueOf(check.tries()))
                .with("has_tests", patch.hasTests())
                .with("weakened", weakened)
                .with("improves", improves());
        if (expectsReport) {
            facts = facts.with(
                            "tests_passed",
                            BigDecimal.valueOf(check.tests().passed().size()))
                    .with("failing", counted(check.tests().failed()))
                    .with("fixed", counted(fixed()))
                    .with("broken", counted(check.tests().lostSince(base)));
        }
    }

    /** Whether the patch may win, so that its tests and its rivals' are worth running. */
    boolean isContender() {
        return check.ending().passed() || improves();
    }

    /** Until {@link #own} follows, its own tests count as having run out of time. */
    void beginOwn() {
        facts = facts.with("own", JsonFields.EMPTY.with("passed", false).with("stopped", true));
    }

    void own(CheckRun run, CandidatePatch patch) {
        if (ignoresTestsOf(patch, run)) {
            facts = facts.with("has_tests", false);
        }
        flaky.addAll(run.tests().flaky());
        List<String> dropped = run.tests().lostSince(check.tests()).stream()
                .filter(test -> !run.tests().ran(test))
                .toList();
        facts = facts.with("own", trial(run, Set.of()).with("dropped", counted(dropped)));
    }

    /** @param missing the names that the rival's tests use and this patch lacks */
    void rival(String hash, CandidatePatch rival, CheckRun run, Set<String> missing) {
        if (!ignoresTestsOf(rival, run)) {
            rivals.put(hash, trial(run, missing));
        }
    }

    void rivalCannotRun(String hash, Set<String> missing) {
        rivals.put(hash, JsonFields.EMPTY.with("passed", false).with("missing", first(missing.stream(), LISTED_NAMES)));
    }

    void complete() {
        facts = facts.with("complete", true);
    }

    JsonFields toJson() {
        return facts.with("flaky", counted(flaky)).with("rivals", new JsonFields(rivals));
    }

    /** Whether it fails only tests that the base fails, and fixes others. */
    private boolean improves() {
        return !check.ending().passed() && check.holdsUpAgainst(base) && !fixed().isEmpty();
    }

    /** A test that the base could not even load has no name in its report. */
    private List<String> fixed() {
        boolean baseFailed = base.isEmpty() || !base.failed().isEmpty();
        return check.tests().passed().stream()
                .filter(test -> base.failed().contains(test) || (!base.ran(test) && baseFailed && !ownTestsRanInCheck))
                .toList();
    }

    private JsonFields trial(CheckRun run, Set<String> missing) {
        TestResults tests = run.tests();
        var failed = new LinkedHashMap<String, Object>();
        first(tests.failed().stream().filter(this::isNew), LISTED_TESTS)
                .forEach(test -> failed.put(test, blamed(tests.failures().getOrDefault(test, ""), missing)));
        return JsonFields.EMPTY
                .with("passed", run.holdsUpAgainst(check.tests()))
                .with("stopped", run.ending().code() == null)
                .with("new_passed", first(tests.passed().stream().filter(this::isNew), LISTED_TESTS))
                .with("new_failed", new JsonFields(failed))
                .with(
                        "old_failed",
                        first(
                                tests.failed().stream()
                                        .filter(test -> !isNew(test)
                                                && check.tests().passed().contains(test)),
                                LISTED_NAMES))
                .with("missing", first(missing.stream(), LISTED_NAMES));
    }

    /** Whether the report shows that the check passed without running the patch's new files of tests. */
    private boolean ignoresTestsOf(CandidatePatch patch, CheckRun run) {
        TestResults tests = run.tests();
        return patch.hasOnlyNewTestFiles()
                && !tests.isEmpty()
                && run.holdsUpAgainst(check.tests())
                && Stream.concat(tests.passed().stream(), tests.failed().stream())
                        .noneMatch(this::isNew);
    }

    private boolean isNew(String test) {
        return !base.ran(test) && (ownTestsRanInCheck || !check.tests().ran(test));
    }

    /** The missing names that a failure speaks of. One that says nothing may be due to any. */
    private static List<String> blamed(String failure, Set<String> missing) {
        Set<String> mentioned = missing.isEmpty() ? Set.of() : SourceNames.in(failure);
        return first(missing.stream().filter(name -> failure.isEmpty() || mentioned.contains(name)), LISTED_NAMES);
    }

    private static JsonFields counted(Collection<String> tests) {
        return JsonFields.EMPTY
                .with("count", BigDecimal.valueOf(tests.size()))
                .with("first", first(tests.stream(), LISTED_TESTS));
    }

    private static List<String> first(Stream<String> names, int count) {
        return names.limit(count).toList();
    }
}
