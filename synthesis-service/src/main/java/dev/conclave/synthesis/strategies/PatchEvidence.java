package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/**
 * What one check found, from its artifact {@code findings.json}. A field of the wrong type reads as an absent one, since
 * the file comes from a sandbox.
 *
 * @param passed whether the check passed with the protected paths as in the base
 * @param improves whether it failed only in tests that the base fails too, and the patch fixes others
 * @param complete whether the job got through all its runs of the check
 * @param weakened source files in which the patch does more to the tests than add to them
 * @param report null where the run has none
 * @param own the check on the patch as it would be applied; null where the patch cannot win
 * @param rivals the check with each rival's tests, by the hash of that rival's patch
 */
record PatchEvidence(
        boolean passed,
        boolean improves,
        int tries,
        boolean hasTests,
        boolean complete,
        List<String> weakened,
        @Nullable Report report,
        @Nullable Trial own,
        Map<String, Trial> rivals) {
    private static final int NAME_CHARACTERS = 200;

    /** Some tests: how many there are, and the names of the first. */
    record Tests(int count, List<String> first) {
        boolean isEmpty() {
            return count == 0;
        }
    }

    record Report(int passed, Tests failing, Tests fixed, Tests broken, Tests flaky) {}

    /**
     * The check on this patch's code with one author's tests. The names of tests are known only with a report.
     *
     * @param stopped whether it ran out of time
     * @param newFailed for each new test that failed, the missing names that its failure speaks of
     * @param oldFailed tests of the base that fail only as the author has changed them
     * @param dropped tests of the base that no longer run
     * @param missing names that the author's code brings and its tests use, and that this patch lacks
     */
    record Trial(
            boolean passed,
            boolean stopped,
            List<String> newPassed,
            Map<String, List<String>> newFailed,
            List<String> oldFailed,
            Tests dropped,
            List<String> missing) {
        /** A check may exit with 0 whatever its tests do. */
        boolean isClean() {
            return passed && newFailed.isEmpty() && oldFailed.isEmpty();
        }
    }

    static Optional<PatchEvidence> parse(String text) {
        if (SynthesisRound.isTooIntricate(text)) {
            return Optional.empty();
        }
        JsonNode json;
        try {
            json = Json.MAPPER.readTree(text);
        } catch (JacksonException | NumberFormatException e) {
            return Optional.empty();
        }
        if (!json.path("passed").isBoolean()) {
            return Optional.empty();
        }
        var rivals = new LinkedHashMap<String, Trial>();
        json.path("rivals").forEachEntry((patch, trial) -> rivals.put(patch, trial(trial)));
        return Optional.of(new PatchEvidence(
                isTrue(json, "passed"),
                isTrue(json, "improves"),
                count(json.path("tries")),
                isTrue(json, "has_tests"),
                isTrue(json, "complete"),
                names(json.path("weakened")),
                json.has("tests_passed") ? report(json) : null,
                json.has("own") ? trial(json.path("own")) : null,
                rivals));
    }

    private static Report report(JsonNode json) {
        return new Report(
                count(json.path("tests_passed")),
                tests(json.path("failing")),
                tests(json.path("fixed")),
                tests(json.path("broken")),
                tests(json.path("flaky")));
    }

    private static Trial trial(JsonNode json) {
        var failed = new LinkedHashMap<String, List<String>>();
        json.path("new_failed").forEachEntry((test, blamed) -> failed.put(name(test), names(blamed)));
        return new Trial(
                isTrue(json, "passed"),
                isTrue(json, "stopped"),
                names(json.path("new_passed")),
                failed,
                names(json.path("old_failed")),
                tests(json.path("dropped")),
                names(json.path("missing")));
    }

    private static Tests tests(JsonNode json) {
        return new Tests(count(json.path("count")), names(json.path("first")));
    }

    private static List<String> names(JsonNode list) {
        return list.valueStream()
                .filter(JsonNode::isString)
                .map(name -> name(name.stringValue()))
                .toList();
    }

    private static String name(String text) {
        return Texts.shorten(text, NAME_CHARACTERS).replaceAll("[\\p{Cntrl}\\s]+", " ");
    }

    private static int count(JsonNode number) {
        return number.isInt() ? Math.max(0, number.intValue()) : 0;
    }

    private static boolean isTrue(JsonNode json, String field) {
        return json.path(field).booleanValue(false);
    }
}
