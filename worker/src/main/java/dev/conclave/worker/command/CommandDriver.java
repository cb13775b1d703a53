package dev.conclave.worker.command;

import dev.conclave.worker.agent.Driver;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.Transcript;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.claude.ClaudeCodeDialect;
import dev.conclave.worker.codex.CodexDialect;
import dev.conclave.worker.process.AgentProcess;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.util.Set;

/** Runs the user's program, and reads it in the dialect that {@code output} names. */
public final class CommandDriver implements Driver {
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        WorkerAssignment assignment = session.assignment();
        assignment.requireOptionsAmong(Set.of());
        if (assignment.command().isEmpty()) {
            throw new SetupException("The command driver needs a command, such as [sh, -c, \"make test\"].");
        }
        var launch = new ProgramLaunch(assignment.command(), session.environment(), assignment.task());
        return AgentProcess.run(session, launch, dialectOf(session));
    }

    private static Dialect dialectOf(Session session) {
        String output = session.assignment().output();
        Transcript transcript = session.transcript();
        return switch (output) {
            case "text" ->
                new TextDialect(transcript, session.assignment().limits().textBytes());
            case "jsonl" -> new JsonlDialect(transcript);
            case "claude-code" -> new ClaudeCodeDialect(transcript);
            case "codex" -> new CodexDialect(transcript, FileNames.text(session.directory()), Integer.MAX_VALUE);
            default ->
                throw new SetupException("output: '" + output + "' is unknown. Use text, jsonl, claude-code or codex.");
        };
    }
}
