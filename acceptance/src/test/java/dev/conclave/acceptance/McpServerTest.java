package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import dev.conclave.testing.models.ScriptedProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code conclave mcp}, from the real Claude Code and from the official inspector. */
@ExtendWith(SharedServer.Resolver.class)
class McpServerTest {
    private static final Pattern RUN_ID = Pattern.compile("run_id\\W+([\\w-]{12})");

    @Test
    void shouldLetClaudeCodeHandATaskToAPanelAndReadTheWinningDiff(SharedServer server) throws IOException {
        checkOut(server.user, "editor");
        server.provider.script(request ->
                request.toolResults().isEmpty() ? ShellCall.of(request, "echo 3 > sum") : Reply.text("Mended"));
        try (var editors = ScriptedProvider.start(McpServerTest::edit)) {
            String answer = server.user
                    .shell("""
                    cd editor
                    export ANTHROPIC_BASE_URL=%s CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
                    %s >&2
                    claude -p 'Have a panel mend the sum' --allowedTools mcp__conclave </dev/null""".formatted(editors.url(), registration()))
                    .succeeded()
                    .out();

            assertThat(answer).contains("diff --git a/sum b/sum", "+3");
            assertThat(server.user.folder().resolve("editor/sum")).hasContent("4");
        }
    }

    @Test
    @Tag("slow")
    void shouldListItsToolsAndRefuseARunWithNoBudgetOrTooLargeAOne(SharedServer server) {
        checkOut(server.user, "inspected");
        String inspector = "PATH=" + AcpAgents.path()
                + ":$PATH; cd inspected; mcp-inspector --cli ./conclave-capped -e CONCLAVE_HOME=$CONCLAVE_HOME -e JAVA_HOME=$JAVA_HOME -e ANTHROPIC_API_KEY=$ANTHROPIC_API_KEY --method ";
        server.user
                .shell(
                        "printf '#!/bin/sh\\nexec conclave mcp --max-cost 2\\n' > inspected/conclave-capped; chmod +x inspected/conclave-capped")
                .succeeded();

        assertThat(Api.texts(
                        server.user
                                .shell(inspector + "tools/list")
                                .succeeded()
                                .json()
                                .path("tools"),
                        "/name"))
                .containsExactly("start_run", "get_run", "get_diff", "tell", "follow_up", "cancel_run");
        assertThat(server.user
                        .shell(inspector + "tools/call --tool-name start_run --tool-arg task=Mend")
                        .toString())
                .contains("max_cost_usd");
        assertThat(server.user
                        .shell(inspector + "tools/call --tool-name start_run --tool-arg task=Mend max_cost_usd=3")
                        .toString())
                .contains("at most $2");
    }

    /** The line that the README shows. */
    private static String registration() throws IOException {
        return Files.readAllLines(TestTools.checkout().resolve("README.md")).stream()
                .filter(line -> line.startsWith("claude mcp add"))
                .findFirst()
                .orElseThrow()
                .replaceFirst(" *#.*", "");
    }

    private static void checkOut(Installation user, String name) {
        user.shell(
                        "git init -q %1$s; cd %1$s; echo 4 > sum; git add -A; git -c user.name=u -c user.email=u@example.test commit -qm Start"
                                .formatted(name))
                .succeeded();
    }

    /** The model of the user's editor. */
    private static Reply edit(ModelRequest request) {
        List<String> results = request.toolResults();
        if (results.isEmpty()) {
            return Reply.toolCall(
                    "mcp__conclave__start_run",
                    "{\"task\": \"Make the sum 3\", \"check\": \"grep -x 3 sum\", \"agents\": 2, \"profile\": \"bubblewrap\", \"max_cost_usd\": 5}");
        }
        Matcher id = RUN_ID.matcher(results.getLast());
        if (!id.find()) {
            return Reply.text(results.getLast());
        }
        return Reply.toolCall(
                results.getLast().contains("get_diff") ? "mcp__conclave__get_diff" : "mcp__conclave__get_run",
                "{\"run_id\": \"" + id.group(1) + "\"}");
    }
}
