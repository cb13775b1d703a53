package dev.conclave.synthesis.answers;

import dev.conclave.kit.text.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a text that is the answer and nothing else. */
final class ValueReader {
    private static final Pattern LETTER =
            Pattern.compile("(?i:(?:option|choice) )?[(\\[（]?([\\p{IsLatin}\\p{IsGreek}\\p{IsCyrillic}])[)\\]）]?");
    private static final Pattern LETTER_AND_TEXT =
            Pattern.compile("(?i:(?:option|choice) )?\\(?(\\p{L})([).:,]|\\s-)[.:,]? (.+)");
    private static final Pattern SECOND_LETTER =
            Pattern.compile("(?:^| )\\(?[A-Za-z]\\)|^(?:(?:and|or) )?[A-Z](?:$|,| and| or)"
                    + "|^(?:and|or)\\b|^is (?:not|wrong|incorrect|false)");
    private static final Pattern WORDS = Pattern.compile("[\\p{L}\\p{M}\\p{N} ,.;:'?!-]+");
    private static final Pattern CODE_LIKE = Pattern.compile("(?:^| )-+\\p{L}|\\p{L}\\.\\p{L}{2}|;$");
    private static final Pattern BULLET = Pattern.compile("(?m)^[-*•] ");
    private static final int PROSE_WORDS = 20;

    private final Question question;
    private final Map<String, List<String>> lettersByOption = new HashMap<>();

    ValueReader(Question question) {
        this.question = question;
        question.options()
                .forEach((letter, option) -> lettersByOption
                        .computeIfAbsent(literal(option).sideAmong(List.of()), _ -> new ArrayList<>())
                        .add(letter));
    }

    /** An answer that repeats the text of an option is that option. */
    Stance read(String text) {
        Stance stance = literal(text);
        List<String> letters = lettersByOption.getOrDefault(stance.sideAmong(List.of()), List.of());
        boolean isOption =
                stance.kind() == Stance.Kind.CHOICE && question.options().containsKey(stance.value());
        return letters.size() == 1 && !isOption
                ? Stance.of(Stance.Kind.CHOICE, letters.getFirst(), stance.shown())
                : stance;
    }

    /** Empty unless the text is a number, an option, or a yes or no: forms that are whole whatever follows them. */
    Optional<Stance> closed(String text) {
        return Optional.of(text)
                .filter(value -> value.length() <= Markup.SHORT)
                .map(this::read)
                .filter(stance -> switch (stance.kind()) {
                    case NUMBER, CHOICE, YES_OR_NO -> true;
                    case JSON, TEXT, PROSE -> false;
                });
    }

    private Stance literal(String text) {
        Optional<Stance> json = JsonAnswerForm.structure(text).map(JsonAnswerForm::stance);
        if (json.isPresent()) {
            return json.get();
        }
        if (text.length() > Markup.SHORT) {
            return verbatim(text);
        }
        String plain = Markup.plain(text);
        if (plain.contains("\n")) {
            return verbatim(text);
        }
        return NumberReader.read(plain, question)
                .or(() -> choice(plain))
                .or(() -> yesOrNo(plain))
                .orElseGet(() -> phrase(plain));
    }

    /** Letter case and indentation count, as they do in code and data; blank lines and trailing spaces do not. */
    static Stance verbatim(String text) {
        String lines = text.lines()
                .map(String::stripTrailing)
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
        if (lines.lines().allMatch(line -> BULLET.matcher(line).lookingAt())) {
            lines = BULLET.matcher(lines).replaceAll("- ");
        }
        return Stance.of(isProse(lines) ? Stance.Kind.PROSE : Stance.Kind.TEXT, lines, lines);
    }

    private static boolean isProse(String text) {
        String start = Texts.head(text, 4000);
        long spaces = start.chars().filter(c -> c == ' ').count();
        long letters = start.chars().filter(Character::isLetter).count();
        boolean isLong = spaces >= PROSE_WORDS || start.length() > Markup.SHORT / 2;
        return isLong && letters * 10 >= start.length() * 7L;
    }

    private Optional<Stance> choice(String plain) {
        Matcher letter = LETTER.matcher(plain);
        if (!letter.matches()) {
            letter = LETTER_AND_TEXT.matcher(plain);
            if (!letter.matches() || !labels(letter.group(1), letter.group(2), letter.group(3))) {
                return Optional.empty();
            }
        }
        return Optional.of(Stance.of(Stance.Kind.CHOICE, letter.group(1).toLowerCase(Locale.ROOT), plain));
    }

    /** "(B) Paris" picks an option. "E. coli" does not, unless the task has an option E, and "(A) and (C)" never does. */
    private boolean labels(String letter, String separator, String rest) {
        String option = question.options().get(letter.toLowerCase(Locale.ROOT));
        if (option != null
                && (option.strip().equalsIgnoreCase(rest) || option.strip().equalsIgnoreCase(rest + "."))) {
            return true;
        }
        return (option != null || separator.equals(")"))
                && !SECOND_LETTER.matcher(rest).find();
    }

    private static Optional<Stance> yesOrNo(String plain) {
        return switch (plain.toLowerCase(Locale.ROOT)) {
            case "yes", "true" -> Optional.of(Stance.of(Stance.Kind.YES_OR_NO, "yes", plain));
            case "no", "false" -> Optional.of(Stance.of(Stance.Kind.YES_OR_NO, "no", plain));
            default -> Optional.empty();
        };
    }

    private static Stance phrase(String plain) {
        String value = Formula.spelling(plain).orElseGet(() -> Markup.withoutThousandsCommas(plain));
        if (WORDS.matcher(value).matches() && !CODE_LIKE.matcher(value).find()) {
            value = value.toLowerCase(Locale.ROOT)
                    .replace('ς', 'σ')
                    .replaceAll("\\b(is|are|was|were|do|does|did|has|have)n't\\b", "$1 not")
                    .replaceAll("(?<=\\p{L}), ?", ", ")
                    .replaceFirst("^(?:it is |it's )?(?:the )?", "");
        }
        return Stance.of(isProse(plain) ? Stance.Kind.PROSE : Stance.Kind.TEXT, value, plain);
    }
}
