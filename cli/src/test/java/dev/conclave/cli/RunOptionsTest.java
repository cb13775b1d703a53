package dev.conclave.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.process.ProcessEnvironment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

/** What the options of {@code run} send, alone and beside a run file. */
class RunOptionsTest {
    private static final String TEAM = """
            id: nightly
            task: old
            repository: {name: acme/shop}
            network: {mode: allowlist, allow: [a.test]}
            agents:
              - {name: a, model: m1, timeout_seconds: 5}
              - {name: lint, driver: command, command: [lint]}
            """;

    private final StringWriter err = new StringWriter();
    private CannedApi api;

    @TempDir
    Path home;

    @BeforeEach
    void start() throws IOException {
        api = new CannedApi();
        api.on("POST /runs", 202, "{'id':'r1','status':'running'}");
        api.on("POST /uploads", 201, "{'sha256':'5a'}");
        Files.writeString(home.resolve("team.yaml"), TEAM);
        Files.writeString(home.resolve("TASK.md"), "# Fix é\r\n\r\nNow.\r\n", UTF_16);
        Files.write(home.resolve("bug.png"), new byte[] {'P', 'N', 'G', '\n', 0, 0, 0, 13});
        Files.writeString(home.resolve("empty.md"), " \n");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void shouldOverrideTheFilesValuesAndPassOverItsScripts() {
        assertThat(run("~/team.yaml --task-file ~/TASK.md --model m2 --timeout 1m --private --dir api --setup s"
                        + " --cache-key lock --start db --check c --report r.xml --retries 2 --attach ~/bug.png"))
                .isZero();

        assertSent("""
                id: nightly
                task: "# Fix é\\n\\nNow."
                repository: {name: acme/shop, directory: api}
                network: {mode: private}
                agents:
                  - {name: a, model: m2, timeout_seconds: 60}
                  - {name: lint, driver: command, command: [lint]}
                timeout_seconds: 60
                attachments: [{name: bug.png, sha256: 5a}]
                setup: [sh, -c, s]
                setup_cache: [lock]
                start: [sh, -c, db]
                synthesis: {strategy: verified, check: [sh, -c, c], report: r.xml, retries: 2}
                """);
        assertThat(api.requests).containsExactly("POST /uploads?kind=file", "POST /runs");
    }

    @Test
    void shouldMakeAMixedPanelNamedByDriver() {
        assertThat(run("--task-file - --agent codex --agent builtin:qwen3:8b --agent builtin --max-turns 9"))
                .isZero();

        assertSent("""
                task: From the pipe
                max_concurrent: 3
                agents:
                  - {name: codex, driver: codex, max_turns: 9}
                  - {name: builtin-1, driver: builtin, model: "qwen3:8b", max_turns: 9}
                  - {name: builtin-2, driver: builtin, max_turns: 9}
                """);
    }

    @Test
    void shouldNotSpendTheFilesIdOnADryRun() {
        assertThat(run("~/team.yaml --dry-run")).isZero();

        assertSent(TEAM.replace("id: nightly", "dry_run: true"));
    }

    @Test
    void shouldBlameTheOptionOrTheLineThatAFaultCameFrom() {
        api.on("POST /runs", 400, """
                {'errors':[{'field':'agents[0].model','line':6,'message':'has no price'},
                           {'field':'agents[0].name','line':6,'message':'is odd'}]}""");

        assertThat(run("~/team.yaml --model x")).isEqualTo(2);

        assertThat(err.toString().lines())
                .containsExactly("--model: has no price", home + "/team.yaml:6: agents[0].name: is odd");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --task -                                | --task-file -
            --task @~/TASK.md                       | To read that file, use: --task-file
            --task t --task-file ~/TASK.md          | Choose one
            - --task-file -                         | not both
            --task-file ~/absent.md                 | no such file
            --task-file ~/empty.md                  | is empty
            --task-file ~/bug.png                   | --attach
            --task t --attach ~/absent.png          | absent.png: no such file
            --task t --attach ~/                    | is not a file
            --task t --agent codex:                 | is not DRIVER or DRIVER:MODEL
            --task t --agent codex --driver builtin | Remove --driver
            --task t --agent codex:a --model b      | Remove --model
            ~/team.yaml --agents 4                  | this panel has 2
            --task t --dir api                      | --dir has no effect without --repo
            --task t --cache-key lock               | without --setup
            ~/team.yaml --retries 1                 | without --check
            """)
    void shouldRefuseBeforeAnythingIsSent(String arguments, String message) {
        assertThat(run(arguments)).isEqualTo(2);

        assertThat(err.toString()).contains(message);
        assertThat(api.requests).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"voting, 0", "verified, 1"})
    void shouldTakeThePatchOfASoleAgentThatPrintedNothingUnlessItFailedACheck(String strategy, int status) {
        api.on("GET /runs/r1", 200, """
                {'id':'r1','status':'failed','repository':{'bundle':'b'},'result':{'strategy':'%s'},
                 'agents':[{'name':'a','status':'succeeded','artifacts':[{'name':'changes.patch','sha256':'5a','bytes':1}]}]}
                """.formatted(strategy));
        api.on("GET /artifacts/5a", 200, "");

        assertThat(conclave("diff", "r1")).isEqualTo(status);
    }

    private void assertSent(String expected) {
        assertThat(new Yaml().<Object>load(new String(api.submitted, UTF_8))).isEqualTo(new Yaml().load(expected));
    }

    private int run(String arguments) {
        return conclave(("run --detach " + arguments.replace("~", home.toString())).split(" ", -1));
    }

    private int conclave(String... arguments) {
        return Cli.commandLine(new ProcessEnvironment(
                        Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_URL", api.url()),
                        new ByteArrayInputStream("From the pipe\n".getBytes(UTF_8)),
                        new PrintWriter(new StringWriter()),
                        new PrintWriter(err, true),
                        false,
                        false,
                        null,
                        Clock.systemUTC()))
                .execute(arguments);
    }
}
