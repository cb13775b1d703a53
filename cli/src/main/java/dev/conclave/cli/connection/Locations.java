package dev.conclave.cli.connection;

import static java.util.Objects.requireNonNull;

import dev.conclave.cli.checkout.LocalRepository;
import dev.conclave.cli.checkout.OwnFiles;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.server.LocalServer;
import dev.conclave.cli.server.ServerSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/**
 * A mixin that finds the home and the configuration file. Neither ever defaults to the working directory, since a
 * cloned repository must not set policy.
 */
public final class Locations {
    public static final int ORDER = 100;

    private static final String OPTION = "--config";

    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    @Option(
            names = OPTION,
            paramLabel = "FILE",
            order = ORDER,
            description = "The configuration file. Default: $CONCLAVE_CONFIG, else conclave.yaml in the home.")
    @Nullable
    Path config;

    /** The folder with all state, as an absolute path. It may not exist yet. */
    public Path home() {
        ProcessEnvironment process = process();
        Path home = process.variable("CONCLAVE_HOME")
                .map(Path::of)
                .orElseGet(() -> dataFolder(process).resolve("conclave"))
                .toAbsolutePath()
                .normalize();
        if (Files.exists(home) && !Files.isDirectory(home)) {
            throw new CommandFailure(CommandFailure.INVALID, home + " is not a folder. Set CONCLAVE_HOME to one.");
        }
        return home;
    }

    /**
     * The configuration file, as an absolute path. Only the default one may be missing.
     *
     * @throws CommandFailure if a file was named and is not there
     */
    public Path configFile() {
        Optional<Path> named = namedConfigFile();
        if (named.isPresent() && (Files.notExists(named.get()) || Files.isDirectory(named.get()))) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    named.get() + ": " + (Files.isDirectory(named.get()) ? "is a folder" : "no such file")
                            + ". Name a configuration file in --config or CONCLAVE_CONFIG.");
        }
        return named.orElseGet(() -> home().resolve("conclave.yaml"));
    }

    public ProcessEnvironment process() {
        return ProcessEnvironment.of(requireNonNull(command));
    }

    public LocalRepository repositoryAround(Path folder) throws IOException {
        return LocalRepository.around(folder, process().environment(), new OwnFiles(home(), configFile()));
    }

    public LocalServer localServer() {
        ProcessEnvironment process = process();
        var setup = new ServerSetup(
                process.launcher(), home(), configFile(), namedConfigFile().isPresent(), process.environment());
        return new LocalServer(setup, process::note, process::warn);
    }

    /** Empty where it is the default one. */
    public Optional<Path> namedConfigFile() {
        return Optional.ofNullable(config)
                .or(this::namedBeforeCommand)
                .or(() -> process().variable("CONCLAVE_CONFIG").map(Path::of))
                .map(file -> file.toAbsolutePath().normalize());
    }

    private Optional<Path> namedBeforeCommand() {
        for (CommandSpec outer = requireNonNull(command).parent(); outer != null; outer = outer.parent()) {
            OptionSpec option = outer.findOption(OPTION);
            if (option != null && option.<Object>getValue() instanceof Path file) {
                return Optional.of(file);
            }
        }
        return Optional.empty();
    }

    private static Path dataFolder(ProcessEnvironment process) {
        return process.variable("XDG_DATA_HOME")
                .map(Path::of)
                .filter(Path::isAbsolute)
                .orElseGet(() -> Path.of(
                        process.variable("HOME").orElseGet(() -> System.getProperty("user.home")), ".local", "share"));
    }
}
