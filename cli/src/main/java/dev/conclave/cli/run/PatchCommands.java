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
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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

        AgentPatch find(ServerConnection connection) {
            return AgentPatch.of(connection.first(client -> client.run(run)), agent);
        }
    }

    @Command(
            name = "diff",
            description = "Show the winner's changes as a patch.",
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
            AgentPatch patch = choice.find(connection);
            try (InputStream content =
                    connection.client().artifact(patch.artifact().sha256())) {
                if (process.outIsTerminal()) {
                    process.print(PatchView.lines(new String(content.readAllBytes(), UTF_8), process.outStyle()));
                } else {
                    // A patch is bytes in the encodings of its files, which a writer would alter.
                    content.transferTo(System.out);
                }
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
            AgentPatch patch = choice.find(connection);
            try (var scratch = Scratch.create();
                    InputStream content =
                            connection.client().artifact(patch.artifact().sha256())) {
                Path file = scratch.folder().resolve("changes.patch");
                // Half a patch can be a valid one.
                if (Files.copy(content, file) != patch.artifact().bytes()) {
                    throw new CommandFailure(
                            CommandFailure.FAILED, "Nothing was changed: the patch did not arrive whole. Try again.");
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
}
