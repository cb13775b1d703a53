package dev.conclave.worker.answers;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a model's last message. */
public final class AnswerParser {
    private static final Set<String> COMMENTARY = Set.of("reasoning", "confidence", "evidence");

    /** After a fence, at the start of a line, or within a line if it opens with a member that was asked for. */
    private static final Pattern OPENING = Pattern.compile("(?m)(?:```(?i:json)?\\s{0,16}|^[ \\t]{0,16}"
            + "|(?<inLine>)(?=\\{\\s{0,16}\"(?:answer|reasoning|confidence|evidence)\"))(?<bracket>[{\\[])");

    /** Bounds the work on a text that opens many brackets and closes none. */
    private static final int MOST_FALSE_STARTS = 200;

    /** A JSON value, and where it starts with its fence. */
    record Block(Object value, int start) {}

    private AnswerParser() {}

    /** The answer in the form that was asked for; otherwise the whole text, with nothing made up beside it. */
    public static Answer read(String message) {
        String rest = InlineThinking.of(message).text();
        String reply = rest.isEmpty() ? message : rest;
        List<Block> blocks = blocks(reply, new LooseJson(reply)::parseAt);
        for (Block block : blocks.reversed()) {
            JsonFields object = JsonFields.of(block.value());
            Object value = object.get("answer");
            if (value != null && !WorkerJson.asText(value).isBlank() && isWrapper(object)) {
                Answer answer = Answer.of(value, object).withWhole(object);
                String prose = reply.substring(0, block.start()).strip();
                return answer.reasoning() == null && !prose.isEmpty() ? answer.withReasoning(prose) : answer;
            }
        }
        Answer plain = Answer.plain(reply.strip());
        return blocks.isEmpty() ? plain : plain.withWhole(blocks.getLast().value());
    }

    /** The objects and arrays in a program's output, which must be exact JSON. */
    static List<Block> exactBlocks(String text) {
        char[] characters = text.toCharArray();
        return blocks(text, start -> WorkerJson.parseAt(characters, start));
    }

    /** Whether the object has members beside those that a model is asked for. */
    static boolean hasOtherMembers(JsonFields object) {
        return object.members().keySet().stream()
                .anyMatch(name -> !name.equals("answer") && !COMMENTARY.contains(name));
    }

    /** With other members and no commentary, as {@code {"answer": 42, "unit": "m"}}, it is what the task asked for. */
    private static boolean isWrapper(JsonFields object) {
        return !hasOtherMembers(object) || hasCommentary(object);
    }

    private static boolean hasCommentary(JsonFields object) {
        return !Collections.disjoint(object.members().keySet(), COMMENTARY);
    }

    /** A parser finds where each value ends, so backticks within a string do not end it. */
    private static List<Block> blocks(String text, IntFunction<Optional<WorkerJson.Found>> parser) {
        var blocks = new ArrayList<Block>();
        Matcher opening = OPENING.matcher(text);
        for (int from = 0, falseStarts = 0; falseStarts < MOST_FALSE_STARTS && opening.find(from); ) {
            Optional<WorkerJson.Found> found = parser.apply(opening.start("bracket"));
            if (found.isEmpty()) {
                falseStarts++;
                from = opening.end();
                continue;
            }
            from = found.get().end();
            // In the middle of a sentence, a bare {"answer": 1} is only being talked about.
            if (opening.group("inLine") == null
                    || hasCommentary(JsonFields.of(found.get().value()))
                    || (text.length() - from < 16 && text.substring(from).matches("[\\s.`*]*"))) {
                blocks.add(new Block(found.get().value(), opening.start()));
            }
        }
        return blocks;
    }
}
