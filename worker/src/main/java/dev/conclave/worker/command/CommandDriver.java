package dev.conclave.worker.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramDriver;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;

/** Runs the user's program, and reads it in the dialect that {@code output} names. */
public final class CommandDriver implements ProgramDriver {
    @Override
    public ProgramLaunch launch(Session session) {
        WorkerAssignment assignment = session.assignment();
        if (assignment.command().isEmpty()) {
            throw new SetupException("The command driver needs a command, such as [sh, -c, \"make test\"].");
        }
        return new ProgramLaunch(assignment.command(), session.environment(), assignment.task());
    }

    /** Each message becomes a line of the file that {@code CONCLAVE_INBOX} names. */
    @Override
    public Outcome run(Session session) throws IOException, InterruptedException {
        Path inbox = Files.write(session.scratch().resolve("inbox.jsonl"), new byte[0]);
        session.inbox().onArrival(() -> append(session, inbox));
        try {
            return ProgramDriver.super.run(session.with(Map.of("CONCLAVE_INBOX", FileNames.text(inbox))));
        } finally {
            session.inbox().onArrival(null);
        }
    }

    @Override
    public Dialect dialect(Session session, int maxTurns) throws IOException {
        String output = session.assignment().output();
        return switch (output) {
            case "text" ->
                new TextDialect(
                        session.transcript(), session.assignment().limits().textBytes());
            case "jsonl" -> new JsonlDialect(session.transcript());
            default -> borrowed(output, session);
        };
    }

    private synchronized void append(Session session, Path inbox) {
        for (String message : session.inbox().take()) {
            try {
                String line = WorkerJson.write(JsonFields.EMPTY.with("text", message)) + "\n";
                Files.write(inbox, line.getBytes(UTF_8), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                session.delivered(message);
            } catch (IOException e) {
                session.note("A message could not be written to $CONCLAVE_INBOX (" + e + "): " + message);
            }
        }
    }

    /** A command has no {@code max_turns}. */
    private static Dialect borrowed(String name, Session session) throws IOException {
        if (DriverCatalog.dialects().contains(name) && Drivers.named(name) instanceof ProgramDriver lender) {
            return lender.dialect(session, Integer.MAX_VALUE);
        }
        throw new SetupException("output: '" + name + "' is unknown. Use text, jsonl, "
                + String.join(" or ", DriverCatalog.dialects()) + ".");
    }
}
