package dev.conclave.synthesis;

import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.SynthesisRequested;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;

/** Reads the input of an offline vote. Other tools write such files, so fields that it does not know are ignored. */
final class VoteFile {
    private static final int MAX_PROBLEMS = 50;
    private static final String ANSWER = "{\"agent\": \"a\", \"answer\": \"42\"}";
    private static final String LINE = "{\"task\": \"...\", \"answers\": [" + ANSWER + "]}";

    private final String source;
    private final List<Problem> problems = new ArrayList<>();
    private int line;

    private VoteFile(String source) {
        this.source = source;
    }

    static List<SynthesisRequested> read(String text, String source) {
        return new VoteFile(source).requests(text.startsWith("\uFEFF") ? text.substring(1) : text);
    }

    private List<SynthesisRequested> requests(String text) {
        var requests = new ArrayList<SynthesisRequested>();
        String first = text.lines()
                .map(String::strip)
                .filter(content -> !content.isEmpty())
                .findFirst()
                .orElse("");
        boolean isDocument = first.startsWith("[") || first.equals("{");
        if (isDocument || (first.startsWith("{") && !first.endsWith("}"))) {
            try {
                readDocument(text, requests);
                isDocument = true;
            } catch (JacksonException e) {
                line = e.getLocation() == null ? line : e.getLocation().getLineNr();
                problem("", "is not valid JSON: " + Texts.shorten(e.getOriginalMessage(), 200));
            }
        }
        if (!isDocument) {
            problems.clear();
            requests.clear();
            readLines(text, requests);
        }
        if (problems.size() > MAX_PROBLEMS) {
            int more = problems.size() - MAX_PROBLEMS;
            problems.subList(MAX_PROBLEMS, problems.size()).clear();
            problems.add(new Problem(source, 0, "", "has " + more + " more faults; mend these first"));
        }
        if (!problems.isEmpty()) {
            throw new InvalidDocumentException(problems);
        }
        if (requests.isEmpty()) {
            throw new InvalidDocumentException(source, 0, "is empty; give each task a line such as " + LINE);
        }
        return requests;
    }

    /** An array of tasks, or tasks that each take several lines. */
    private void readDocument(String text, List<SynthesisRequested> requests) {
        ObjectReader values = Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
        try (JsonParser parser = values.createParser(text)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
                    line = parser.currentTokenLocation().getLineNr();
                    add(values.readTree(parser), requests);
                }
            }
        } catch (NumberFormatException _) {
            problem("", "has a number that is too large; put it in quotes");
        }
    }

    /** Each line on its own, so that every bad one is named. */
    private void readLines(String text, List<SynthesisRequested> requests) {
        line = 0;
        text.lines().forEachOrdered(content -> {
            line++;
            try {
                if (!content.isBlank()) {
                    add(Json.MAPPER.readTree(content), requests);
                }
            } catch (JacksonException | NumberFormatException _) {
                problem("", "is not valid JSON; give each task one whole line, such as " + LINE);
            }
        });
    }

    private void add(JsonNode node, List<SynthesisRequested> requests) {
        if (!node.isObject()) {
            problem("", "is not a JSON object; give each task a line such as " + LINE);
        } else if (node.has("answer") && !node.has("answers")) {
            problem("", "is an answer with no task around it; give each task its answers, as in " + LINE);
        } else {
            requests.add(request(node));
        }
    }

    private SynthesisRequested request(JsonNode root) {
        JsonNode task = root.path("task");
        if (!task.isString()) {
            problem("task", "must be text; give the question that was answered, in quotes");
        }
        JsonNode answers = root.path("answers");
        var candidates = new ArrayList<Candidate>();
        if (!answers.isArray() || answers.isEmpty()) {
            problem("answers", "must be a list of one or more answers, such as [" + ANSWER + "]");
        } else {
            var names = new HashSet<String>();
            for (int i = 0; i < answers.size(); i++) {
                String field = "answers[" + i + "]";
                if (answers.get(i).isObject()) {
                    candidates.add(candidate(answers.get(i), field, names));
                } else {
                    problem(field, "must be an object, such as " + ANSWER);
                }
            }
        }
        return SynthesisRequested.newBuilder()
                .setRound(1)
                .setStrategy("voting")
                .setTask(task.isString() ? task.stringValue() : "")
                .setCandidates(candidates)
                .build();
    }

    private Candidate candidate(JsonNode entry, String field, Set<String> names) {
        String name = entry.path("agent").isString() ? entry.path("agent").stringValue() : "";
        if (name.isBlank()) {
            problem(field + ".agent", "must be text; give the name of the agent, in quotes");
        } else if (!names.add(name)) {
            problem(field + ".agent", "is used twice on this line; give each agent its own name");
        }
        JsonNode answer = entry.path("answer");
        if (answer.isMissingNode()) {
            problem(field + ".answer", "is required; give the answer, or null for an agent that failed");
        }
        Candidate.Builder candidate = Candidate.newBuilder()
                .setAgent(Texts.clean(name))
                .setModel(
                        entry.path("model").isString()
                                ? Texts.clean(entry.path("model").stringValue())
                                : null)
                .setStatus(answer.isNull() ? Status.FAILED : Status.SUCCEEDED)
                .setConfidence(confidence(entry.path("confidence"), field + ".confidence"));
        if (!answer.isNull()) {
            candidate.setAnswer(Texts.clean(answer.isString() ? answer.stringValue() : answer.toString()));
        }
        return candidate.build();
    }

    private @Nullable Integer confidence(JsonNode node, String field) {
        if (node.isMissingNode() || node.isNull()) {
            return null;
        }
        // Between 0 and 1 it is almost surely a probability, which rounding would flatten.
        if (node.isNumber()
                && (node.decimalValue().signum() == 0
                        || (node.decimalValue().compareTo(BigDecimal.ONE) >= 0
                                && node.decimalValue().compareTo(BigDecimal.valueOf(100)) <= 0))) {
            return (int) Math.round(node.decimalValue().doubleValue());
        }
        problem(field, "must be a percentage from 0 to 100, with no quotes; write 90 for 0.9, or leave it out");
        return null;
    }

    private void problem(String field, String message) {
        problems.add(new Problem(source, line, field, message));
    }
}
