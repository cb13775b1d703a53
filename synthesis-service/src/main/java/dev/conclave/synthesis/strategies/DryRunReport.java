package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.SynthesisCompleted;

/** The result of a dry run whose workspace was prepared: what the check said of the untouched base. */
final class DryRunReport {
    private DryRunReport() {}

    static SynthesisCompleted of(SynthesisRound panel) {
        String finding = panel.preparation()
                .map(preparation -> "\n" + panel.text(SynthesisRound.answerOf(preparation)))
                .orElse("");
        return panel.succeed(panel.result().setSummary("This was a dry run, so no agent was started." + finding));
    }
}
