package dev.conclave.synthesis.strategies;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.JobKind;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunFacts;
import dev.conclave.schemas.Standing;
import dev.conclave.schemas.SynthesisCompleted;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Follows any strategy where the run wants a pull request for its winner. */
final class PullRequestStep {
    private static final int TITLE_CHARACTERS = 72;
    private static final int SECTION_CHARACTERS = 8000;

    private PullRequestStep() {}

    /** The strategy's answer, a request for the job, or that answer with what became of the job. */
    static SynthesisCompleted after(SynthesisRound panel, SynthesisCompleted decided) {
        Result result = decided.getResult();
        if (panel.candidates().stream().noneMatch(agent -> Boolean.TRUE.equals(agent.getOpenPullRequest()))
                || result == null
                || !decided.getSucceeded()) {
            return decided;
        }
        Result.Builder amended = Result.newBuilder(result);
        String summary = panel.text(result.getSummary());
        Optional<Candidate> winner = panel.candidates().stream()
                .filter(agent -> agent.getAgent().equals(result.getWinner()) && agent.getPatch() != null)
                .findFirst();
        if (winner.isEmpty()) {
            return panel.succeed(
                    amended.setSummary(summary + " No pull request was opened, since no winner has changes."));
        }
        if (panel.jobs(JobKind.PULL_REQUEST).isEmpty()) {
            return panel.ask(JudgeRequest.newBuilder()
                    .setName("pull-request")
                    .setTask(message(panel, winner.get(), summary, result.getStandings()))
                    .setJob(JobKind.PULL_REQUEST)
                    .setSubject(winner.get().getAgent()));
        }
        Candidate job = panel.jobs(JobKind.PULL_REQUEST).getLast();
        if (SynthesisRound.succeeded(job)) {
            return panel.succeed(
                    amended.setSummary(summary + " Pull request: " + panel.text(SynthesisRound.answerOf(job))));
        }
        Failure failure = job.getFailure();
        return panel.fail(
                amended.setSummary(summary + " Its pull request could not be opened, and its patch is kept in the run."
                        + (failure == null ? "" : "\n" + failure.getMessage())));
    }

    /** A title, an empty line and a body, as in a commit. */
    private static String message(SynthesisRound panel, Candidate winner, String summary, List<Standing> standings) {
        String task = panel.task().strip();
        String title = Texts.shorten(task.lines().findFirst().orElse("").strip(), TITLE_CHARACTERS);
        return title + "\n\n" + section("Task", task)
                + section("What " + winner.getAgent() + " says", panel.text(SynthesisRound.answerOf(winner)))
                + section("Result of the Conclave run " + panel.runId(), summary)
                + section(
                        "Standings",
                        standings.stream().map(PullRequestStep::line).collect(Collectors.joining("\n")))
                + Optional.ofNullable(panel.request().getFacts())
                        .map(facts -> record(panel.runId(), facts))
                        .orElse("");
    }

    private static String record(String runId, RunFacts facts) {
        String usd = new BigDecimal(facts.getCostUsd())
                .setScale(4, RoundingMode.UP)
                .stripTrailingZeros()
                .toPlainString();
        return section("Check", requireNonNullElse(facts.getCheck(), ""))
                + section("Cost", "$" + usd)
                + section(
                        "Hosts reached, beside the model providers and this forge",
                        facts.getHosts().isEmpty() ? "None" : String.join("\n", facts.getHosts()))
                + section(
                        "To verify the signed trail of all that the agents did",
                        "conclave audit verify --run " + runId);
    }

    private static String line(Standing standing) {
        return standing.getAgent() + " (" + standing.getOutcome().replace('_', ' ') + "): " + standing.getReason();
    }

    /** As an indented block, in which an agent's text mentions nobody and loads no image. */
    private static String section(String heading, String text) {
        return text.isBlank()
                ? ""
                : heading + ":\n\n"
                        + ExcerptFitter.cut(text.strip(), SECTION_CHARACTERS).indent(4) + "\n";
    }
}
