package dev.conclave.synthesis.strategies;

import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One round's request as the strategies see it, and the ways to answer it. Large texts are read only on demand. */
record SynthesisRound(String runId, SynthesisRequested request, Function<Object, String> texts) {
    /** A larger text is never loaded: it is known by its hash and its preview. */
    static final int MAX_READ_BYTES = 8 << 20;

    private static final int MAX_PARTS = 500_000;

    List<Candidate> candidates() {
        return request.getCandidates();
    }

    int size() {
        return candidates().size();
    }

    int succeeded() {
        return (int) candidates().stream().filter(SynthesisRound::succeeded).count();
    }

    /** The agents that have something to judge, in the order of the run file. */
    List<Candidate> answers() {
        return candidates().stream().filter(SynthesisRound::hasAnswer).toList();
    }

    /** A sentence for each agent that has not, to follow another sentence. */
    String absences() {
        return Wording.absences(
                candidates().stream().filter(candidate -> !hasAnswer(candidate)).toList());
    }

    static boolean succeeded(Candidate candidate) {
        return candidate.getStatus().equals(Status.SUCCEEDED);
    }

    /** The agent's whole answer as it came, so that a large one stays a reference. */
    static Object answerOf(Candidate candidate) {
        return Objects.requireNonNullElse(
                isBlank(candidate.getAnswer()) ? candidate.getOutput() : candidate.getAnswer(), "");
    }

    static boolean isTooLarge(Object field) {
        return field instanceof LargeValue large && large.getBytes() > MAX_READ_BYTES;
    }

    /** Whether the text has so many items or lines that, once parsed, it would take hundreds of megabytes. */
    static boolean isTooIntricate(String text) {
        return text.length() > MAX_PARTS
                && text.chars()
                                .filter(c -> c == '\n' || c == ',' || c == '{' || c == '[')
                                .count()
                        > MAX_PARTS;
    }

    String text(Object field) {
        return field instanceof LargeValue large && isTooLarge(large)
                ? large.getPreview() + "\n[… cut: the whole text has " + large.getBytes() + " bytes …]"
                : texts.apply(field);
    }

    String task() {
        return text(request.getTask());
    }

    boolean isVerified() {
        return request.getStrategy().equals("verified");
    }

    /** Whether this is the round in which to ask for a judge. */
    boolean shouldAskJudge() {
        return request.getJudgeAvailable() && request.getRound() == 1 && judges().isEmpty();
    }

    /** The agents that were asked for their judgement, and not to do a job. */
    List<Candidate> judges() {
        return request.getJudges().stream()
                .filter(judge -> judge.getJob() == null)
                .toList();
    }

    List<Candidate> jobs(String kind) {
        return request.getJudges().stream()
                .filter(judge -> kind.equals(judge.getJob()))
                .toList();
    }

    Optional<Candidate> preparation() {
        return jobs(JobKind.PREPARE).stream().findFirst();
    }

    /** The same round, with only these candidates. */
    SynthesisRound among(List<Candidate> some) {
        return new SynthesisRound(
                runId,
                SynthesisRequested.newBuilder(request).setCandidates(some).build(),
                texts);
    }

    Result.Builder result() {
        return Result.newBuilder()
                .setStrategy(request.getStrategy())
                .setConsensusLevel("none")
                .setAgentCount(size())
                .setAnswered(succeeded());
    }

    SynthesisCompleted succeed(Result.Builder result) {
        return completed().setSucceeded(true).setResult(result.build()).build();
    }

    SynthesisCompleted fail(String reason) {
        return fail(result().setSummary(reason));
    }

    SynthesisCompleted fail(Result.Builder result) {
        return completed().setResult(result.build()).build();
    }

    SynthesisCompleted ask(JudgeRequest.Builder judge) {
        return ask(List.of(judge.build()));
    }

    SynthesisCompleted ask(List<JudgeRequest> judges) {
        return completed().setJudges(judges).build();
    }

    SynthesisCompleted.Builder completed() {
        return SynthesisCompleted.newBuilder().setRound(request.getRound());
    }

    private static boolean hasAnswer(Candidate candidate) {
        return succeeded(candidate) && !isBlank(answerOf(candidate));
    }

    private static boolean isBlank(@Nullable Object field) {
        return field == null || (field instanceof String text && text.isBlank());
    }
}
