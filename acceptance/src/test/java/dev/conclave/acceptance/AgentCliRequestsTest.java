package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.Reply;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

/** What the real agent CLIs send once a session has more than words must be on the gateway's allowlist. */
@Tag("slow")
@ExtendWith(SharedServer.Resolver.class)
class AgentCliRequestsTest {
    private static final String MAKE_FILES = """
            echo iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg== | base64 -d > dot.png
            echo '%PDF-1.4 1 0 obj<</Type/Page>>endobj' > page.pdf""";

    @Test
    void shouldPassClaudeCodesImagesDocumentsAndDeferredTools(SharedServer server) {
        run(
                server,
                "claude-code",
                List.of(
                        call("Bash", Map.of("command", MAKE_FILES)),
                        call("Read", Map.of("file_path", "/workspace/dot.png")),
                        call("Read", Map.of("file_path", "/workspace/page.pdf")),
                        call("ToolSearch", Map.of("query", "select:NotebookEdit", "max_results", 1))));

        assertThat(server.provider.requests().getLast().body().findValuesAsString("type"))
                .contains("image", "document", "tool_reference");
    }

    @Test
    void shouldPassCodexsImages(SharedServer server) {
        String command = Json.MAPPER.writeValueAsString(Map.of("cmd", MAKE_FILES));
        run(
                server,
                "codex",
                List.of(
                        Reply.toolCall("exec", "text(await tools.exec_command(" + command + "));"),
                        Reply.toolCall("exec", "image(await tools.view_image({path: '/workspace/dot.png'}));")));

        assertThat(server.provider.requests().getLast().body().findValuesAsString("type"))
                .contains("input_image");
    }

    private static void run(SharedServer server, String driver, List<Reply> steps) {
        server.provider.script(request -> {
            int done = request.toolResults().size();
            return done < steps.size() ? steps.get(done) : Reply.text("Seen");
        });

        JsonNode run = server.api.run("{task: Look, profile: bubblewrap, agents: [{driver: " + driver + "}]}");

        String id = run.path("id").asString();
        server.api.awaitEvent(id, "type=run.finished");
        assertThat(server.api.events(id, "type=model.requested"))
                .allSatisfy(row -> assertThat(row.at("/model/decision").asString())
                        .as("%s", row)
                        .isEqualTo("allowed"));
        assertThat(run.at("/result/final_answer").asString()).as("%s", run).isEqualTo("Seen");
    }

    private static Reply call(String tool, Map<String, Object> input) {
        return Reply.toolCall(tool, Json.MAPPER.writeValueAsString(input));
    }
}
