package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.agent;
import static dev.conclave.synthesis.strategies.Panels.failed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.Standing;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.ObjectNode;

/** The verified strategy with findings. A patch's hash is its author's name, and the later a patch, the larger it is. */
class CrossExaminationTest {
    private final List<Candidate> candidates = new ArrayList<>();
    private final List<Candidate> jobs = new ArrayList<>();
    private final Map<String, ObjectNode> findings = new HashMap<>();
    private int baseStatus;

    @Test
    void shouldFlagAPatchThatFailsItsOwnTests() {
        passing("short", "short:-", "right:-");
        passing("right", "short:+", "right:+");

        Result result = result();

        assertThat(result.getStandings())
                .extracting(
                        standing -> standing.getAgent() + " " + standing.getOutcome() + " " + standing.getOwnTests())
                .containsExactly("right won passed", "short flagged failed");
        assertThat(result.getSummary().toString())
                .contains("short, passed the check and 0 of 1 rival tests, but fails its own tests (t0)")
                .contains("tests that 1 other agent wrote");
    }

    @Test
    void shouldNotLetManyTestsOfOneAuthorOutweighTwoWhoAgree() {
        passing("odd", "odd:++++++++", "a:-", "b:-");
        passing("a", "odd:--------", "a:+", "b:+");
        passing("b", "odd:--------", "a:+", "b:+");

        Result result = result();

        assertThat(order(result)).containsExactly("a", "b", "odd");
        assertThat(result.getRecommendation().toString()).startsWith("The agents disagree");
    }

    @Test
    void shouldPreferAPatchThatPassesAllThatAMajorityPassesAndMore() {
        passing("a", "a:+", "b:+", "careful:+-");
        passing("b", "a:+", "b:+", "careful:+-");
        passing("careful", "a:+", "b:+", "careful:++");

        Result result = result();

        assertThat(result.getWinner()).isEqualTo("careful");
        assertThat(result.getSummary().toString()).contains("it passes 4 of the 4 tests that count, and a passes 3");
        assertThat(result.getStandings().get(1).getReason()).endsWith("2 of 3 rival tests; it fails t1 of careful");
    }

    @Test
    void shouldLeaveOutATestThatNobodyPasses() {
        passing("a", "b:+-");
        passing("b", "b:+-");

        Result result = result();

        assertThat(result.getStandings().getFirst().getRivalTests().getTotal()).isEqualTo(1);
        assertThat(result.getSummary().toString()).contains("Not counted: 1 test that no candidate passes.");
    }

    @ParameterizedTest
    @CsvSource({"_times, plain", "out, helped"})
    void shouldCountATestThatNeedsANameOnlyIfTheTaskGivesIt(String name, String winner) {
        passing("plain", "helped:")
                .withObject("/rivals/helped")
                .putArray("missing")
                .add(name);
        passing("helped", "helped:++");

        assertThat(result().getWinner()).isEqualTo(winner);
    }

    @Test
    void shouldCountAFailureThatHasNothingToDoWithTheMissingName() {
        ObjectNode trial = passing("plain", "helped:--").withObject("/rivals/helped");
        trial.putArray("missing").add("_times");
        trial.withArray("/new_failed/t0").add("_times");
        passing("helped", "helped:++");

        Result result = result();

        assertThat(result.getWinner()).isEqualTo("helped");
        assertThat(result.getSummary().toString()).contains("1 test that only the author's own helpers fit (_times)");
    }

    @Test
    void shouldCountAnAssertionThatWasAddedToAnExistingTest() {
        passing("lax", "strict:").withArray("/rivals/strict/old_failed").add("test_add");
        passing("strict", "strict:").withObject("own").put("passed", true);

        assertThat(result().getWinner()).isEqualTo("strict");
    }

    @Test
    void shouldCheckIdenticalPatchesOnceAndAskNoChairmanToChooseBetweenThem() {
        candidate("first", "first");
        candidate("second", "first");
        assertThat(answer().getJudges()).extracting(JudgeRequest::getSubject).containsExactly("first");
        check("first", true);

        SynthesisCompleted answer = answer(true);

        assertThat(answer.getResult().getSummary().toString()).contains("a tie with second");
        assertThat(answer.getResult().getStandings())
                .extracting(standing -> standing.getCheck() + " " + standing.getSameAs())
                .containsExactly("check-first second", "check-first first");
    }

    @Test
    void shouldCheckAPatchAgainWhenItsSandboxDiedAndThenCountNoTests() {
        candidate("victim", "victim");
        passing("saboteur", "saboteur:+");
        jobs.add(failed("check-victim", "sandbox", "Killed")
                .setJob("check")
                .setSubject("victim")
                .build());
        assertThat(answer().getJudges()).extracting(JudgeRequest::getSubject).containsExactly("victim");
        check("victim", true).putObject("own").put("passed", true);

        assertThat(result().getSummary().toString()).contains("lost its sandbox");
    }

    @Test
    void shouldKeepTheVerdictOfACheckThatRanOutOfTimeAfterIt() {
        passing("slow").put("complete", false);
        jobs.getFirst().setStatus("failed");

        assertThat(result().getWinner()).isEqualTo("slow");
    }

    @Test
    void shouldFlagAPatchWhoseFindingsAreTooLargeToRead() {
        passing("vast");
        jobs.getFirst().getFindings().setBytes(1L << 30);
        passing("plain");

        assertThat(order(result())).containsExactly("plain", "vast");
    }

    @Test
    void shouldExcuseOnlyATestThatNobodyFixes() {
        baseStatus = 1;
        improving("one", "a", "printer");
        Result alone = result();
        improving("other", "printer", "a");

        SynthesisCompleted split = answer();

        assertThat(alone.getStandings().getFirst().getFixed()).containsExactly("a");
        assertThat(alone.getSummary().toString()).contains("one won: it fixed 1 test (a), broke none", "still fails");
        assertThat(split.getSucceeded()).isFalse();
        assertThat(split.getResult().getSummary().toString()).contains("one came nearest");
        assertThat(split.getResult().getStandings().getFirst().getReason())
                .isEqualTo("failed the check: fixed 1 test (a) and still fails 1 test (printer)");
    }

    @Test
    void shouldPutTheStandingsIntoThePullRequest() {
        baseStatus = 1;
        passing("a", "a:+");
        candidates.getFirst().setOpenPullRequest(true);

        assertThat(answer().getJudges().getFirst().getTask().toString())
                .contains("fails on the untouched base", "    a (won): passed the check and its own tests");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "== 2 failed, 7 passed in 0.1s ==|7|2",
                "Test Suites: 1 failed, 1 total Tests: 2 failed, 1 skipped, 7 passed, 10 total|7|2",
                "7 passing (5ms) 2 failing|7|2",
                "# pass 7 # fail 2|7|2",
                "test result: FAILED. 7 passed; 2 failed; 0 ignored|7|2",
                "[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 0|7|2",
                "Ran 9 tests in 0.1s FAILED (failures=1, errors=1)|7|2",
                "--- FAIL: TestAdd (0.00s)|0|1",
            })
    void shouldReadTheTotalsOfCommonRunners(String output, int passed, int failed) {
        assertThat(NearestMiss.in(output)).contains(new NearestMiss(passed, failed));
    }

    /** Each trial is its author, a colon, and a sign for each of that author's tests. With no sign, none could run. */
    private ObjectNode passing(String name, String... trials) {
        candidate(name, name);
        ObjectNode found = check(name, true);
        found.putObject("own").put("passed", true);
        for (String trial : trials) {
            String[] parts = trial.split(":", 2);
            boolean own = parts[0].equals(name);
            ObjectNode json = found.withObject(own ? "/own" : "/rivals/" + parts[0]);
            json.put("passed", parts[1].matches("\\++"));
            for (int i = 0; i < parts[1].length(); i++) {
                if (parts[1].charAt(i) == '+') {
                    json.withArray("new_passed").add("t" + i);
                } else {
                    json.withArray("/new_failed/t" + i);
                }
            }
            if (own) {
                found.put("has_tests", true);
            }
        }
        return found;
    }

    private void improving(String name, String fixed, String failing) {
        candidate(name, name);
        ObjectNode found = check(name, false).put("improves", true).put("tests_passed", 5);
        found.putObject("own").put("passed", true);
        found.putObject("fixed").put("count", 1).putArray("first").add(fixed);
        found.putObject("failing").put("count", 1).putArray("first").add(failing);
    }

    private void candidate(String name, String patch) {
        candidates.add(agent(name, "Done")
                .setPatch(new Artifact("changes.patch", patch, 1L))
                .build());
    }

    private ObjectNode check(String name, boolean passed) {
        Candidate.Builder job = passed ? agent("check-" + name, "") : failed("check-" + name, "exit_code", "Failed");
        jobs.add(job.setJob("check")
                .setSubject(name)
                .setChanges(Changes.newBuilder()
                        .setBaseCommit("abc")
                        .setLinesOutsideTests(jobs.size())
                        .build())
                .setFindings(new Artifact("findings.json", name, 1L))
                .build());
        ObjectNode found = Json.MAPPER.createObjectNode().put("passed", passed).put("complete", true);
        findings.put(name, found);
        return found;
    }

    private SynthesisCompleted answer() {
        return answer(false);
    }

    private SynthesisCompleted answer(boolean withChairman) {
        var judges = new ArrayList<>(jobs);
        judges.add(agent("setup", "").setJob("prepare").setExitCode(baseStatus).build());
        return StrategySelector.answer(
                "run",
                SynthesisRequested.newBuilder(Panels.request("verified"))
                        .setJudgeAvailable(withChairman)
                        .setCandidates(candidates)
                        .setJudges(judges)
                        .build(),
                field -> field instanceof LargeValue blob
                        ? findings.get(blob.getSha256()).toString()
                        : field.toString());
    }

    private Result result() {
        return answer().getResult();
    }

    private static List<String> order(Result result) {
        return result.getStandings().stream().map(Standing::getAgent).toList();
    }
}
