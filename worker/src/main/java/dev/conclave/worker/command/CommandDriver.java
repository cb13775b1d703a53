package dev.conclave.worker.command;

import dev.conclave.protocol.drivers.DriverCatalog;
import dev.conclave.worker.agent.Drivers;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.process.Dialect;
import dev.conclave.worker.process.ProgramDriver;
import dev.conclave.worker.process.ProgramLaunch;
import java.io.IOException;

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

    /** A command has no {@code max_turns}. */
    private static Dialect borrowed(String name, Session session) throws IOException {
        if (DriverCatalog.dialects().contains(name) && Drivers.named(name) instanceof ProgramDriver lender) {
            return lender.dialect(session, Integer.MAX_VALUE);
        }
        throw new SetupException("output: '" + name + "' is unknown. Use text, jsonl, "
                + String.join(" or ", DriverCatalog.dialects()) + ".");
    }
}
