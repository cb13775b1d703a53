package dev.conclave.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one answer of a run.
 *
 * @param finalAnswer null where there is none, or the strategy chooses none
 * @param confidence 0 to 100; for a vote, the winner's share
 * @param consensusLevel strong, moderate, weak, deadlock or none
 * @param answered how many of the {@code agentCount} agents succeeded
 * @param json the result as the server sent it, with any field that this record lacks
 */
public record Result(
        String strategy,
        @Nullable String finalAnswer,
        @Nullable String winner,
        @Nullable Integer confidence,
        String consensusLevel,
        String summary,
        List<String> keyInsights,
        List<String> dissentingViews,
        @Nullable String recommendation,
        List<String> followUpQuestions,
        int agentCount,
        int answered,
        JsonObject json) {
    /**
     * How one candidate fared under the verified strategy.
     *
     * @param outcome won, passed, flagged, failed_check, unchecked or no_changes
     * @param check the synthesis agent that checked it
     */
    public record Standing(
            String agent,
            String outcome,
            String reason,
            @Nullable String check) {}

    /** Best first. Empty under any other strategy. */
    public List<Standing> standings() {
        return json.objects("standings").stream()
                .map(standing -> new Standing(
                        standing.text("agent").orElse(""),
                        standing.text("outcome").orElse(""),
                        standing.text("reason").orElse(""),
                        standing.text("check").orElse(null)))
                .toList();
    }

    static Result from(JsonObject json) {
        return new Result(
                json.text("strategy").orElse(""),
                json.text("final_answer").orElse(null),
                json.text("winner").orElse(null),
                json.integer("confidence").orElse(null),
                json.text("consensus_level").orElse("none"),
                json.text("summary").orElse(""),
                json.texts("key_insights"),
                json.texts("dissenting_views"),
                json.text("recommendation").orElse(null),
                json.texts("follow_up_questions"),
                json.integer("agent_count").orElse(0),
                json.integer("answered").orElse(0),
                json);
    }
}
