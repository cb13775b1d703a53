package dev.conclave.cli.run;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.runfile.RunFileDraft;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A run file on its way to the server, which knows how to point at its own faults. */
public final class Submission {
    /** With no file, the option that would set each key that the server can find wanting. */
    private static final Map<String, String> OPTIONS = Map.of(
            "agents", "--agents",
            "replicas", "--agents",
            "max_concurrent", "--agents",
            "driver", "--driver",
            "model", "--model",
            "profile", "--profile",
            "backend", "--backend",
            "image", "--image",
            "repository", "--repo");

    private final RunFileDraft draft;

    private Submission(RunFileDraft draft) {
        this.draft = draft;
    }

    /** Uploads the repository and the attachments that the draft names by their paths. */
    public static Submission prepare(RunFileDraft draft, Locations locations, ServerConnection connection)
            throws IOException {
        if (draft.mayNamePaths()) {
            new PathUploader(draft, locations, connection).upload();
        }
        return new Submission(draft);
    }

    /** The run file, for a batch to fill in. */
    public String text() {
        return draft.contentAsText();
    }

    public Run send(ServerConnection connection) {
        byte[] content = draft.content();
        try {
            return connection.first(client -> client.submit(content));
        } catch (ProblemException e) {
            boolean aboutContent = Set.of(400, 403, 409, 413).contains(e.status());
            throw aboutContent && e.faults().isEmpty()
                    ? new CommandFailure(
                            CommandFailure.INVALID,
                            draft.fileName().orElse("--task") + ": " + FailureHandler.messageOf(e))
                    : FailureHandler.of(e, this::describe);
        }
    }

    /** The fault, after the option or the line that it came from. */
    public String describe(ProblemException.Fault fault) {
        Optional<String> file = draft.fileName();
        return draft.optionBehind(fault.field())
                .or(() -> Optional.ofNullable(
                        file.isPresent() ? null : OPTIONS.get(fault.field().replaceAll("^.*\\.|\\[\\d+]", ""))))
                .map(option -> option + ": " + fault.message())
                .orElseGet(() -> file.map(name -> name + (fault.line() == null ? "" : ":" + fault.line()) + ": ")
                                .orElse("")
                        + FailureHandler.describe(fault));
    }
}
