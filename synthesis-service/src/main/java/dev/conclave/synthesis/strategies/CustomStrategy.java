package dev.conclave.synthesis.strategies;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ArrayNode;

/**
 * The user's own agent decides. If it cannot, the run fails: its rule may be a gate, and a vote in its place would pass
 * what it was meant to stop.
 */
final class CustomStrategy {
    private static final VerdictForm FORM = new VerdictForm(List.of(Field.values()), List.of());

    private CustomStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        if (panel.shouldAskJudge()) {
            return panel.ask(JudgeRequest.newBuilder()
                    .setName("judge")
                    .setTask(panel.request().getTask())
                    .setPreviousResults(results(panel))
                    .setResultBlobs(largeTexts(panel))
                    .setOutputSchema(FORM.schema()));
        }
        try {
            return panel.succeed(result(panel, JudgeVerdict.of(panel, FORM)));
        } catch (JudgeVerdict.UnusableException e) {
            return panel.fail("The judge " + e.getMessage() + ". synthesis.agent must answer with a JSON object that"
                    + " has final_answer, winner or both. The agents' answers are kept in the run.");
        }
    }

    private static Result.Builder result(SynthesisRound panel, JudgeVerdict verdict)
            throws JudgeVerdict.UnusableException {
        Optional<String> name = verdict.text(Field.WINNER);
        Optional<Candidate> winner = name.flatMap(wanted -> panel.answers().stream()
                .filter(agent -> agent.getAgent().equals(wanted))
                .findFirst());
        if (name.isPresent() && winner.isEmpty()) {
            throw new JudgeVerdict.UnusableException("named the winner " + JudgeVerdict.quote(name.get())
                    + ", but the agents with an answer are " + Wording.names(panel.answers()));
        }
        Object answer = verdict.text(Field.FINAL_ANSWER)
                .map(Object.class::cast)
                .or(() -> winner.map(SynthesisRound::answerOf))
                .orElseThrow(() -> new JudgeVerdict.UnusableException("chose no answer"));
        String summary = "The judge weighed " + Wording.count(panel.answers().size(), "answer") + ".";
        return verdict.commentary(panel, summary, UnaryOperator.identity())
                .setFinalAnswer(answer)
                .setWinner(name.orElse(null))
                .setConfidence(verdict.confidence());
    }

    /** A large text stays a reference, which the judge's worker resolves, so that none is loaded here. */
    private static String results(SynthesisRound panel) {
        ArrayNode results = Json.MAPPER.createArrayNode();
        panel.candidates()
                .forEach(agent ->
                        results.addObject().put("name", agent.getAgent()).setAll(PlainJson.of(agent)));
        return results.toString();
    }

    private static List<String> largeTexts(SynthesisRound panel) {
        return panel.candidates().stream()
                .<@Nullable Object>flatMap(agent ->
                        Stream.of(agent.getAnswer(), agent.getOutput(), agent.getReasoning(), agent.getEvidence()))
                .flatMap(field -> field instanceof LargeValue large ? Stream.of(large.getSha256()) : Stream.empty())
                .distinct()
                .toList();
    }
}
