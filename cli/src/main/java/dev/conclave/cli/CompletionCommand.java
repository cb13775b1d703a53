package dev.conclave.cli;

import static java.util.Objects.requireNonNull;

import dev.conclave.cli.process.ProcessEnvironment;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh.",
        footerHeading = "%nExamples:%n",
        footer = {"  conclave completion bash >> ~/.bash_completion", "  conclave completion zsh > ~/.conclave.zsh"})
final class CompletionCommand implements Runnable {
    enum Shell {
        bash,
        zsh
    }

    @Spec
    @Nullable
    CommandSpec command;

    @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh. One script serves both.")
    @Nullable
    Shell shell;

    @Override
    public void run() {
        CommandSpec root = requireNonNull(command).root();
        // picocli turns the names of files off, which are the best guess wherever it has none of its own.
        String script =
                AutoComplete.bash(root.name(), root.commandLine()).replace("compopt +o default", "compopt -o default");
        ProcessEnvironment.of(root).print(script.lines().toList());
    }
}
