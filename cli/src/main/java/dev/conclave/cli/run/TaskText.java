package dev.conclave.cli.run;

import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.runfile.InputFile;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** A task's words, which cost money to get wrong. */
final class TaskText {
    private TaskText() {}

    /** The task in a file, or on standard input for {@code -}. */
    static String read(String file, ProcessEnvironment process) {
        InputFile input =
                InputFile.read(file, process.in(), "Name the file with the task, or give its words with --task.");
        String text = input.text();
        if (text.indexOf('\0') >= 0 || text.startsWith("%PDF-")) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    input.name() + ": is not text. Say the task in words, and add the file with --attach.");
        }
        if (text.isBlank()) {
            throw new CommandFailure(
                    CommandFailure.INVALID, input.name() + ": is empty. Say what the agents are to do.");
        }
        return text.stripTrailing();
    }

    /** Stops a value of {@code --task} that other programs would take for a file. */
    static void checkLiteral(String task, ProcessEnvironment process) {
        if (task.equals(InputFile.STANDARD_INPUT)) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "--task takes the words themselves. To read standard input, use: --task-file -");
        }
        if (task.startsWith("@") && isFile(task.substring(1))) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    "--task takes the words themselves. To read that file, use: --task-file " + task.substring(1));
        }
        if (isFile(task)) {
            process.warn("The task is only the name of a file. To send what it holds, use: --task-file " + task);
        }
    }

    private static boolean isFile(String name) {
        try {
            return Files.isRegularFile(Path.of(name));
        } catch (InvalidPathException e) {
            return false;
        }
    }
}
