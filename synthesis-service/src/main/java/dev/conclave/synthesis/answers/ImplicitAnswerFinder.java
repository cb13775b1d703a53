package dev.conclave.synthesis.answers;

import dev.conclave.kit.text.Texts;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a final answer that nothing announces, where the layout or the task leaves no doubt of it. */
final class ImplicitAnswerFinder {
    private static final Pattern YES_OR_NO =
            Pattern.compile("(?i)\\*{0,2}(yes|no|true|false)\\*{0,2}(?:[.,!:;]| [-–—]|—|\n\n)\\*{0,2}\\s*+(?=\\S)");
    private static final Pattern CONDITION =
            Pattern.compile("(?i)(?:but|if|only|unless|and|or|except|provided|yes|no|true|false)\\b");
    private static final Pattern CONFIRMATION = Pattern.compile(
            "(?:[Bb]ecause|[Ss]ince) .{1,160}"
                    + "|(?i:it|that|this|they|there)(?:'s| is| are| was| does| do| can| has| will)(?<denial> not|n't)?(?: \\p{Ll}+)?\\.?");
    private static final Pattern FRAMED = Pattern.compile(
            "(?i:it is|it's|the result is|result:|conclusion:) (.+)|((?i:option )?\\(?\\p{Lu}\\)?) is (?:the )?correct(?: answer)?");
    private static final Pattern SENTENCE = Pattern.compile("(?:\\p{L}+[,']? ){3}");
    private static final Pattern DEFINITION = Pattern.compile("(?i)(the .{1,100}?) (is|are|was|were) (.+)");
    private static final Pattern NUMBER = Pattern.compile("(?<!\\S)(-?\\p{Sc}?\\d\\S*)(?: (\\p{L}+))?");
    private static final Pattern BOUND =
            Pattern.compile(" (?:below|under|above|over|up to|\\p{L}+ than) \\d+(?:[,.]\\d+)*");
    private static final Pattern HEDGE = Pattern.compile("(?i)n't\\b|\\b(?:not|no|never|cannot|than|least|most|over"
            + "|under|above|below|up to|or|but|if|minus|negative|error|failed)\\b|[<>≤≥❌✗]|(?<!\\p{L}{2}) [-+*/×÷·] ");

    private final Question question;
    private final ValueReader values;

    ImplicitAnswerFinder(Question question, ValueReader values) {
        this.question = question;
        this.values = values;
    }

    Optional<Stance> find(String text) {
        return opensWithYesOrNo(text, question.asksForYesOrNo())
                .or(() -> endsWithOption(text))
                .or(() -> standsApart(text))
                .or(() -> oneSentence(text));
    }

    /** Where no yes or no is expected, it may be mere politeness, and counts only if nothing of substance follows. */
    Optional<Stance> opensWithYesOrNo(String text, boolean expected) {
        Matcher opening = YES_OR_NO.matcher(text);
        if (!opening.lookingAt()) {
            return Optional.empty();
        }
        String rest = text.substring(opening.end());
        return values.closed(opening.group(1))
                .filter(stance -> expected ? !CONDITION.matcher(rest).lookingAt() : confirms(rest, stance));
    }

    private static boolean confirms(String text, Stance stance) {
        Matcher confirmation = CONFIRMATION.matcher(text);
        return confirmation.matches()
                && (confirmation.group("denial") == null || stance.value().equals("no"));
    }

    /** A last line that gives one of the task's options, unless it ends a review of them all. */
    private Optional<Stance> endsWithOption(String text) {
        if (question.options().isEmpty()
                || Question.OPTION.matcher(text).results().limit(2).count() > 1) {
            return Optional.empty();
        }
        return values.closed(text.substring(text.lastIndexOf('\n') + 1))
                .filter(stance -> stance.kind() == Stance.Kind.CHOICE
                        && question.options().containsKey(stance.value()));
    }

    /** A value that is the first or the last paragraph of an explanation. Lines of data that end alike are not that. */
    private Optional<Stance> standsApart(String text) {
        int firstBreak = text.indexOf("\n\n");
        if (firstBreak < 0 || text.contains("```")) {
            return Optional.empty();
        }
        int lastBreak = text.lastIndexOf("\n\n");
        Optional<Stance> first = values.closed(text.substring(0, firstBreak));
        Optional<Stance> last = values.closed(text.substring(lastBreak + 2).strip());
        if (first.isPresent()
                && last.isPresent()
                && !first.get().value().equals(last.get().value())) {
            return Optional.empty();
        }
        boolean explains = SENTENCE.matcher(Texts.head(text, 2 * Markup.SHORT)).find();
        return last.or(() -> first).filter(stance -> explains && fitsTask(stance));
    }

    private boolean fitsTask(Stance stance) {
        return stance.kind() != Stance.Kind.YES_OR_NO || question.asksForYesOrNo();
    }

    private Optional<Stance> oneSentence(String text) {
        if (text.length() > Markup.SHORT / 2 || text.contains("\n")) {
            return Optional.empty();
        }
        String plain = Markup.plain(text);
        Matcher framed = FRAMED.matcher(plain);
        if (framed.matches()) {
            return Optional.of(values.read(Objects.requireNonNullElse(framed.group(1), framed.group(2))));
        }
        Matcher definition = DEFINITION.matcher(plain);
        if (definition.matches() && question.mentions(definition.group(2) + " " + definition.group(1) + "?")) {
            return Optional.of(values.read(definition.group(3)));
        }
        // In "1,229 primes below 10,000", the bound only repeats the question.
        String claim = BOUND.matcher(plain).replaceAll(bound -> question.mentions(bound.group()) ? "" : "$0");
        List<MatchResult> numbers = NUMBER.matcher(claim).results().toList();
        if (!question.asksForCount()
                || numbers.size() != 1
                || HEDGE.matcher(claim).find()) {
            return Optional.empty();
        }
        // The word after the number must be its unit: in "5 thirds" or "5 squared" the number is not the answer.
        return values.closed(numbers.getFirst().group());
    }
}
