package dev.conclave.worker.evidence;

import dev.conclave.worker.json.JsonFields;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The tests that a check ran, by name and in the order of its report. A skipped test is one that did not run.
 *
 * @param failures the start of what each failed test said
 * @param flaky those of {@code passed} that also failed in one try
 */
public record TestResults(Set<String> passed, Map<String, String> failures, Set<String> flaky) {
    public static final TestResults NONE = new TestResults(Set.of(), Map.of(), Set.of());

    /** Reads what {@link #toJson} wrote. */
    public static TestResults fromJson(JsonFields json) {
        var passed = new LinkedHashSet<String>();
        var failures = new LinkedHashMap<String, String>();
        json.list("passed").forEach(name -> passed.add(name.toString()));
        json.list("failed").forEach(name -> failures.put(name.toString(), ""));
        return new TestResults(passed, failures, Set.of());
    }

    /** Only the names. */
    public JsonFields toJson() {
        return JsonFields.EMPTY.with("passed", List.copyOf(passed)).with("failed", List.copyOf(failed()));
    }

    public boolean isEmpty() {
        return passed.isEmpty() && failures.isEmpty();
    }

    public Set<String> failed() {
        return failures.keySet();
    }

    public boolean ran(String test) {
        return passed.contains(test) || failures.containsKey(test);
    }

    /** The tests that passed in {@code earlier}, and here failed or did not run. */
    public List<String> lostSince(TestResults earlier) {
        return earlier.passed.stream().filter(test -> !passed.contains(test)).toList();
    }

    /** Whether it passes all that {@code earlier} passed, and fails only what failed there too. */
    public boolean isNoWorseThan(TestResults earlier) {
        return lostSince(earlier).isEmpty() && earlier.failed().containsAll(failed());
    }

    /** With a further try of the same code: a test that passed in either has passed. */
    public TestResults and(TestResults retry) {
        var allPassed = new LinkedHashSet<>(passed);
        allPassed.addAll(retry.passed);
        var allFailures = new LinkedHashMap<>(failures);
        allFailures.putAll(retry.failures);
        var allFlaky = new LinkedHashSet<>(flaky);
        allFlaky.addAll(retry.flaky);
        allFailures.keySet().stream().filter(allPassed::contains).forEach(allFlaky::add);
        allFailures.keySet().removeAll(allFlaky);
        return new TestResults(allPassed, allFailures, allFlaky);
    }
}
