package dev.conclave.synthesis.strategies;

import static dev.conclave.synthesis.strategies.Panels.agent;
import static dev.conclave.synthesis.strategies.Panels.failed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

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
import java.util.List;
import org.junit.jupiter.api.Test;

class VerifiedStrategyTest {
    private final List<Candidate> judges = new ArrayList<>();

    @Test
    void shouldCheckEachPatchAndSayWhyEveryOtherAgentLost() {
        SynthesisRequested request = request(
                patched("breaker"),
                patched("cheat"),
                patched("fixer"),
                agent("idler", "Looks fine"),
                failed("dead", "exit_code", "137"));

        assertThat(round(request, 1).getJudges())
                .extracting(JudgeRequest::getName, JudgeRequest::getJob, JudgeRequest::getSubject)
                .containsExactly(
                        tuple("check-breaker", "check", "breaker"),
                        tuple("check-cheat", "check", "cheat"),
                        tuple("check-fixer", "check", "fixer"));
        fails("breaker", changes(1), "SyntaxError");
        fails("cheat", changes(0).setProtectedFiles(List.of("test/a.js")), "1 failing");
        passes("fixer", changes(2));
        SynthesisCompleted answer = round(request, 2);

        assertThat(answer.getSucceeded()).isTrue();
        assertThat(answer.getResult().getFinalAnswer()).isEqualTo("fixer is done");
        assertThat(answer.getResult().getStandings())
                .extracting(Standing::getAgent, Standing::getOutcome, Standing::getReason)
                .containsExactly(
                        tuple("fixer", "won", "passed the check"),
                        tuple(
                                "cheat",
                                "failed_check",
                                "failed the check, and edited the protected test/a.js (restored for the check)"),
                        tuple("breaker", "failed_check", "failed the check"),
                        tuple("idler", "no_changes", "changed nothing"),
                        tuple("dead", "no_changes", "left no changes; the agent failed (exit_code: 137)"));
    }

    @Test
    void shouldRankByFlagsThenByFinishingThenBySize() {
        SynthesisRequested request = request(
                patched("rigger"),
                failed("late", "timeout", "Stopped").setPatch(patch("late")),
                patched("large"),
                patched("small"),
                patched("twin"));
        passes("rigger", changes(1).setBuildFiles(List.of("package.json")));
        passes("late", changes(1));
        passes("large", changes(40));
        passes("small", changes(3));
        passes("twin", changes(3));

        List<Standing> standings = round(request, 2).getResult().getStandings();

        assertThat(standings)
                .extracting(Standing::getAgent)
                .containsExactly("small", "twin", "large", "late", "rigger");
        assertThat(standings.get(2).getReason()).endsWith("larger: 40 lines outside the tests");
        assertThat(standings.getLast().getOutcome()).isEqualTo("flagged");
    }

    @Test
    void shouldFailWithEachOutputWhenNonePasses() {
        SynthesisRequested request = request(
                patched("a"), patched("b"), failed("c", "revoked", "Cut off").setPatch(patch("c")));
        assertThat(round(request, 1).getJudges()).hasSize(2);
        fails("a", changes(1), "expected 3\ngot 4");
        judges.add(failed("check-b", "timeout", "Too slow")
                .setJob("check")
                .setSubject("b")
                .build());

        SynthesisCompleted answer = round(request, 2);

        assertThat(answer.getSucceeded()).isFalse();
        assertThat(answer.getResult().getSummary().toString()).contains("a:\n  expected 3\n  got 4", "b:\n  Too slow");
        assertThat(answer.getResult().getStandings())
                .extracting(Standing::getOutcome)
                .containsExactly("failed_check", "unchecked", "unchecked");
    }

    @Test
    void shouldNotLetDoingNothingWinWhereTheBaseAlreadyPasses() {
        SynthesisRequested request = request(agent("idler", "Fine"));
        judges.add(agent("setup", "Passes").setJob("prepare").setExitCode(0).build());

        SynthesisCompleted answer = round(request, 1);

        assertThat(answer.getSucceeded()).isFalse();
        assertThat(answer.getResult().getSummary().toString()).contains("already passed on the untouched base");
    }

    @Test
    void shouldShowTheChairmanOnlyThePatchesOfTheBestAndFallBackOnSize() {
        SynthesisRequested request = request(patched("small"), patched("large"), patched("rigger"));
        request.setJudgeAvailable(true);
        passes("small", changes(1));
        passes("large", changes(9));
        passes("rigger", changes(1).setBuildFiles(List.of("Makefile")));

        String prompt = round(request, 2).getJudges().getFirst().getTask().toString();
        assertThat(prompt).contains("diff of small", "diff of large").doesNotContain("rigger");

        String label =
                prompt.indexOf("diff of large") < prompt.indexOf("diff of small") ? "candidate-1" : "candidate-2";
        judges.add(Panels.verdict("{\"winner\": \"" + label + "\"}").build());
        assertThat(round(request, 3).getResult().getWinner()).isEqualTo("large");

        judges.set(3, Panels.verdict("{\"winner\": \"candidate-3\"}").build());
        Result fallback = round(request, 3).getResult();
        assertThat(fallback.getWinner()).isEqualTo("small");
        assertThat(fallback.getSummary().toString()).contains("which is no label");
    }

    @Test
    void shouldFailWithTheReasonWhenThePreparationDid() {
        SynthesisRequested request = request(agent("a", "").setStatus("skipped"));
        judges.add(failed("setup", "exit_code", "Add --allow example.test")
                .setJob("prepare")
                .build());

        assertThat(round(request, 1).getResult().getSummary().toString())
                .contains("No agent was started", "--allow example.test");
    }

    @Test
    void shouldOpenAPullRequestForTheWinnerOfAnyStrategyAndKeepTheWinnerIfThatFails() {
        SynthesisRequested request = request(patched("a").setOpenPullRequest(true));
        request.setStrategy("voting");

        JudgeRequest job = round(request, 1).getJudges().getFirst();
        assertThat(job.getSubject()).isEqualTo("a");
        assertThat(job.getTask().toString()).startsWith("Work it out\n\n").contains("    a is done");

        judges.add(agent("pull-request", "https://forge.test/pull/1")
                .setJob("pull_request")
                .build());
        assertThat(round(request, 2).getResult().getSummary().toString())
                .endsWith("Pull request: https://forge.test/pull/1");

        judges.set(
                0,
                failed("pull-request", "sandbox", "Push refused")
                        .setJob("pull_request")
                        .build());
        SynthesisCompleted refused = round(request, 2);
        assertThat(refused.getSucceeded()).isFalse();
        assertThat(refused.getResult().getWinner()).isEqualTo("a");
        assertThat(refused.getResult().getSummary().toString()).contains("Push refused");
    }

    @Test
    void shouldLetALoneAgentWinAVoteWithItsChangesAlone() {
        SynthesisRequested request = request(agent("quiet", "").setPatch(patch("quiet")));
        request.setStrategy("voting");

        assertThat(round(request, 1).getResult().getWinner()).isEqualTo("quiet");
    }

    private static SynthesisRequested request(Candidate.Builder... agents) {
        SynthesisRequested request = Panels.request("verified", agents);
        request.setJudgeAvailable(false);
        return request;
    }

    private SynthesisCompleted round(SynthesisRequested request, int round) {
        return StrategySelector.answer(
                "run",
                SynthesisRequested.newBuilder(request)
                        .setRound(round)
                        .setJudges(judges)
                        .build(),
                field -> field instanceof LargeValue blob ? "diff of " + blob.getSha256() : field.toString());
    }

    private static Candidate.Builder patched(String name) {
        return agent(name, name + " is done").setPatch(patch(name));
    }

    private static Artifact patch(String name) {
        return new Artifact("changes.patch", name, 100L);
    }

    private static Changes.Builder changes(long lines) {
        return Changes.newBuilder().setBaseCommit("abc").setLinesOutsideTests(lines);
    }

    private void passes(String subject, Changes.Builder changes) {
        judges.add(agent("check-" + subject, "ok")
                .setJob("check")
                .setSubject(subject)
                .setChanges(changes.build())
                .build());
    }

    private void fails(String subject, Changes.Builder changes, String output) {
        judges.add(failed("check-" + subject, "exit_code", output)
                .setJob("check")
                .setSubject(subject)
                .setChanges(changes.build())
                .build());
    }
}
