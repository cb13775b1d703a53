package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** {@code conclave shell} and {@code attach} in a real terminal. */
@ExtendWith(SharedServer.Resolver.class)
class ShellTest {
    private static final String PROMPT = "/workspace\\$";
    private static final String RUN = "run (\\S+) accepted";

    /** Runs a command, and then shows its status and whether it has left the terminal's modes as they were. */
    private static String checked(String command) {
        return "before=$(stty -g); " + command + "; echo status=$? same=$([ $before = $(stty -g) ] && echo yes)";
    }

    @ParameterizedTest
    @ValueSource(strings = {"bubblewrap", "docker"})
    void shouldBeARealTerminalAndLeaveAPatchAndATranscript(String profile, SharedServer server) throws IOException {
        if (profile.equals("docker")) {
            TestTools.dockerHost();
        }
        Path checkout = repository(server);
        String id;
        try (var tmux = new Tmux(server.user, checkout)) {
            tmux.type(checked("conclave shell --repo . --profile " + profile));
            id = tmux.await(RUN);
            tmux.await(PROMPT);

            tmux.type("echo $(tty) $(stty size) $(git branch --show-current)");
            tmux.await("^/dev/pts/\\d+ 40 100 conclave/");
            tmux.resize(30, 90);
            tmux.type("until [ \"$(stty size)\" = '30 90' ]; do sleep 0.1; done; echo re''sized");
            tmux.await("^resized");
            tmux.type("sh -c 'trap \"echo cau\"\"ght; exit\" INT; echo wai''ting; while :; do sleep 0.1; done'");
            tmux.await("^waiting");
            tmux.press("C-c");
            tmux.await("caught");
            tmux.press("echo caféx", "BSpace", " | tee -a notes.txt", "Enter");
            tmux.await("^café$");
            tmux.type("exit 3");

            tmux.await("status=3 same=yes");
            assertThat(tmux.screen()).contains("conclave apply " + id, "Run " + id + " succeeded");
        }

        server.user.conclave("apply", id, "--repo", checkout.toString()).succeeded();
        assertThat(checkout.resolve("notes.txt")).content(UTF_8).isEqualTo("first\ncafé\n");
        assertThat(server.user.conclave("logs", id).succeeded().out())
                .contains("terminal by admin", "/workspace$ echo café | tee -a notes.txt\n", "│ resized\n");
    }

    @Test
    void shouldRunClaudeCodeWithNoKeyAndNoQuestions(SharedServer server) throws IOException {
        server.provider.script(request -> Reply.text(request.mentions("capital") ? "It is Teapot City" : "Hello"));
        try (var tmux = new Tmux(server.user, repository(server))) {
            tmux.type(checked("conclave shell --repo . --profile bubblewrap --model claude-sonnet-5-6 -- claude"));
            String id = tmux.await(RUN);
            tmux.await("Claude Code");
            tmux.await("❯");

            tmux.press("Name the capital");
            tmux.await("Name the capital");
            tmux.press("Enter");
            tmux.await("It is Teapot City");

            assertThat(server.provider.requests())
                    .anyMatch(request -> request.model().equals("claude-sonnet-5-6"))
                    .allMatch(request -> request.headers().get("x-api-key").equals(SharedServer.ANTHROPIC_KEY));
            assertThat(server.user
                            .conclave(
                                    "exec",
                                    id,
                                    "shell",
                                    "--",
                                    "sh",
                                    "-c",
                                    "cat /proc/[0-9]*/environ; grep -rah '' ~; :")
                            .succeeded()
                            .out())
                    .contains("ANTHROPIC_API_KEY=")
                    .doesNotContain(SharedServer.ANTHROPIC_KEY);
            tmux.press("/exit");
            tmux.await("/exit");
            tmux.press("Enter");
            tmux.await("status=0 same=yes");
            assertThat(server.api.await(id).path("cost_usd").decimalValue()).isPositive();
            assertThat(server.api.events(id, "type=message").toString()).contains("It is Teapot City");
        }
    }

    @Test
    void shouldRunCodexWithNoQuestions(SharedServer server) throws IOException {
        server.provider.script(_ -> Reply.text("It is Kettle Town"));
        try (var tmux = new Tmux(server.user, server.user.folder())) {
            tmux.type("conclave shell --profile bubblewrap --model gpt-6.3-astra -- codex 'Name the capital'");
            String id = tmux.await(RUN);

            tmux.await("It is Kettle Town");

            server.api.send("POST", "/runs/" + id + "/cancel", "");
            tmux.await("Run " + id + " cancelled");
            assertThat(server.api.events(id, "type=message").toString()).contains("It is Kettle Town");
        }
    }

    @Test
    void shouldRunOnWhenLeftAndGoToWhoeverAttachesLast(SharedServer server) throws IOException {
        try (var first = new Tmux(server.user, server.user.folder());
                var second = new Tmux(server.user, server.user.folder())) {
            first.type(checked("conclave shell --profile bubblewrap"));
            String id = first.await(RUN);
            first.await(PROMPT);
            first.type("kept=$((6 * 7)); echo no''ted");
            first.await("^noted");
            first.press("C-]", "d");
            first.await("status=0 same=yes");

            second.type(checked("conclave attach " + id));
            second.await("^noted");
            first.type("clear; " + checked("conclave attach " + id + " shell"));
            second.await("Someone else has opened this terminal\\.\\s+status=1 same=yes");
            first.type("echo $kept; exit 5");
            first.await("^42$[\\s\\S]*status=5 same=yes");
            server.api.await(id);
        }
    }

    @Test
    void shouldRestoreTheTerminalAndKeepThePatchWhenItIsKilled(SharedServer server) throws IOException {
        try (var tmux = new Tmux(server.user, repository(server))) {
            tmux.type(checked("conclave shell --repo . --profile bubblewrap"));
            String id = tmux.await(RUN);
            tmux.await(PROMPT);
            tmux.type("echo more >> notes.txt; echo writ''ten");
            tmux.await("^written");

            tmux.foreground().destroy();

            tmux.await("status=1 same=yes");
            JsonNode run = server.api.await(id);
            assertThat(run.path("status").asString()).isEqualTo("cancelled");
            assertThat(run.at("/agents/0/files_changed/0").asString()).isEqualTo("notes.txt");
        }
    }

    @Test
    void shouldWorkInAScript(SharedServer server) throws IOException {
        Command piped = server.user
                .launch("shell", "--profile", "bubblewrap")
                .input("echo $((6 * 7)); seq 30000\n".getBytes(UTF_8));
        Command missing = server.user.launch("shell", "--profile", "bubblewrap", "--", "no-such-program");

        assertThat(piped.await().succeeded().out()).contains("42\r\n1\r\n", "\r\n30000\r\n");
        assertThat(missing.await().exited(127).err()).contains("'no-such-program' is not in the sandbox");
    }

    static Path repository(SharedServer server) throws IOException {
        Path checkout = Files.createTempDirectory(server.user.folder(), "checkout");
        Files.writeString(checkout.resolve("notes.txt"), "first\n");
        String commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm first";
        Command.tool(server.user.folder(), "sh", "-c", "cd \"$0\" && " + commit, checkout.toString())
                .succeeded();
        return checkout;
    }
}
