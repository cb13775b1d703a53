package dev.conclave.acceptance;

import dev.conclave.kit.text.Json;
import dev.conclave.testing.models.ModelRequest;
import dev.conclave.testing.models.Reply;
import java.util.List;
import java.util.Map;

/** For scripts of a model that must drive any agent. */
final class ShellCall {
    private ShellCall() {}

    /** A call of whichever tool for commands the request offers. */
    static Reply of(ModelRequest request, String command) {
        for (String tool : List.of("run_shell_command", "Bash", "bash", "shell")) {
            if (request.body().path("tools").toString().contains("\"name\":\"" + tool + "\"")) {
                return Reply.toolCall(tool, Json.MAPPER.writeValueAsString(Map.of("command", command)));
            }
        }
        return Reply.toolCall(
                "exec",
                "text((await tools.exec_command(%s)).output);"
                        .formatted(Json.MAPPER.writeValueAsString(Map.of("cmd", command))));
    }
}
