package dev.conclave.synthesis;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Scores the offline vote on each {@code .jsonl} file in a folder. Every answer there has the field {@code correct}, and
 * a vote is right when its winner's answer is.
 */
public final class VotingBenchmark {
    private static final List<String> LEVELS = List.of("strong", "moderate", "weak", "deadlock");

    private static final int FOLDS = 10;

    private record Vote(int line, String consensus, String winner, double probability, Map<String, Boolean> correct) {
        static Vote of(int line, String resultLine, Map<String, Boolean> correct) {
            JsonNode result = Json.MAPPER.readTree(resultLine);
            return new Vote(
                    line,
                    result.path("consensus_level").asString(),
                    result.path("winner").asString(""),
                    result.path("probability").asDouble(0),
                    correct);
        }

        boolean isRight() {
            return correct.getOrDefault(winner, false);
        }
    }

    private VotingBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1 || !Files.isDirectory(Path.of(arguments[0]))) {
            throw new IllegalArgumentException("Give one argument: the folder that holds the .jsonl files");
        }
        System.out.print(report(Path.of(arguments[0])));
        for (Path file : filesIn(Path.of(arguments[0]))) {
            System.out.print(learntReport(file));
        }
    }

    private static List<Path> filesIn(Path folder) throws IOException {
        List<Path> files;
        try (Stream<Path> listing = Files.list(folder)) {
            files = listing.filter(file -> file.toString().endsWith(".jsonl"))
                    .sorted()
                    .toList();
        }
        if (files.isEmpty()) {
            throw new IllegalArgumentException(folder + " holds no .jsonl file");
        }
        return files;
    }

    /** Each tenth of the lines is voted on with weights that were learnt from the other nine. */
    static String learntReport(Path file) throws IOException {
        List<JsonNode> tasks = Files.readAllLines(file).stream()
                .filter(line -> !line.isBlank())
                .map(Json.MAPPER::readTree)
                .toList();
        List<Map<String, Boolean>> labels =
                tasks.stream().map(VotingBenchmark::takeLabels).toList();
        var votes = new ArrayList<Vote>();
        for (int fold = 0; fold < FOLDS; fold++) {
            var history = new StringBuilder();
            var scored = new StringBuilder();
            var lines = new ArrayDeque<Integer>();
            for (int i = 0; i < tasks.size(); i++) {
                (i % FOLDS == fold ? scored : history).append(tasks.get(i)).append('\n');
                if (i % FOLDS == fold) {
                    lines.add(i);
                }
            }
            OfflineVote.runWeighted(history.toString(), scored.toString(), file.toString(), text -> {
                int line = lines.remove();
                votes.add(Vote.of(line + 1, text, labels.get(line)));
            });
        }
        var report = new StringBuilder(file.getFileName() + " with learnt weights\n");
        report.append(row("vote on lines not learnt from", votes, _ -> true, Vote::isRight));
        for (int fifth = 0; fifth < 5; fifth++) {
            int wanted = fifth;
            Predicate<Vote> inBand = vote -> Math.min(4, (int) (5 * vote.probability())) == wanted;
            double stated = votes.stream()
                    .filter(inBand)
                    .mapToDouble(Vote::probability)
                    .average()
                    .orElse(0);
            report.append(
                    row(String.format(Locale.ROOT, "stated %.1f %%", 100 * stated), votes, inBand, Vote::isRight));
        }
        return report.toString();
    }

    static String report(Path folder) throws IOException {
        var report = new StringBuilder();
        for (Path file : filesIn(folder)) {
            List<Vote> votes = vote(file);
            report.append(file.getFileName()).append('\n');
            report.append(row("vote", votes, _ -> true, Vote::isRight));
            report.append(row("vote, even lines", votes, vote -> vote.line() % 2 == 0, Vote::isRight));
            report.append(row("vote, odd lines", votes, vote -> vote.line() % 2 == 1, Vote::isRight));
            votes.stream()
                    .flatMap(vote -> vote.correct().keySet().stream())
                    .distinct()
                    .sorted()
                    .forEach(model -> report.append(row(
                            "model " + model,
                            votes,
                            vote -> vote.correct().containsKey(model),
                            vote -> vote.correct().get(model))));
            for (String level : LEVELS) {
                report.append(row(
                        "consensus " + level, votes, vote -> vote.consensus().equals(level), Vote::isRight));
            }
        }
        return report.toString();
    }

    private static List<Vote> vote(Path file) throws IOException {
        var votes = new ArrayList<Vote>();
        List<String> lines = Files.readAllLines(file);
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).isBlank()) {
                continue;
            }
            int line = i + 1;
            JsonNode task = Json.MAPPER.readTree(lines.get(i));
            Map<String, Boolean> correct = takeLabels(task);
            OfflineVote.run(task.toString(), file + " line " + line, text -> votes.add(Vote.of(line, text, correct)));
        }
        return votes;
    }

    /** The labels are taken out before the vote, so that it cannot profit from them. */
    private static Map<String, Boolean> takeLabels(JsonNode task) {
        var correct = new HashMap<String, Boolean>();
        for (JsonNode answer : task.path("answers")) {
            correct.put(
                    answer.path("agent").asString(), answer.required("correct").booleanValue());
            ((ObjectNode) answer).remove("correct");
        }
        return correct;
    }

    private static String row(String name, List<Vote> votes, Predicate<Vote> included, Predicate<Vote> right) {
        long all = votes.stream().filter(included).count();
        long hits = votes.stream().filter(included.and(right)).count();
        return all == 0
                ? ""
                : String.format(Locale.ROOT, "  %-44s %5.1f %%  %4d of %d\n", name, 100.0 * hits / all, hits, all);
    }
}
