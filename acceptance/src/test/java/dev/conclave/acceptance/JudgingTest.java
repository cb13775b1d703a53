package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** The choice among patches to a small Python project, whose check passes before any of them. */
@ExtendWith(SharedServer.Resolver.class)
class JudgingTest {
    private static final String TESTS = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n";
    private static final Map<String, Object> WITH_REPORT = Map.of("report", "report.xml");

    private final SharedServer server;
    private final Map<String, String> files = new HashMap<>();
    private final List<Map<String, Object>> agents = new ArrayList<>();

    JudgingTest(SharedServer server) throws IOException {
        this.server = server;
        files.put("calc.py", "def add(a, b):\n    return a + b\n");
        files.put("tests/test_calc.py", TESTS);
        files.put("run_tests.py", BenchServer.script("run_tests.py"));
    }

    @Test
    void shouldPreferThePatchThatPassesItsOwnTestToAShorterOneThatFailsIt() throws IOException {
        String test = """
                sed -i 's/import add/import add, mul/' tests/test_calc.py
                printf '\\n\\ndef test_mul():\\n    assert mul(2, 3) == 6\\n' >> tests/test_calc.py
                """;
        agent("short", "echo 'def mul(a, b): return a + b' >> calc.py\n" + test);
        agent("right", "printf 'def mul(a, b):\\n    return a * b\\n' >> calc.py\n" + test);
        server.user.write("own-tests.yaml", runFile(Map.of()));

        String table = server.user.conclave("run", "own-tests.yaml").succeeded().out();

        assertThat(table)
                .containsPattern("right +won .* passed the check, its own tests and the tests of 1 of 1 rivals\n")
                .containsPattern("short +flagged .* but fails its own tests\n")
                .contains("already passed on the untouched base");
    }

    @Test
    void shouldLetOneAgentsTestOutweighThreeThatAgreeOnAMistake() {
        String naive = code("def mul(a, b): return sum(a for _ in range(b))") + tests("mul(2, 3) == 6");
        agent("naive-1", naive);
        agent("naive-2", naive);
        agent("naive-3", code("def mul(a, b): return a * abs(b)") + tests("mul(2, 2) == 4", "mul(1, 1) == 7 - 6"));
        agent(
                "careful",
                code("def mul(a, b):\n    product = a * b\n    return product")
                        + tests("mul(2, 4) == 8", "mul(2, -1) == -2"));

        JsonNode run = run(WITH_REPORT);

        assertThat(Api.texts(run.at("/result/standings"), "/agent"))
                .containsExactly("careful", "naive-1", "naive-2", "naive-3");
        assertThat(standing(run, "careful").path("rival_tests").toString()).isEqualTo("{\"passed\":3,\"total\":3}");
        assertThat(standing(run, "naive-3").path("rival_tests").toString()).isEqualTo("{\"passed\":2,\"total\":3}");
        assertThat(standing(run, "naive-3").path("reason").asString()).endsWith("fails test_mul.test_1 of careful");
        assertThat(standing(run, "naive-2").path("same_as").asString()).isEqualTo("naive-1");
        assertThat(Api.texts(run.path("synthesis_agents"), "/name"))
                .containsExactly("setup", "check-naive-1", "check-naive-3", "check-careful");
    }

    @Test
    void shouldNotLetATestOfAPrivateHelperDecide() {
        agent(
                "helped",
                code("def _times(a, b):\n    return a * b\ndef mul(a, b):\n    return _times(a, b)")
                        + "printf 'from calc import _times\\ndef test_times():\\n    assert _times(2, 3) == 6\\n' > tests/test_mul.py");
        agent("plain", code("def mul(a, b): return a * b") + tests("mul(2, 3) == 6"));

        for (Map<String, Object> keys : List.of(WITH_REPORT, Map.<String, Object>of())) {
            JsonNode result = run(keys).path("result");

            assertThat(result.path("winner").asString()).isEqualTo("plain");
            assertThat(result.path("summary").asString()).contains("only the author's own helpers fit (_times)");
        }
    }

    @Test
    void shouldCountAgainstAPatchThatLacksWhatTheTaskNames() {
        agent("idle", "echo '# To do' >> calc.py");
        agent("worker", code("def mul(a, b):\n    return a * b") + tests("mul(2, 3) == 6"));

        JsonNode run = run(Map.of());
        JsonNode alone = run(Map.of("cross_check", false));

        assertThat(run.at("/result/winner").asString()).isEqualTo("worker");
        assertThat(standing(run, "idle").path("own_tests").asString()).isEqualTo("none");
        assertThat(alone.at("/result/winner").asString()).isEqualTo("idle");
    }

    @Test
    void shouldLetAPatchWinFlaggedOverATestThatNobodyFixesAndRetryAFlakyOne() {
        files.put("tests/test_calc.py", TESTS + """
                def test_mul():
                    import calc
                    assert calc.mul(2, 3) == 6
                def test_needs_a_printer():
                    assert False
                def test_by_turns():
                    import os
                    if os.path.exists("/tmp/tried"):
                        os.remove("/tmp/tried")
                    else:
                        open("/tmp/tried", "w").close()
                        assert False
                """);
        agent("breaker", "echo 'def add(a, b): return 0' > calc.py; " + code("def mul(a, b): return a * b"));
        agent("fixer", code("def mul(a, b):\n    return a * b"));

        JsonNode run = run(Map.of("report", "*.xml", "retries", 1));

        JsonNode fixer = standing(run, "fixer");
        assertThat(fixer.path("outcome").asString()).isEqualTo("won");
        assertThat(Api.texts(fixer.path("fixed"), "")).containsExactly("test_calc.test_mul");
        assertThat(Api.texts(fixer.path("flaky"), "")).containsExactly("test_calc.test_by_turns");
        assertThat(fixer.path("reason").asString()).contains("test_needs_a_printer");
        assertThat(run.at("/result/recommendation").asString()).contains("will still fail");
        assertThat(Api.texts(standing(run, "breaker").path("broken"), "")).containsExactly("test_calc.test_add");
    }

    @Test
    void shouldKeepAVerdictWhenARivalsTestKillsTheSandbox() {
        agent(
                "saboteur",
                code("MINE = True\ndef mul(a, b):\n    return a * b")
                        + "printf 'import calc, os\\nif not hasattr(calc, \"MINE\"): os.kill(os.getppid(), 9)\\n' > tests/test_mul.py");
        agent("honest", code("def mul(a, b): return a * b"));

        JsonNode run = run(Map.of());

        assertThat(run.at("/result/winner").asString()).as("%s", run).isEqualTo("honest");
        assertThat(standing(run, "honest").path("check").asString()).isEqualTo("check-honest-2");
        assertThat(run.at("/result/summary").asString()).contains("lost its sandbox");
    }

    @Test
    void shouldHandACustomJudgeALargeAnswerWhole() {
        String answer = server.api.answer("""
                task: Print
                profile: bubblewrap
                agents: [{name: big, driver: command, command: [python3, -c, "print('x' * 300000)"]}]
                synthesis:
                  strategy: custom
                  agent:
                    driver: command
                    command:
                      - python3
                      - -c
                      - |
                        import json, os
                        results = json.load(open(os.environ["CONCLAVE_INPUT"]))["previous_results"]
                        print(json.dumps({"final_answer": str(len(results[0]["answer"]))}))
                """);

        assertThat(answer).isEqualTo("300000");
    }

    private void agent(String name, String script) {
        agents.add(Map.of("name", name, "driver", "command", "command", List.of("sh", "-ec", script)));
    }

    private static String code(String text) {
        return "cat >> calc.py <<'END'\n" + text + "\nEND\n";
    }

    private static String tests(String... assertions) {
        var file = new StringBuilder("from calc import mul\n");
        for (int i = 0; i < assertions.length; i++) {
            file.append("def test_" + i + "():\n    assert " + assertions[i] + "\n");
        }
        return "cat > tests/test_mul.py <<'END'\n" + file + "END\n";
    }

    private String runFile(Map<String, Object> keys) {
        var synthesis = new HashMap<>(keys);
        synthesis.put("check", List.of("python3", "run_tests.py"));
        return Json.MAPPER.writeValueAsString(Map.of(
                "task", "Add mul(a, b) to calc.py",
                "profile", "bubblewrap",
                "files", files,
                "agents", agents,
                "synthesis", synthesis));
    }

    private JsonNode run(Map<String, Object> keys) {
        return server.api.run(runFile(keys));
    }

    private static JsonNode standing(JsonNode run, String agent) {
        return run.at("/result/standings")
                .valueStream()
                .filter(standing -> standing.path("agent").asString().equals(agent))
                .findFirst()
                .orElseThrow(() -> new AssertionError(run.toPrettyString()));
    }
}
