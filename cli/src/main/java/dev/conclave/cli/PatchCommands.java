package dev.conclave.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.checkout.LocalRepository;
import dev.conclave.cli.checkout.Scratch;
import dev.conclave.cli.display.PatchView;
import dev.conclave.cli.display.SafeText;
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
final class PatchCommands {
    private PatchCommands() {}

    static final class Choice {
        @Parameters(index = "0", paramLabel = "RUN", converter = Values.Name.class, description = "The run's id.")
        String run = "";

        @Parameters(
                index = "1",
                paramLabel = "AGENT",
                arity = "0..1",
                converter = Values.Name.class,
                description = "Default: the winner.")
        @Nullable
        String agent;

        Patch find(Connection connection) {
            return Patch.of(connection.first(client -> client.run(run)), agent);
        }
    }

    @Command(
            name = "diff",
            description = "Show the winner's changes as a patch.",
            footerHeading = "%nExamples:%n",
            footer = {"  conclave diff nightly-42", "  conclave diff nightly-42 agent-3 > other.patch"})
    static final class Diff implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final Choice choice = new Choice();

        @Override
        public Integer call() throws IOException {
            Surroundings surroundings = locations.surroundings();
            var connection = new Connection(locations);
            Patch patch = choice.find(connection);
            try (InputStream content =
                    connection.client().artifact(patch.artifact().sha256())) {
                if (surroundings.outIsTerminal()) {
                    surroundings.print(
                            PatchView.lines(new String(content.readAllBytes(), UTF_8), surroundings.outStyle()));
                } else {
                    // A patch is bytes in the encodings of its files, which a writer would alter.
                    content.transferTo(System.out);
                }
            }
            return !surroundings.outIsTerminal() && System.out.checkError() ? CommandFailure.FAILED : 0;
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
    static final class Apply implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final Choice choice = new Choice();

        @Option(names = "--repo", paramLabel = "PATH", description = "The checkout. Default: the current one.")
        Path folder = Path.of(".");

        @Override
        public Integer call() throws IOException {
            Surroundings surroundings = locations.surroundings();
            LocalRepository repository = locations.repositoryAround(folder);
            var connection = new Connection(locations);
            Patch patch = choice.find(connection);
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
                    surroundings.print(List.of(SafeText.line("Applied " + changes + " to " + repository.top() + ":")));
                    surroundings.print(patch.agent().filesChanged().stream()
                            .map(path -> "  " + SafeText.line(path))
                            .toList());
                } else {
                    surroundings.print(List.of(SafeText.line(repository.top() + " has " + changes + " already.")));
                }
            }
            return 0;
        }
    }
}
