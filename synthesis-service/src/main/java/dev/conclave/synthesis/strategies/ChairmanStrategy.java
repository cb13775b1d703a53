package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.util.List;

/** A model weighs the answers and writes the result. If it cannot, voting decides. */
final class ChairmanStrategy {
    private static final VerdictForm FORM = new VerdictForm(List.of(Field.values()), List.of(Field.FINAL_ANSWER));
    private static final String BRIEF = """
            You chair a council whose members each answered the same task alone. Check their reasoning and evidence, \
            and give the best final answer. You may adopt one answer, combine several or overrule them all: \
            a majority can be wrong.""";

    private ChairmanStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        var dossier = new AnswerBriefing(panel);
        if (panel.shouldAskJudge()) {
            return panel.ask(dossier.request("chairman", BRIEF, FORM));
        }
        if (!panel.request().getJudgeAvailable() && panel.judges().isEmpty()) {
            return VotingStrategy.standIn(panel, "No model is available for the chairman (set synthesis.model)");
        }
        try {
            JudgeVerdict verdict = JudgeVerdict.of(panel, FORM);
            String summary =
                    "The chairman weighed " + Wording.count(panel.answers().size(), "answer") + ".";
            return panel.succeed(verdict.commentary(panel, summary, dossier::withNames)
                    .setFinalAnswer(verdict.text(Field.FINAL_ANSWER).orElseThrow())
                    .setWinner(verdict.text(Field.WINNER)
                            .flatMap(dossier::agentOf)
                            .map(Candidate::getAgent)
                            .orElse(null))
                    .setConfidence(verdict.confidence()));
        } catch (JudgeVerdict.UnusableException e) {
            return VotingStrategy.standIn(panel, "The chairman " + e.getMessage());
        }
    }
}
