package dev.conclave.worker.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.worker.agent.FileNames;
import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A program to start.
 *
 * @param environment every variable that it gets
 * @param input its standard input, which is then closed. A {@link DuplexDialect} writes its own
 */
public record ProgramLaunch(List<String> command, Map<String, String> environment, String input) {
    /** Looks on the agent's own PATH, which {@code env} may have changed; Java would look on the worker's. */
    public Optional<Path> findProgram(Path directory) {
        String name = command.getFirst();
        String path = name.contains("/") ? "" : environment.getOrDefault("PATH", "/usr/local/bin:/usr/bin:/bin");
        for (String folder : path.split(":", -1)) {
            Path program = FileNames.resolve(FileNames.resolve(directory, folder), name);
            if (Files.isRegularFile(program) && Files.isExecutable(program)) {
                return Optional.of(program);
            }
        }
        return Optional.empty();
    }

    /** The command, with the whole path of its program. */
    public List<String> words(Path directory) {
        Path program = findProgram(directory)
                .orElseThrow(
                        () -> new SetupException(
                                "The program '" + command.getFirst()
                                        + "' is not in the sandbox, or is not executable. Check its name, or use an image that has it."));
        var words = new ArrayList<>(command);
        words.set(0, FileNames.text(program));
        return words;
    }

    Process start(Session session) throws IOException {
        Path inputFile = Files.write(session.scratch().resolve("stdin"), input.getBytes(UTF_8));
        return builder(session.directory(), session.scratch())
                .redirectInput(inputFile.toFile())
                .start();
    }

    /** All but the input. It may leave a script in the scratch folder. */
    public ProcessBuilder builder(Path folder, Path scratch) throws IOException {
        List<String> words = words(folder);
        String directory = FileNames.text(folder);

        var builder = new ProcessBuilder();
        builder.environment().clear();
        var foreign = new ArrayList<String>();
        environment.forEach((name, value) -> {
            if (FileNames.isAscii(name + value)) {
                builder.environment().put(name, value);
            } else {
                foreign.add(name + "=" + value);
            }
        });
        if (foreign.isEmpty() && FileNames.isAscii(directory + String.join("", words))) {
            builder.command(words).directory(new File(directory));
        } else {
            // With no locale, Java would pass a question mark for each character that is not ASCII.
            Path script = scratch.resolve("launch.sh");
            String lines = "cd " + quoted(List.of(directory)) + " && exec /usr/bin/env " + quoted(foreign) + " "
                    + quoted(words) + "\n";
            builder.command(
                    "/bin/sh", Files.write(script, lines.getBytes(UTF_8)).toString());
        }
        return builder;
    }

    private static String quoted(List<String> words) {
        return words.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
