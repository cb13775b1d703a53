package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.client.Agent;
import dev.conclave.client.CallEnd;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Result;
import dev.conclave.client.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the changes of a run's agent: its patch once it has ended, and until then those that it has made so far. */
public final class RunChanges {
    private RunChanges() {}

    /** With no name, those of the winner or of the only agent. */
    public static void write(ConclaveClient client, Run run, @Nullable String name, OutputStream out)
            throws IOException {
        Optional<Agent> live = run.agents().stream()
                .filter(agent ->
                        name == null ? run.agents().size() == 1 : agent.name().equals(name))
                .filter(agent -> agent.status().equals("running")
                        && run.json().object("repository").isPresent())
                .findFirst();
        if (live.isEmpty()) {
            try (InputStream content =
                    client.artifact(AgentPatch.of(run, name).artifact().sha256())) {
                content.transferTo(out);
            }
            return;
        }
        var errors = new ByteArrayOutputStream();
        CallEnd end = client.sandbox(run.id(), live.get().name()).diff(out, errors);
        if (!Objects.equals(end.exitCode(), 0)) {
            throw new CommandFailure(
                    CommandFailure.FAILED,
                    ("The changes of " + live.get().name() + " could not be read whole (" + end.ending()
                                    + "). Try again. " + errors.toString(UTF_8))
                            .strip());
        }
    }

    /** The patches that the run and those before it started from, newest first. A deleted run ends the list. */
    static List<Agent.Artifact> ancestors(ConclaveClient client, Run run) {
        var patches = new ArrayList<Agent.Artifact>();
        try {
            for (Run child = run; child.parent().isPresent(); ) {
                Run parent = client.run(child.parent().get());
                Optional<String> forked = child.json()
                        .object("lineage")
                        .flatMap(lineage -> lineage.text("agent"))
                        .or(() -> Optional.ofNullable(parent.result()).map(Result::winner));
                parent.agents().stream()
                        .filter(agent -> forked.equals(Optional.of(agent.name())))
                        .flatMap(agent -> agent.patch().stream())
                        .forEach(patches::add);
                child = parent;
            }
        } catch (ProblemException goneOrAnothers) {
            // The checkout may well be without that run's patch.
        }
        return patches;
    }
}
