package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** The README's runs as they stand, with one key and no configuration but where its provider is. */
class AnyOneKeyTest {
    private static final String KEY = "made-up-only-key-5d1c";
    private static final String FIX = "echo fixed > state";

    enum Provider {
        ANTHROPIC("", "claude-code"),
        OPENAI("/v1", "codex"),
        OPENROUTER("/api/v1", "claude-code");

        final String path;
        final String cli;

        Provider(String path, String cli) {
            this.path = path;
            this.cli = cli;
        }
    }

    @AutoClose
    private ScriptedProvider provider;

    @AutoClose
    private Installation user;

    @ParameterizedTest
    @EnumSource
    void shouldAnswerAQuestionUnderABudget(Provider only) throws IOException {
        start(only, "{\"answer\": \"1229\", \"confidence\": 90}");

        Command.Outcome asked = user.shell(readmeRun(line -> !line.contains("--repo")));
        Command.Outcome unpriced =
                user.conclave("run", "--model", "claude-unheard-of", "--max-cost", "1", "--task", "t");

        assertThat(asked.succeeded().out()).contains("1229");
        assertThatTheRunWasPaidFor();
        assertThat(unpriced.exited(2).err()).contains("claude-unheard-of", "usd_per_mtok");
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void shouldFixATestUnderABudget(Provider only) throws IOException {
        start(only, "Fixed");
        user.shell("""
                git init -q project && cd project && echo broken > state
                printf 'audit=false\\nfund=false\\nupdate-notifier=false\\n' > .npmrc
                echo '{"name": "project", "scripts": {"test": "grep fixed state"}}' > package.json
                echo '{"name": "project", "lockfileVersion": 3, "packages": {"": {"name": "project"}}}' > package-lock.json
                git add . && git -c user.name=user -c user.email=user@example.test commit -qm start
                """).succeeded();
        String command = readmeRun(line -> line.contains("--repo")).replace("claude-code", only.cli);

        new Command(
                        List.of(
                                "sh",
                                "-ec",
                                "cd project; " + TestTools.checkout().resolve("bin") + "/" + command),
                        user.environment(),
                        user.folder())
                .await(Duration.ofMinutes(5))
                .succeeded();

        String id = assertThatTheRunWasPaidFor();
        user.shell("cd project && conclave apply " + id + " && grep fixed state")
                .succeeded();
    }

    private void start(Provider only, String answer) throws IOException {
        provider =
                ScriptedProvider.start(request -> request.toolResults().isEmpty() ? fix(request) : Reply.text(answer));
        user = new Installation("""
                providers: {%s: {base_url: "%s"}}
                gateway: {hosts: {registry.npmjs.org: 127.0.0.1}}
                """.formatted(only.name().toLowerCase(Locale.ROOT), provider.url() + only.path))
                .withAgentClis()
                .with(only + "_API_KEY", KEY);
        user.conclave("start").succeeded();
    }

    /** With the shell of whichever agent asks. */
    private static Reply fix(ModelRequest request) {
        if (request.headers().containsKey("x-claude-code-session-id")) {
            return Reply.toolCall("Bash", "{\"command\": \"" + FIX + "\"}");
        }
        return request.headers().containsKey("originator")
                ? Reply.toolCall("exec", "text(await tools.exec_command({cmd: '" + FIX + "'}));")
                : Reply.toolCall("shell", "{\"command\": \"" + FIX + "\"}");
    }

    private String assertThatTheRunWasPaidFor() throws IOException {
        String id = user.api().get("/runs").at("/runs/0/id").asString();
        JsonNode run = user.api().get("/runs/" + id);
        assertThat(Api.texts(run.path("agents"), "/status")).as("%s", run).containsOnly("succeeded");
        assertThat(run.path("cost_usd").decimalValue()).isPositive();
        assertThat(run.path("cost_complete").asBoolean()).isTrue();
        assertThat(provider.requests())
                .allMatch(request -> request.headers().toString().contains(KEY));
        return id;
    }

    /** The first of the README's runs with a budget that passes the test. */
    private static String readmeRun(Predicate<String> wanted) throws IOException {
        return Files.readString(TestTools.checkout().resolve("README.md"))
                .replace("\\\n", "")
                .lines()
                .filter(line -> line.startsWith("conclave run ") && line.contains("--max-cost"))
                .filter(wanted)
                .findFirst()
                .orElseThrow();
    }
}
