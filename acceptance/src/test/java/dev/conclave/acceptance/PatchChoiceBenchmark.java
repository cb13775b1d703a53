package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import tools.jackson.databind.JsonNode;

/**
 * Scores the verified strategy's choice through real runs, one for each line of the file that {@code PATCHES} names. A
 * line has a {@code stub} of a Python module and {@code candidates}, each with a {@code body} that completes it, its
 * {@code tests} as assertions, and whether it is {@code correct}, which the run never sees.
 */
class PatchChoiceBenchmark {

    private record Choice(boolean right, double chance) {}

    @Benchmark
    @Tag("patches")
    void shouldChooseARightSolutionMoreOftenThanChance(Scoreboard board) throws IOException {
        String file = System.getenv("PATCHES");
        assumeTrue(file != null, "Name the panels with PATCHES=FILE");
        var choices = new ArrayList<Choice>();
        try (var server = BenchServer.onBubblewrap("")) {

            for (String line : Files.readAllLines(Path.of(file))) {
                choices.add(score(server.api, Json.MAPPER.readTree(line)));
            }
        }

        double right = 100.0 * choices.stream().filter(Choice::right).count() / choices.size();
        double chance =
                100 * choices.stream().mapToDouble(Choice::chance).average().orElseThrow();
        board.atLeast(
                "A right patch wins, of " + choices.size() + " panels",
                new Scoreboard.Figure(right, "%"),
                new Scoreboard.Baseline("a random choice", chance),
                1.55);
    }

    private static Choice score(Api api, JsonNode panel) throws IOException {
        JsonNode run = api.get("/runs/" + api.submit(runFile(panel)) + "?wait=160");
        assertThat(run.has("finished_at")).as("the run has ended: %s", run).isTrue();
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        JsonNode candidates = panel.path("candidates");
        String winner = run.at("/result/winner").asString("");
        boolean right = !winner.isEmpty()
                && isCorrect(candidates.path(Integer.parseInt(winner.substring("solution-".length()))));
        System.out.printf(
                Locale.ROOT,
                "panel %s: %s, %s, with %d checks%n",
                panel.path("id").asString(),
                winner,
                right ? "right" : "wrong",
                run.path("synthesis_agents").size() - 1);
        long correct =
                candidates.valueStream().filter(PatchChoiceBenchmark::isCorrect).count();
        return new Choice(right, (double) correct / candidates.size());
    }

    private static boolean isCorrect(JsonNode candidate) {
        return candidate.path("correct").booleanValue();
    }

    private static String runFile(JsonNode panel) throws IOException {
        String stub = panel.path("stub").asString();
        JsonNode candidates = panel.path("candidates");
        return Json.MAPPER.writeValueAsString(Map.of(
                "task",
                "Complete solution.py, and add tests.\n\n" + stub,
                "max_concurrent",
                4,
                "files",
                Map.of(
                        "solution.py",
                        stub,
                        "run_tests.py",
                        BenchServer.script("run_tests.py"),
                        "tests/test_module.py",
                        "def test_imports():\n    import solution\n"),
                "agents",
                IntStream.range(0, candidates.size())
                        .mapToObj(i -> agent("solution-" + i, candidates.get(i)))
                        .toList(),
                "synthesis",
                Map.of(
                        "check",
                        List.of("sh", "-c", "ulimit -v 1000000; exec /usr/bin/python3 -BS run_tests.py"),
                        "report",
                        "report.xml")));
    }

    private static Map<String, Object> agent(String name, JsonNode candidate) {
        var tests = new StringBuilder("from solution import *\n");
        for (int i = 0; i < candidate.path("tests").size(); i++) {
            tests.append("\n\ndef test_" + i + "():\n    "
                    + candidate.path("tests").get(i).asString() + "\n");
        }
        String script = "printf %s \"$1\" >> solution.py; printf %s \"$2\" > tests/test_solution.py";
        return Map.of(
                "name",
                name,
                "driver",
                "command",
                "command",
                List.of("sh", "-c", script, "sh", candidate.path("body").asString(), tests.toString()));
    }
}
