package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Result;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;

/** What a judge returned. The worker's check of it ran inside the judge's own sandbox, so it is checked again here. */
final class JudgeVerdict {
    private static final int MAX_TRIES = 8;

    /** There is no verdict to use. The message follows the judge's title, as in "The chairman failed". */
    static final class UnusableException extends Exception {
        private static final long serialVersionUID = 1L;

        UnusableException(String reason) {
            super(reason);
        }
    }

    private final JsonNode fields;

    private JudgeVerdict(JsonNode fields) {
        this.fields = fields;
    }

    static JudgeVerdict of(SynthesisRound panel, VerdictForm form) throws UnusableException {
        List<Candidate> judges = panel.judges();
        if (judges.isEmpty()) {
            throw new UnusableException("did not run");
        }
        Candidate judge = judges.getLast();
        if (!SynthesisRound.succeeded(judge)) {
            throw new UnusableException(Wording.fate(judge));
        }
        Object reply = judge.getOutput() == null ? judge.getAnswer() : judge.getOutput();
        String text = reply == null ? "" : panel.text(reply);
        if (SynthesisRound.isTooIntricate(text)) {
            throw new UnusableException("returned too many items or lines to read");
        }
        var verdict = new JudgeVerdict(firstObject(text)
                .orElseThrow(() -> new UnusableException("returned no JSON object, but " + quote(text))));
        for (Field field : form.fields()) {
            verdict.check(field, form.required().contains(field));
        }
        return verdict;
    }

    Optional<String> text(Field field) {
        return Optional.of(fields.path(field.key()))
                .filter(JsonNode::isString)
                .map(JsonNode::stringValue)
                .filter(text -> !text.isBlank());
    }

    @Nullable
    Integer confidence() {
        JsonNode confidence = fields.path(Field.CONFIDENCE.key());
        return isPercentage(confidence)
                ? Integer.valueOf((int) Math.round(confidence.decimalValue().doubleValue()))
                : null;
    }

    /** A result with the judge's commentary, each text of it passed through the function. */
    Result.Builder commentary(SynthesisRound panel, String defaultSummary, UnaryOperator<String> rewrite) {
        return panel.result()
                .setConsensusLevel(text(Field.CONSENSUS_LEVEL)
                        .map(level -> level.toLowerCase(Locale.ROOT))
                        .orElseGet(() -> VoteTally.of(panel).consensus()))
                .setSummary(text(Field.SUMMARY).map(rewrite).orElse(defaultSummary) + panel.absences())
                .setKeyInsights(list(Field.KEY_INSIGHTS, rewrite))
                .setDissentingViews(list(Field.DISSENTING_VIEWS, rewrite))
                .setRecommendation(text(Field.RECOMMENDATION).map(rewrite).orElse(null))
                .setFollowUpQuestions(list(Field.FOLLOW_UP_QUESTIONS, rewrite));
    }

    static String quote(String text) {
        return "'" + Texts.shorten(text.strip(), 100).replaceAll("\\s+", " ") + "'";
    }

    private List<Object> list(Field field, UnaryOperator<String> rewrite) {
        return Wording.list(fields.path(field.key())
                .valueStream()
                .map(JsonNode::stringValue)
                .map(rewrite)
                .toList());
    }

    private void check(Field field, boolean required) throws UnusableException {
        JsonNode value = fields.path(field.key());
        if (required && text(field).isEmpty()) {
            throw new UnusableException("returned no text for " + field.key());
        }
        if (value.isMissingNode() || value.isNull()) {
            return;
        }
        String wanted = switch (field) {
            case CONFIDENCE -> isPercentage(value) ? null : "a number from 0 to 100";
            case CONSENSUS_LEVEL ->
                value.isString()
                                && VerdictForm.LEVELS.contains(
                                        value.stringValue().toLowerCase(Locale.ROOT))
                        ? null
                        : "one of " + String.join(", ", VerdictForm.LEVELS);
            case KEY_INSIGHTS, DISSENTING_VIEWS, FOLLOW_UP_QUESTIONS ->
                value.isArray() && value.valueStream().allMatch(JsonNode::isString) ? null : "a list of texts";
            case FINAL_ANSWER, WINNER, SUMMARY, RECOMMENDATION -> value.isString() ? null : "text";
        };
        if (wanted != null) {
            throw new UnusableException(
                    "returned " + quote(value.toString()) + " for " + field.key() + ", which must be " + wanted);
        }
    }

    private static boolean isPercentage(JsonNode value) {
        return value.isNumber()
                && value.decimalValue().signum() >= 0
                && value.decimalValue().compareTo(BigDecimal.valueOf(100)) <= 0;
    }

    /** The parser finds the object's end, so a code fence around it and backticks inside it need no care. */
    private static Optional<JsonNode> firstObject(String text) {
        return Pattern.compile("\\{(?=\\s{0,80}[\"}])")
                .matcher(text)
                .results()
                .limit(MAX_TRIES)
                .flatMap(brace -> objectAt(text.substring(brace.start())).stream())
                .findFirst();
    }

    private static Optional<JsonNode> objectAt(String text) {
        try {
            return Optional.of(Json.MAPPER
                    .reader()
                    .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text));
        } catch (JacksonException | NumberFormatException _) {
            return Optional.empty();
        }
    }
}
