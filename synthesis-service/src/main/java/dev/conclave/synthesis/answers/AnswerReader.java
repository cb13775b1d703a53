package dev.conclave.synthesis.answers;

import dev.conclave.kit.text.Texts;
import java.text.Normalizer;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Reads the answers to one task. */
public final class AnswerReader {
    private static final Pattern COMMENTARY =
            Pattern.compile("\\.?\\s*\n\\W{0,6}(?i:reasoning|explanation|confidence|evidence)\\*{0,2}:");

    /** The stop after an initial or a title ends a sentence only where the next word is surely not a name. */
    private static final Pattern SENTENCE_END = Pattern.compile(String.join(
            "|",
            "(?<!\\b\\p{Lu}|\\b(?:Dr|Mr|Ms|St))[.!]\\*{0,2}\\s",
            "\\.\\*{0,2}(?=\n| \\(| (?:The|This|These|There|That|It|We|I|My|All|Some|None|Both|Only|Others?|Options?"
                    + "|Because|Since|As|In|If|Note|However)\\b)",
            "。",
            "\n\n",
            "\n(?=\\p{Lu}\\p{Ll}* \\p{Ll}+ \\p{Ll}+)",
            COMMENTARY.pattern()));

    private static final Pattern RETRACTION =
            Pattern.compile("(?i)\\W+(?:(?:no|but)\\W+)?(?:wait|actually|correction|or)\\b");
    private static final Pattern REASON = Pattern.compile(
            ",? (?:because|since)\\b|, (?:as|which)\\b|(?:,| and) not \\S+$| [–—] (?!(?:or|and|but|no)\\b)");
    private static final Pattern ASIDE =
            Pattern.compile(" \\((?=[^()]{3,}\\)\\W{0,3}$)(?!(?:or|and|in|not|at|per|mod|modulo|base) )");
    private static final Pattern LIST = Pattern.compile("(?s)(?:1[.)] .*\\s2[.)]|\\(?[aA][.)] .*\n\\s*\\(?[bB][.)]) ");
    private static final Pattern NAME =
            Pattern.compile("[\\p{Lu}\\p{Lo}][^\\s:]*(?: (?:[\\p{Lu}\\d][^\\s:]*|of|the|and|de|van|von)){0,5}"
                    + "|(\\*\\*|[`\"])[^\n*`\"]{1,80}(?<!:)\\1");
    private static final Pattern POINTER = Pattern.compile("(?i)\\b(?:above|below|follows?|following|attached|here"
            + "|shown|given|see|saved|written|file|complete|correct|ready|done|clear|helpful|simple|depends)\\b");

    private final Question question;
    private final ValueReader values;
    private final ImplicitAnswerFinder unannounced;

    public AnswerReader(String task) {
        question = new Question(Normalizer.normalize(task, Normalizer.Form.NFC));
        values = new ValueReader(question);
        unannounced = new ImplicitAnswerFinder(question, values);
    }

    /** The stance of an answer in words. */
    public Stance read(String answer) {
        String text = afterThinking(Normalizer.normalize(answer, Normalizer.Form.NFC)
                .replace("\r\n", "\n")
                .strip());
        Optional<String> code = CodeFences.soleBlock(text);
        return JsonAnswerForm.structure(code.orElse(text))
                .map(this::readJson)
                .or(() -> code.map(this::readCode))
                .orElseGet(() -> readWords(text));
    }

    /** The stance of a value that has passed an output schema. */
    public Stance readOutput(String json) {
        return JsonAnswerForm.parse(json).map(this::readJson).orElseGet(() -> read(json));
    }

    /** Answers from a file or a command may still start with a model's thinking, which is full of trial answers. */
    private static String afterThinking(String text) {
        String tag = text.startsWith("<think>") ? "</think>" : "\n</think>\n";
        int end = text.indexOf(tag);
        boolean thinks = end >= 0 && (text.startsWith("<think>") || !text.contains("<think>"));
        String rest = thinks ? text.substring(end + tag.length()).strip() : "";
        return rest.isEmpty() ? text : rest;
    }

    private Stance readJson(JsonNode json) {
        JsonNode answer = JsonAnswerForm.unwrap(json).orElse(json);
        if (answer.isObject() || answer.isArray()) {
            return JsonAnswerForm.stance(answer);
        }
        return readWords(answer.isString() ? answer.stringValue().strip() : answer.toString());
    }

    private Stance readCode(String code) {
        return JsonAnswerForm.structure(code)
                .map(JsonAnswerForm::stance)
                .or(() -> code.contains("\n") ? Optional.empty() : values.closed(code))
                .orElseGet(() -> ValueReader.verbatim(code));
    }

    private Stance readWords(String text) {
        return FinalAnswerFinder.last(text, question)
                .flatMap(statement ->
                        statement.exact() ? Optional.of(values.read(statement.text())) : opening(statement.text()))
                .or(() -> values.closed(text))
                .or(() -> unannounced.find(text))
                .or(() -> text.length() <= Markup.SHORT && !text.contains("\n")
                        ? values.closed(upTo(REASON, text))
                        : Optional.empty())
                .orElseGet(() -> values.read(text));
    }

    /**
     * The answer at the start of a text that may go on to explain it. Only a value or a name can be told from what
     * follows; anything else is compared to its very end. Empty if the text only points elsewhere, as "see above" does,
     * or takes its answer back.
     */
    private Optional<Stance> opening(String text) {
        Optional<String> code = CodeFences.soleBlock(text);
        if (code.isPresent()) {
            return code.map(this::readCode);
        }
        String start = Texts.head(text, Markup.SHORT + 1);
        if (LIST.matcher(start).lookingAt()) {
            return Optional.of(values.read(text));
        }
        String sentence = upTo(SENTENCE_END, start);
        String after = start.substring(sentence.length());
        if (RETRACTION.matcher(after).lookingAt()) {
            return Optional.empty();
        }
        String claim = upTo(REASON, sentence);
        Optional<Stance> value = values.closed(sentence)
                .or(() -> values.closed(claim))
                .or(() -> values.closed(upTo(ASIDE, sentence)))
                .or(() -> question.options().isEmpty() ? Optional.empty() : option(start))
                .or(() -> unannounced.opensWithYesOrNo(text, true));
        if (value.isPresent() || POINTER.matcher(sentence).find()) {
            return value;
        }
        boolean isName = claim.length() <= Markup.SHORT && NAME.matcher(claim).matches();
        boolean commentaryFollows = COMMENTARY.matcher(after).lookingAt();
        return Optional.of(values.read(isName ? claim : commentaryFollows ? sentence : text));
    }

    /** An option's own text can be longer than any value, so its start must do. */
    private Optional<Stance> option(String text) {
        String line = text.lines().findFirst().orElse("");
        return values.closed(Texts.head(line, Markup.SHORT / 4).replace("**", ""))
                .filter(stance -> stance.kind() == Stance.Kind.CHOICE);
    }

    private static String upTo(Pattern end, String text) {
        Matcher found = end.matcher(text);
        return found.find() ? text.substring(0, found.start()) : text;
    }
}
