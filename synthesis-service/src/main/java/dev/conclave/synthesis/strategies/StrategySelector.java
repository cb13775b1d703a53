package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Chooses the strategy for a request. */
public final class StrategySelector {

    private StrategySelector() {}

    /**
     * The answer to one round. The same request always gets the same answer.
     *
     * @param texts gives the whole text of a field that is a string or a large value
     */
    public static SynthesisCompleted answer(String runId, SynthesisRequested request, Function<Object, String> texts) {
        var panel = new SynthesisRound(runId, request, texts);
        Candidate preparation = panel.preparation().orElse(null);
        if (preparation != null && !SynthesisRound.succeeded(preparation)) {
            Failure failure = preparation.getFailure();
            return panel.fail("No agent was started, since the workspace could not be prepared."
                    + (failure == null ? "" : "\n" + failure.getMessage()));
        }
        if (!request.getPending().isEmpty()) {
            return EarlyStop.decide(panel);
        }
        return TierStep.escalation(panel)
                .orElseGet(() -> PullRequestStep.after(panel, TierStep.withSkipped(panel, decide(panel))));
    }

    private static SynthesisCompleted decide(SynthesisRound panel) {
        SynthesisRequested request = panel.request();
        return switch (request.getStrategy()) {
            case "none" -> none(panel);
            case "dry_run" -> DryRunReport.of(panel);
            case "voting" -> silentChanges(panel).orElseGet(() -> withAnswers(panel, VotingStrategy::decide));
            case "chairman" -> withAnswers(panel, ChairmanStrategy::decide);
            case "summary" -> withAnswers(panel, SummaryStrategy::decide);
            case "verified" -> VerifiedStrategy.decide(panel);
            case "custom" -> withAnswers(panel, CustomStrategy::decide);
            default ->
                panel.fail("This synthesis service does not know the strategy '" + request.getStrategy()
                        + "'. Upgrade it, or use voting, chairman, summary, verified, custom or none.");
        };
    }

    /** Ends the run as failed, without reading any of its texts. */
    public static SynthesisCompleted failure(SynthesisRequested request, String reason) {
        return new SynthesisRound("", request, Object::toString).fail(reason);
    }

    private static SynthesisCompleted withAnswers(
            SynthesisRound panel, Function<SynthesisRound, SynthesisCompleted> strategy) {
        return panel.answers().isEmpty()
                ? panel.fail("No agent gave an answer." + panel.absences())
                : strategy.apply(panel);
    }

    /** A lone agent that changed files and printed nothing has done its work. */
    private static Optional<SynthesisCompleted> silentChanges(SynthesisRound panel) {
        return panel.candidates().stream()
                .filter(agent -> panel.size() == 1 && panel.answers().isEmpty())
                .filter(agent -> SynthesisRound.succeeded(agent) && agent.getPatch() != null)
                .findFirst()
                .map(agent -> panel.succeed(panel.result()
                        .setWinner(agent.getAgent())
                        .setFinalAnswer(agent.getAgent() + " changed files, and gave no answer.")
                        .setSummary("It was the only agent, and no check has tried its changes.")));
    }

    private static SynthesisCompleted none(SynthesisRound panel) {
        String summary = panel.succeeded() + " of " + Wording.count(panel.size(), "agent") + " succeeded.";
        List<Candidate> failed = panel.candidates().stream()
                .filter(candidate -> !SynthesisRound.succeeded(candidate))
                .toList();
        return panel.succeeded() == 0
                ? panel.fail(summary + Wording.absences(failed))
                : panel.succeed(panel.result().setSummary(summary + Wording.absences(failed)));
    }
}
