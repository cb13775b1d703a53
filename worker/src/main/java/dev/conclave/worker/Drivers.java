package dev.conclave.worker;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.builtin.BuiltinDriver;
import dev.conclave.worker.claude.ClaudeCodeDriver;
import dev.conclave.worker.codex.CodexDriver;
import dev.conclave.worker.command.CommandDriver;

/** Every driver, by the name that a run file uses. */
final class Drivers {
    private Drivers() {}

    static Driver named(String name) {
        return switch (name) {
            case "builtin" -> new BuiltinDriver();
            case "command" -> new CommandDriver();
            case "claude-code" -> new ClaudeCodeDriver();
            case "codex" -> new CodexDriver();
            default ->
                throw new SetupException(
                        "This worker has no driver named '" + name + "'. Use builtin, command, claude-code or codex.");
        };
    }
}
