package dev.conclave.worker.answers;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a model's last message. */
public final class AnswerParser {
    private static final Set<String> ASKED_FOR = Set.of("answer", "reasoning", "confidence", "evidence");

    /** Bounds the work on a text that opens many brackets and closes none. */
    private static final int MOST_FALSE_STARTS = 200;

    /** A JSON value, and the text that comes before it and its fence. */
    record Block(Object value, int start) {}

    private AnswerParser() {}

    /** The answer in the form that was asked for; otherwise the whole text, with nothing made up beside it. */
    public static Answer read(String reply) {
        for (Block block : blocks(reply).reversed()) {
            JsonFields object = JsonFields.of(block.value());
            Object value = object.get("answer");
            // An object with other members is the answer that the task asked for, not a wrapper around one.
            if (value != null
                    && !WorkerJson.asText(value).isBlank()
                    && ASKED_FOR.containsAll(object.members().keySet())) {
                Answer answer = Answer.of(value, object).withWhole(object);
                String prose = reply.substring(0, block.start()).strip();
                return answer.reasoning() == null && !prose.isEmpty() ? answer.withReasoning(prose) : answer;
            }
        }
        return Answer.plain(reply.strip());
    }

    /**
     * The objects and arrays that start a line or follow a fence, in order. A JSON parser finds where each ends, so
     * backticks within a string do not end it.
     */
    static List<Block> blocks(String text) {
        var blocks = new ArrayList<Block>();
        char[] characters = text.toCharArray();
        Matcher opening = Pattern.compile("(?m)(?:```(?i:json)?\\s{0,16}|^[ \\t]{0,16})([{\\[])")
                .matcher(text);
        for (int from = 0, falseStarts = 0; falseStarts < MOST_FALSE_STARTS && opening.find(from); ) {
            Optional<WorkerJson.Found> found = WorkerJson.parseAt(characters, opening.start(1));
            if (found.isPresent()) {
                blocks.add(new Block(found.get().value(), opening.start()));
                from = found.get().end();
            } else {
                falseStarts++;
                from = opening.end();
            }
        }
        return blocks;
    }
}
