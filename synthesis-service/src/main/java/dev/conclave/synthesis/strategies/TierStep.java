package dev.conclave.synthesis.strategies;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SkippedAgent;
import dev.conclave.schemas.SynthesisCompleted;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts the next tier where those so far have not settled the task, and says whom a settled task has spared. */
final class TierStep {
    private static final int BRIEFING_CHARACTERS = 24_000;

    private TierStep() {}

    /** Empty where the strategy is to decide. */
    static Optional<SynthesisCompleted> escalation(SynthesisRound panel) {
        if (panel.request().getReserves().isEmpty()) {
            return Optional.empty();
        }
        return (panel.isVerified() ? afterChecks(panel) : afterVote(panel))
                .map(results -> panel.completed()
                        .setNextTier(Json.MAPPER.writeValueAsString(
                                results.stream().map(PlainJson::of).toList()))
                        .build());
    }

    static SynthesisCompleted withSkipped(SynthesisRound panel, SynthesisCompleted decided) {
        List<Candidate> stopped = panel.candidates().stream()
                .filter(agent -> Boolean.TRUE.equals(agent.getUnneeded()))
                .toList();
        List<Candidate> reserves = panel.request().getReserves();
        Result result = decided.getResult();
        if (result == null || (stopped.isEmpty() && reserves.isEmpty())) {
            return decided;
        }
        String early = panel.isVerified()
                ? "a patch had passed and was not flagged"
                : "no further answer could change the winner";
        String unneeded = panel.isVerified()
                ? "a patch had passed"
                : VoteTally.of(panel).hasConsensus(0) ? "the vote had a consensus" : early;
        result.setSkipped(Stream.concat(
                        stopped.stream().map(agent -> new SkippedAgent(agent.getAgent(), early)),
                        reserves.stream().map(agent -> new SkippedAgent(agent.getAgent(), unneeded)))
                .toList());
        result.setSummary(panel.text(result.getSummary())
                + (stopped.isEmpty() ? "" : " Stopped early, since " + early + ": " + Wording.names(stopped) + ".")
                + (reserves.isEmpty()
                        ? ""
                        : " No later tier was started, since " + unneeded + ": " + Wording.names(reserves) + "."));
        return decided;
    }

    private static Optional<List<Candidate>> afterChecks(SynthesisRound panel) {
        var checks = new CheckJobs(panel);
        List<CheckedCandidate> results = checks.results();
        if (!checks.wanted().isEmpty() || results.stream().anyMatch(CheckedCandidate::passedCheck)) {
            return Optional.empty();
        }
        var writer = new StandingWriter(results, new CrossExamination(results, _ -> true, true));
        return Optional.of(results.stream()
                .map(entry -> {
                    String output = Optional.ofNullable(entry.check())
                            .map(Candidate::getFailure)
                            .map(failure -> "\n" + failure.getMessage())
                            .orElse("");
                    return told(panel, entry.agent(), "check", "It " + writer.fate(entry) + "." + output);
                })
                .toList());
    }

    private static Optional<List<Candidate>> afterVote(SynthesisRound panel) {
        if (!panel.answers().isEmpty()) {
            VoteTally tally = VoteTally.of(panel);
            if (tally.hasConsensus(0)
                    || (panel.request().getStopEarly()
                            && tally.isSafeFrom(panel.request().getReserves()))) {
                return Optional.empty();
            }
        }
        return Optional.of(panel.candidates().stream()
                .map(agent -> told(
                        panel,
                        agent,
                        "no_consensus",
                        panel.answers().contains(agent)
                                ? "Too few agents agreed with this answer, so it may be wrong."
                                : "It " + Wording.fate(agent) + "."))
                .toList());
    }

    private static Candidate told(SynthesisRound panel, Candidate agent, String kind, String failure) {
        int share = BRIEFING_CHARACTERS / 2 / panel.size();
        String answer = ExcerptFitter.cut(panel.text(SynthesisRound.answerOf(agent)), share);
        return Candidate.newBuilder()
                .setAgent(agent.getAgent())
                .setStatus(agent.getStatus())
                .setTier(agent.getTier())
                .setAnswer(answer.isEmpty() ? null : answer)
                .setFailure(new Failure(kind, ExcerptFitter.cut(failure, share)))
                .build();
    }
}
