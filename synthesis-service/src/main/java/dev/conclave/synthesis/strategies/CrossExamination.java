package dev.conclave.synthesis.strategies;

import static java.util.Objects.requireNonNull;

import dev.conclave.synthesis.strategies.PatchEvidence.Trial;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What the candidates' tests say of the patches that can win.
 *
 * <p>A patch's agreement is the share of each author's tests that it passes, summed over the authors, times the square
 * root of the number of candidates that pass exactly the same tests. So an author gains nothing by writing many tests,
 * and patches that behave alike support each other: right solutions agree, while wrong ones are mostly wrong in different
 * ways. A majority does not outvote a test, though: a patch is beaten outright by an equal in merit that passes its own
 * tests, all that this one passes, and more.
 */
final class CrossExamination {
    /**
     * One test that counts.
     *
     * @param name empty where it stands for all of its author's tests
     */
    record Test(String authorPatch, String author, String name) {}

    /** How one patch did on the tests that its rivals wrote. */
    record Tally(int passed, int total, int authors, List<Test> failed) {}

    /**
     * A test before it is known to count.
     *
     * @param passers the patches that pass it
     * @param helpers the names of its author's own for want of which others may have failed it
     */
    private record Result(String name, Set<String> passers, Set<String> helpers) {}

    private final Map<String, CheckedCandidate> contenders = new LinkedHashMap<>();
    private final Map<String, Integer> copies = new HashMap<>();
    private final Map<String, BitSet> passes = new HashMap<>();
    private final Map<String, Double> shares = new HashMap<>();
    private final Map<String, Long> agreement = new HashMap<>();
    private final Set<String> beaten = new HashSet<>();
    private final List<Test> counted = new ArrayList<>();
    private final Set<String> helpers = new TreeSet<>();
    private final Predicate<String> isPublic;
    private boolean namesKnown;
    private int passedByNone;
    private int needHelpers;
    private final boolean cutShort;

    /**
     * @param isPublic whether the task itself gives that name, so that a patch is at fault for lacking it
     * @param cutShort whether some patch did not meet all the tests; then none counts, since those that ran first would
     *     favour their authors
     */
    CrossExamination(List<CheckedCandidate> candidates, Predicate<String> isPublic, boolean cutShort) {
        this.isPublic = isPublic;
        this.cutShort = cutShort;
        var authors = new LinkedHashMap<String, String>();
        for (CheckedCandidate entry : candidates) {
            if (entry.check() != null) {
                authors.putIfAbsent(entry.patch(), entry.name());
                copies.merge(entry.patch(), 1, Integer::sum);
            }
            if (entry.own() != null) {
                contenders.putIfAbsent(entry.patch(), entry);
                passes.put(entry.patch(), new BitSet());
            }
        }
        if (!cutShort) {
            authors.forEach(this::hear);
        }
        contenders.forEach((patch, entry) -> agreement.put(
                patch, Math.round(1e6 * shares.getOrDefault(patch, 0.0) * Math.sqrt(behavingLike(entry)))));
        candidates.stream()
                .filter(entry -> candidates.stream().anyMatch(rival -> beats(rival, entry)))
                .forEach(entry -> beaten.add(entry.name()));
    }

    /** Best first, for candidates of equal merit. */
    Comparator<CheckedCandidate> order() {
        return Comparator.<CheckedCandidate, Boolean>comparing(entry -> beaten.contains(entry.name()))
                .thenComparingLong(entry -> -agreement.getOrDefault(entry.patch(), 0L));
    }

    Tally tally(CheckedCandidate entry) {
        BitSet passed = passesOf(entry);
        List<Integer> ofRivals = IntStream.range(0, counted.size())
                .filter(i -> !counted.get(i).authorPatch().equals(entry.patch()))
                .boxed()
                .toList();
        List<Test> failed =
                ofRivals.stream().filter(i -> !passed.get(i)).map(counted::get).toList();
        long authors = ofRivals.stream()
                .filter(passed::get)
                .map(i -> counted.get(i).authorPatch())
                .distinct()
                .count();
        return new Tally(ofRivals.size() - failed.size(), ofRivals.size(), (int) authors, failed);
    }

    /** Its own tests included. */
    int passed(CheckedCandidate entry) {
        return passesOf(entry).cardinality();
    }

    int total() {
        return counted.size();
    }

    /** Whether a report has named the tests, so that they count one by one. */
    boolean knowsSingleTests() {
        return namesKnown;
    }

    boolean behaveAlike(CheckedCandidate one, CheckedCandidate other) {
        return passesOf(one).equals(passesOf(other));
    }

    /** How many candidates pass exactly the same tests, itself included. */
    int behavingLike(CheckedCandidate entry) {
        return passes.entrySet().stream()
                .filter(other -> other.getValue().equals(passesOf(entry)))
                .mapToInt(other -> copies.getOrDefault(other.getKey(), 0))
                .sum();
    }

    int passedByNone() {
        return passedByNone;
    }

    int needHelpers() {
        return needHelpers;
    }

    List<String> helpers() {
        return List.copyOf(helpers);
    }

    boolean wasCutShort() {
        return cutShort && contenders.size() > 1;
    }

    private void hear(String authorPatch, String author) {
        var trials = new LinkedHashMap<String, Trial>();
        contenders.forEach((patch, entry) -> {
            Trial trial = patch.equals(authorPatch)
                    ? (entry.hasTests() ? entry.own() : null)
                    : requireNonNull(entry.evidence()).rivals().get(authorPatch);
            if (trial != null) {
                trials.put(patch, trial);
            }
        });
        if (trials.size() < contenders.size()) {

            return;
        }
        List<Result> results = resultsOf(trials).stream().filter(this::counts).toList();
        for (Result result : results) {
            for (String patch : result.passers()) {
                requireNonNull(passes.get(patch)).set(counted.size());
                shares.merge(patch, copies.getOrDefault(authorPatch, 1) / (double) results.size(), Double::sum);
            }
            counted.add(new Test(authorPatch, author, result.name()));
        }
    }

    /** A name that most patches have is no longer one author's own. */
    private boolean counts(Result result) {
        if (result.passers().isEmpty()) {
            passedByNone++;
            return false;
        }
        if (!result.helpers().isEmpty() && 2 * result.passers().size() <= contenders.size()) {
            needHelpers++;
            helpers.addAll(result.helpers());
            return false;
        }
        return true;
    }

    private List<Result> resultsOf(Map<String, Trial> trials) {
        var added = new LinkedHashSet<String>();
        var changed = new LinkedHashSet<String>();
        for (Trial trial : trials.values()) {
            added.addAll(trial.newPassed());
            added.addAll(trial.newFailed().keySet());
            changed.addAll(trial.oldFailed());
        }
        changed.removeAll(added);
        if (added.isEmpty() && changed.isEmpty()) {
            return trials.isEmpty() ? List.of() : List.of(result("", trials, Trial::passed));
        }
        namesKnown = true;
        var results = new ArrayList<Result>();
        added.forEach(name ->
                results.add(result(name, trials, trial -> trial.newPassed().contains(name))));
        // A run that failed and names no failure did not get as far as its tests.
        changed.forEach(name -> results.add(result(
                name,
                trials,
                trial -> !trial.oldFailed().contains(name)
                        && (trial.passed()
                                || !trial.oldFailed().isEmpty()
                                || !trial.newPassed().isEmpty()))));
        return results;
    }

    private Result result(String name, Map<String, Trial> trials, Predicate<Trial> passed) {
        var passers = new LinkedHashSet<String>();
        var lacking = new TreeSet<String>();
        trials.forEach((patch, trial) -> {
            if (passed.test(trial)) {
                passers.add(patch);
            } else {
                trial.newFailed().getOrDefault(name, trial.missing()).stream()
                        .filter(isPublic.negate())
                        .forEach(lacking::add);
            }
        });
        return new Result(name, passers, lacking);
    }

    private boolean beats(CheckedCandidate rival, CheckedCandidate entry) {
        if (passed(rival) <= passed(entry)
                || rival.failsOwnTests()
                || CheckedCandidate.BY_MERIT.compare(rival, entry) != 0) {
            return false;
        }
        var onlyHere = (BitSet) passesOf(entry).clone();
        onlyHere.andNot(passesOf(rival));
        return onlyHere.isEmpty();
    }

    private BitSet passesOf(CheckedCandidate entry) {
        return passes.getOrDefault(entry.patch(), new BitSet());
    }
}
