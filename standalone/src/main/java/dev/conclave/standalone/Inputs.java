package dev.conclave.standalone;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.kit.document.InvalidDocumentException;
import java.util.function.Supplier;

/** Turns the faults of a user's file into a command's message and exit status. */
final class Inputs {
    private Inputs() {}

    static <T> T checked(Supplier<T> reading) {
        try {
            return reading.get();
        } catch (InvalidDocumentException e) {
            throw new CommandFailure(CommandFailure.INVALID, String.valueOf(e.getMessage()));
        }
    }
}
