package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A model reports on the answers without choosing one. If it cannot, they are set side by side. */
final class SummaryStrategy {
    private static final int SIDE_BY_SIDE_CHARACTERS = 48_000;
    private static final VerdictForm FORM = new VerdictForm(
            List.of(
                    Field.SUMMARY,
                    Field.CONSENSUS_LEVEL,
                    Field.KEY_INSIGHTS,
                    Field.DISSENTING_VIEWS,
                    Field.RECOMMENDATION,
                    Field.FOLLOW_UP_QUESTIONS),
            List.of(Field.SUMMARY));
    private static final String BRIEF = """
            You report on a council whose members each answered the same task alone. Set out where they agree, where \
            they differ and what can be learned from them. Be fair to each view, and do not choose a winner.""";

    private SummaryStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        var dossier = new AnswerBriefing(panel);
        if (panel.shouldAskJudge()) {
            return panel.ask(dossier.request("summary", BRIEF, FORM));
        }
        if (!panel.request().getJudgeAvailable() && panel.judges().isEmpty()) {
            return sideBySide(panel, "No model is available to write a summary (set synthesis.model)");
        }
        try {
            return panel.succeed(JudgeVerdict.of(panel, FORM).commentary(panel, "", dossier::withNames));
        } catch (JudgeVerdict.UnusableException e) {
            return sideBySide(panel, "The summary's model " + e.getMessage());
        }
    }

    private static SynthesisCompleted sideBySide(SynthesisRound panel, String reason) {
        int share = ExcerptFitter.share(
                panel.answers().stream().<@Nullable Object>map(SynthesisRound::answerOf), SIDE_BY_SIDE_CHARACTERS);
        // Indented, an answer cannot pass itself off as another agent's.
        String answers = panel.answers().stream()
                .map(agent -> agent.getAgent() + ":\n"
                        + ExcerptFitter.cut(
                                        panel.text(SynthesisRound.answerOf(agent))
                                                .strip(),
                                        share)
                                .indent(2))
                .collect(Collectors.joining("\n"));
        return panel.succeed(panel.result()
                .setConsensusLevel(VoteTally.of(panel).consensus())
                .setSummary(reason + ", so the answers stand side by side." + panel.absences() + "\n\n"
                        + answers.stripTrailing()));
    }
}
