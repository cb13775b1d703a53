package dev.conclave.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.checkout.LocalRepository;
import dev.conclave.cli.checkout.Scratch;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.PatchView;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Agent;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that take an agent's changes out of a run. */
public final class PatchCommands {
    private PatchCommands() {}

    static final class Choice {
        @Parameters(index = "0", paramLabel = "RUN", converter = OptionTypes.Name.class, description = "The run's id.")
        String run = "";

        @Parameters(
                index = "1",
                paramLabel = "AGENT",
                arity = "0..1",
                converter = OptionTypes.Name.class,
                description = "Default: the winner.")
        @Nullable
        String agent;

        Run find(ServerConnection connection) {
            return connection.first(client -> client.run(run));
        }
    }

    @Command(
            name = "diff",
            description = {
                "Show the winner's changes as a patch.",
                "Of an agent that is still at work, it shows those so far."
            },
            footerHeading = "%nExamples:%n",
            footer = {"  conclave diff nightly-42", "  conclave diff nightly-42 agent-3 > other.patch"})
    public static final class Diff implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final Choice choice = new Choice();

        @Override
        public Integer call() throws IOException {
            ProcessEnvironment process = locations.process();
            var connection = new ServerConnection(locations);
            Run run = choice.find(connection);
            if (process.outIsTerminal()) {
                var patch = new ByteArrayOutputStream();
                RunChanges.write(connection.client(), run, choice.agent, patch);
                process.print(PatchView.lines(patch.toString(UTF_8), process.outStyle()));
            } else {
                // A patch is bytes in the encodings of its files, which a writer would alter.
                RunChanges.write(connection.client(), run, choice.agent, System.out);
            }
            return !process.outIsTerminal() && System.out.checkError() ? CommandFailure.FAILED : 0;
        }
    }

    @Command(
            name = "apply",
            description = {
                "Put the winner's changes into the current checkout.",
                "It changes files only, commits nothing, and changes nothing at all where your own work is in the way."
            },
            footerHeading = "%nExample:%n",
            footer = "  conclave apply nightly-42")
    public static final class Apply implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final Choice choice = new Choice();

        @Option(names = "--repo", paramLabel = "PATH", description = "The checkout. Default: the current one.")
        Path folder = Path.of(".");

        @Override
        public Integer call() throws IOException {
            ProcessEnvironment process = locations.process();
            LocalRepository repository = locations.repositoryAround(folder);
            var connection = new ServerConnection(locations);
            Run run = choice.find(connection);
            AgentPatch patch = AgentPatch.of(run, choice.agent);
            try (var scratch = Scratch.create()) {
                Path file = download(connection.client(), patch.artifact(), scratch);
                for (Agent.Artifact earlier : RunChanges.ancestors(connection.client(), run)) {
                    Optional<Path> rest = earlier.equals(patch.artifact())
                            ? Optional.empty()
                            : repository.stepBetween(download(connection.client(), earlier, scratch), file, scratch);
                    if (rest.isPresent()) {
                        file = rest.get();
                        break;
                    }
                }
                String changes = "the changes of " + patch.agent().name();
                if (repository.apply(file)) {
                    process.print(List.of(SafeText.line("Applied " + changes + " to " + repository.top() + ":")));
                    process.print(patch.agent().filesChanged().stream()
                            .map(path -> "  " + SafeText.line(path))
                            .toList());
                } else {
                    process.print(List.of(SafeText.line(repository.top() + " has " + changes + " already.")));
                }
            }
            return 0;
        }
    }

    private static Path download(ConclaveClient client, Agent.Artifact patch, Scratch scratch) throws IOException {
        Path file = Files.createTempFile(scratch.folder(), "changes", ".patch");
        try (InputStream content = client.artifact(patch.sha256())) {
            // Half a patch can be a valid one.
            if (Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING) != patch.bytes()) {
                throw new CommandFailure(
                        CommandFailure.FAILED, "Nothing was changed: the patch did not arrive whole. Try again.");
            }
        }
        return file;
    }
}
