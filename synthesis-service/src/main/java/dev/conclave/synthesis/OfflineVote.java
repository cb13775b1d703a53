package dev.conclave.synthesis;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.schemas.SynthesisRequested;
import dev.conclave.synthesis.strategies.StrategySelector;
import dev.conclave.synthesis.strategies.WeightLearner;
import java.util.Map;
import java.util.function.Consumer;

/** Votes on answers from a file, by the rules of a run and with no server. */
public final class OfflineVote {
    private OfflineVote() {}

    /**
     * Gives one result object, as JSON on one line, for each line of the text that is not blank.
     *
     * @param text lines of the form {@code {"task", "answers": [{"agent", "answer", "confidence"?}]}}
     * @param sourceName what to call the text in a message
     * @throws InvalidDocumentException with the faults of the bad lines, before any result is given
     */
    public static void run(String text, String sourceName, Consumer<String> resultLines) {
        for (SynthesisRequested request : VoteFile.read(text, sourceName)) {
            resultLines.accept(lineOf(StrategySelector.answer("", request, Object::toString)));
        }
    }

    /** The same with weights that are learnt from {@code history}, which has the form of the text and may be the text. */
    public static void runWeighted(String history, String text, String sourceName, Consumer<String> resultLines) {
        Map<String, Double> reliabilities = WeightLearner.reliabilitiesIn(VoteFile.read(history, sourceName));
        for (SynthesisRequested request : VoteFile.read(text, sourceName)) {
            request.setReliabilities(reliabilities);
            resultLines.accept(lineOf(StrategySelector.answer("", request, Object::toString)));
        }
    }

    private static String lineOf(SynthesisCompleted answer) {
        return Json.MAPPER.writeValueAsString(PlainJson.of(requireNonNull(answer.getResult())));
    }
}
