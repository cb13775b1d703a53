package dev.conclave.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.server.ServerRecord;
import dev.conclave.client.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class CommandsTest {
    private static final String RUNNING = "{'id':'r1','status':'running','agents':[{'name':'a','status':'running'}]}";
    private static final String SUCCEEDED =
            "{'id':'r1','status':'succeeded','agents':[{'name':'a'}],'result':{'final_answer':'déjà'}}";
    private static final String EVENTS = """
            id: 1
            data: {'type':'message','agent':'a','message':{'kind':'text','content':'working'}}

            id: 2
            data: {'type':'run.finished'}

            """;

    private record Outcome(int status, String out, String err) {}

    private final Map<String, String> environment = new HashMap<>();
    private CannedApi api;

    @TempDir
    Path home;

    @BeforeEach
    void start() throws IOException {
        api = new CannedApi();
        environment.putAll(Map.of("CONCLAVE_HOME", home.toString(), "CONCLAVE_URL", api.url()));
        api.on("POST /runs", 202, RUNNING);
        api.on("GET /runs/r1", 200, SUCCEEDED);
        api.on("GET /runs/r1/events", 200, EVENTS);
        api.on("GET /status", 200, "{'healthy':true}");
    }

    @AfterEach
    void stop() {
        api.close();
    }

    @Test
    void shouldSendAFileUnchangedAndKeepProgressOffStandardOutput() throws IOException {
        Path file = Files.writeString(home.resolve("run.yaml"), "task: é\r\n", StandardCharsets.UTF_16);
        Files.writeString(home.resolve("admin.token"), "t0k\n");

        Outcome outcome = conclave("run", file.toString());

        assertThat(file).hasBinaryContent(api.submitted);
        assertThat(api.authorization).isEqualTo("Bearer t0k");
        assertThat(outcome.status()).isZero();
        assertThat(outcome.out()).startsWith("Answer\n  déjà\n").doesNotContain("working");
        assertThat(outcome.err()).isEqualTo(" 0:00 a │ working\n\n");
    }

    @Test
    void shouldGiveTheResultEvenWithoutProgress() {
        api.on("GET /runs/r1/events", 500, "{}");

        assertThat(conclave("run", "-").out()).contains("déjà");
    }

    @Test
    void shouldPrintOnlyTheRunObjectAndFailWithTheRun() {
        api.on("GET /runs/r1", 200, "{'status':'failed'}");

        assertThat(conclave("run", "-", "--json")).isEqualTo(new Outcome(1, "{\n  \"status\": \"failed\"\n}\n", ""));
    }

    @Test
    void shouldWriteARunFileFromOptions() {
        Outcome outcome = conclave(("run --task @é --agents 2 --driver claude-code --model m --image i --allow a.test "
                        + "--allow preset:npm --max-cost 0.50 --max-turns 4 --timeout 2m --detach")
                .split(" ", -1));

        assertThat(outcome.out()).isEqualTo("r1\n");
        assertThat(JsonObject.parse(new String(api.submitted, UTF_8))).isEqualTo(JsonObject.parse("""
                {"task":"@é","max_concurrent":2,"max_cost_usd":0.50,"timeout_seconds":120,"sandbox":{"image":"i"},
                 "agents":[{"name":"agent","replicas":2,"driver":"claude-code","model":"m","max_turns":4}],
                 "network":{"mode":"allowlist","allow":["a.test","preset:npm"]}}"""));
    }

    @Test
    void shouldPointAtFaultsByLineOrByOption() {
        api.on("POST /runs", 400, """
                {'errors':[{'field':'agents[0].driver','line':4,'message':'is unknown'},
                           {'field':'network.mode','message':'is too wide'},{'message':'is odd'}]}""");

        assertThat(conclave("run", "-")).isEqualTo(new Outcome(2, "", """
                <stdin>:4: agents[0].driver: is unknown
                <stdin>: network.mode: is too wide
                <stdin>: is odd
                """));
        assertThat(conclave("run", "--task", "t", "--public").err())
                .isEqualTo("--driver: is unknown\n--public: is too wide\nis odd\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run                             | Name a run file
            run missing.yaml                | missing.yaml: no such file
            run /                           | /: cannot be read
            run - --model m                 | must be one mapping
            run --task t --private --public | Choose one
            run --task t --agents 0         | not a whole number
            run --task t --timeout 0        | not a length of time
            run --task t --max-cost -1      | not an amount
            run --task t --rope .           | Unknown option
            run --task t --check true       | --repo .
            run --task t --protect a        | without --check
            run --task t --repo /absent     | is not a folder
            runs --since yesterday          | --since: 'yesterday' is not a time
            runs --config missing.yaml      | missing.yaml: no such file
            --config missing.yaml runs      | missing.yaml: no such file
            show ../status                  | not an id
            show r2                         | No such thing.
            logs r1 --agent b               | Its agents: a.
            freeze --profile=               | --profile is empty
            cancle r1                       | Did you mean
            --config x                      | Commands:
            """)
    void shouldRefuseWrongUsage(String arguments, String message) {
        Outcome outcome = conclave(arguments.split(" ", -1));

        assertThat(outcome.err()).contains(message).doesNotContain("Exception");
        assertThat(outcome.status()).isEqualTo(2);
        assertThat(api.requests).noneMatch(request -> request.startsWith("POST"));
    }

    @Test
    void shouldListRunsAcrossPagesUpToTheLimit() {
        api.on("GET /runs", 200, "{'runs':[" + RUNNING + "],'next_cursor':'c'}");

        Outcome outcome = conclave("runs --limit 2 --since 2h --until 2026-01-03 --metadata k=v".split(" ", -1));

        String query = "GET /runs?since=2026-01-01T22%3A00%3A00Z&until=2026-01-03T00%3A00%3A00Z&metadata.k=v";
        assertThat(api.requests).containsExactly(query + "&limit=2", query + "&cursor=c&limit=1");
        assertThat(outcome.out()).hasLineCount(3);
        assertThat(JsonObject.parse(conclave("runs", "--limit=1", "--json").out())
                        .text("next_cursor"))
                .contains("c");
    }

    @Test
    void shouldPrintLogsWithoutWaitingForARunThatGoesOn() {
        assertThat(conclave("logs", "r1", "--agent", "a").out()).hasLineCount(1).endsWith("a │ working\n");

        api.on("GET /runs/r1", 200, RUNNING);
        api.on("GET /audit/events", 200, "{'events':[{'seq':7}]}");
        assertThat(conclave("logs", "r1", "--json").out()).isEqualTo("{\"seq\":7}\n");
    }

    @Test
    void shouldReportWhatEachSwitchDid() {
        api.on("POST /runs/r1/cancel", 200, RUNNING);
        api.on("POST /runs/r1/resume", 200, RUNNING);
        api.on("POST /runs/r1/agents/a/revoke", 200, RUNNING);
        api.on("POST /runs/r1/agents/a/pause", 200, "{'agents':[{'name':'a','status':'running','paused':true}]}");
        api.on("GET /runs/r1", 200, "{'id':'r1','status':'cancelled'}");
        api.on("POST /admin/freeze", 200, "{'frozen':[{'actor':'admin'}]}");
        api.on("POST /admin/unfreeze", 200, "{'frozen':[]}");

        assertThat(conclave("cancel", "r1").out()).startsWith("Run r1 cancelled");
        assertThat(conclave("show", "r1").out()).contains("Run r1 cancelled");
        assertThat(conclave("pause", "r1", "a").out()).isEqualTo("Agent a of run r1: paused\n");
        assertThat(conclave("resume", "r1").out()).startsWith("Run r1 running");
        assertThat(conclave("revoke", "r1", "a").out()).contains("revoked");
        assertThat(conclave("freeze").out()).isEqualTo("Everything is frozen, by admin.\n");
        assertThat(conclave("unfreeze").out()).isEqualTo("Nothing is frozen.\n");
    }

    @Test
    void shouldWaitOnWhenOnlyTheCostOfACancelledRunIsOpen() {
        String settling = "{'id':'r1','status':'running','agents':[{'name':'a','status':'cancelled'}]}";
        var replies = List.of(settling, "{'id':'r1','status':'cancelled'}").iterator();
        api.on("POST /runs/r1/cancel", 200, RUNNING);
        api.on("GET /runs/r1", replies::next);

        Outcome outcome = conclave("cancel", "r1");

        assertThat(outcome.status()).isZero();
        assertThat(outcome.out()).startsWith("Run r1 cancelled");
        assertThat(outcome.err()).contains("Its agents have stopped");
    }

    @Test
    void shouldStartNothingForStatusOrStop() {
        assertThat(conclave("status").out()).startsWith("The server is healthy at " + api.url());

        environment.remove("CONCLAVE_URL");
        assertThat(conclave("status")).isEqualTo(new Outcome(1, "No server is running in " + home + "\n", ""));
        assertThat(JsonObject.parse(conclave("status", "--json").out()).flag("healthy"))
                .contains(false);
        assertThat(conclave("stop").status()).isZero();
        assertThat(home).isEmptyDirectory();
    }

    @Test
    void shouldFindTheServerOfTheHomeUnderTheDataFolder() throws IOException {
        environment.clear();
        environment.put("XDG_DATA_HOME", home.toString());
        Path folder = Files.createDirectory(home.resolve("conclave"));
        ServerRecord.announce(folder, URI.create(api.url()), false, List.of(folder.resolve("conclave.yaml")), Set.of());

        assertThat(conclave("start").out()).startsWith("The server is running at " + api.url());
        assertThat(conclave("show", "r1", "--json").out()).contains("déjà");
        assertThat(conclave("status").err()).isEmpty();

        Files.writeString(folder.resolve("conclave.yaml"), "default_model: m");
        assertThat(conclave("status").err()).startsWith("Warning: The configuration or the keys have changed");
    }

    @Test
    void shouldExplainAServerThatCannotBeUsed() {
        api.on("GET /runs", 401, "{'detail':'Wrong token.'}");
        assertThat(conclave("runs").err()).contains("Wrong token.", "CONCLAVE_TOKEN");

        api.close();
        assertThat(conclave("runs").err()).startsWith("No answer from " + api.url());

        environment.put("CONCLAVE_URL", "localhost:7070");
        assertThat(conclave("runs").err()).contains("http://HOST:PORT");
    }

    @Test
    void shouldGiveAnExampleInEveryHelp() {
        assertThat(Cli.commandLine().getSubcommands().keySet())
                .isNotEmpty()
                .allSatisfy(name ->
                        assertThat(conclave(name, "--help").out()).containsPattern("Examples?:\n  conclave " + name));
    }

    @Test
    void shouldListTheCommandsOneOnEachLine() {
        String commands = conclave("--help").out().split("Commands:\n|\nExamples:", -1)[1];

        assertThat(commands).hasLineCount(Cli.commandLine().getSubcommands().size());
    }

    @Test
    void shouldCancelOnSigtermAndWaitUntilTheSandboxesAreGone() throws Exception {
        var cancelled = new CompletableFuture<String>();
        var looks = new AtomicInteger();
        api.on("GET /runs/r1", cancelled::join);
        api.on("POST /runs/r1/cancel", () -> {
            cancelled.complete("{'id':'r1','status':'cancelled'}");
            return RUNNING;
        });
        api.on(
                "GET /status",
                () -> looks.incrementAndGet() < 3 ? "{'managers':[{'attempts':[{'run_id':'r1'}]}]}" : "{}");
        var builder = new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName(),
                "run",
                "--task=t");
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            assertThat(process.errorReader(UTF_8).readLine()).contains("│ working");

            process.toHandle().destroy();

            assertThat(process.waitFor()).isEqualTo(1);
            assertThat(process.inputReader(UTF_8).lines()).contains("Run r1 cancelled · $0.00");
            assertThat(looks).hasValue(3);
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void shouldUploadACheckoutAndSendTheBundleInItsPlace(@TempDir Path checkout) throws Exception {
        gitInit(checkout);
        api.on("POST /uploads", 201, "{'sha256':'abc'}");

        Outcome outcome = conclave(
                "run",
                "--task",
                "t",
                "--repo",
                checkout.toString(),
                "--setup",
                "npm ci",
                "--check",
                "npm test",
                "--protect",
                "t/**",
                "--detach");

        assertThat(outcome.status()).as(outcome.err()).isZero();
        assertThat(new String(api.submitted, UTF_8).replace('"', '\'').replace(": ", ":"))
                .contains(
                        "'repository':{'bundle':'abc'}",
                        "'setup':['sh','-c','npm ci']",
                        "'strategy':'verified'",
                        "'protect':['t/**']");
    }

    @Test
    void shouldShowWhyEachAgentLostAndApplyOnlyChangesThatExist(@TempDir Path checkout) throws Exception {
        gitInit(checkout);
        String patch = "diff --git a/new b/new\nnew file mode 100644\n--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+hi\n";
        api.on("GET /artifacts/p", 200, patch);
        api.on("GET /runs/r1", 200, """
        {'id':'r1','status':'succeeded','repository':{},'agents':[{'name':'b','status':'succeeded'},
         {'name':'a','files_changed':['new'],'file_count':1,'lines_added':1,'artifacts':[{'name':'changes.patch','sha256':'p','bytes':%d}]}],
         'result':{'winner':'a','standings':[{'agent':'a','outcome':'won','reason':'passed the check'},
          {'agent':'b','outcome':'no_changes','reason':'changed nothing'}]}}""".formatted(patch.length()));

        assertThat(conclave("show", "r1").out())
                .containsPattern("a +won +1 file \\+1 -0 +passed")
                .containsPattern("b +no changes +changed nothing")
                .contains("conclave apply r1\n");
        assertThat(conclave("diff", "r1", "b").err()).contains("b has left no changes", "These have changes: a.");
        assertThat(conclave("diff", "r1", "c").status()).isEqualTo(2);
        assertThat(conclave("apply", "r1", "--repo", checkout.toString()).out())
                .contains("Applied the changes of a", "  new");
        assertThat(checkout.resolve("new")).hasContent("hi");
    }

    private static void gitInit(Path folder) throws Exception {
        assertThat(new ProcessBuilder("git", "init", "-q", folder.toString())
                        .start()
                        .waitFor())
                .isZero();
    }

    @Test
    void shouldWaitForADrainedManagerToBeEmpty() {
        String drained = "'drained':[{'node':'n1','actor':'admin','attempts':%d}]";
        api.on("POST /admin/managers/n1/drain", 200, "{" + drained.formatted(2) + "}");
        assertThat(conclave("drain", "n1").out()).contains("n1 is drained, by admin. It has 2 attempts left.");
        assertThat(conclave("drain", "n1", "--timeout", "0").err()).contains("stays drained");

        // The first reply is that of a server whose database is away.
        var replies = List.of("{}", "{'active_runs':0," + drained.formatted(0) + "}", "{'active_runs':0}")
                .iterator();
        api.on("GET /status", replies::next);
        assertThat(conclave("drain", "n1", "--wait").out()).contains("It is empty.");
        assertThat(conclave("drain", "n1", "--wait").err()).contains("lifted before");
        assertThat(conclave("undrain", "..").status()).isEqualTo(2);
    }

    private Outcome conclave(String... arguments) {
        var out = new StringWriter();
        var err = new StringWriter();
        CommandLine command = Cli.commandLine(new ProcessEnvironment(
                environment,
                new ByteArrayInputStream(new byte[] {'x'}),
                new PrintWriter(out),
                new PrintWriter(err),
                false,
                false,
                null,
                Clock.fixed(Instant.parse("2026-01-02T00:00:00Z"), ZoneOffset.UTC)));
        return new Outcome(command.execute(arguments), out.toString(), err.toString());
    }

    static final class Program {
        private Program() {}

        public static void main(String[] arguments) {
            System.exit(Cli.commandLine().execute(arguments));
        }
    }
}
