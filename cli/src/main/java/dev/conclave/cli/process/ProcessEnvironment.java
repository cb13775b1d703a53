package dev.conclave.cli.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.display.Style;
import dev.conclave.client.JsonObject;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/**
 * What the process was started with.
 *
 * @param launcher the script that started it, if one did
 */
public record ProcessEnvironment(
        Map<String, String> environment,
        InputStream in,
        PrintWriter out,
        PrintWriter err,
        boolean outIsTerminal,
        boolean errIsTerminal,
        @Nullable Path launcher,
        Clock clock) {
    /** The root command, which hands the environment down to its subcommands. */
    public interface Holder {
        ProcessEnvironment process();
    }

    /** The environment of the command line that a command is part of. */
    public static ProcessEnvironment of(CommandSpec command) {
        return command.root().userObject() instanceof Holder root ? root.process() : ofProcess();
    }

    public static ProcessEnvironment ofProcess() {
        String launcher = System.getProperty("conclave.launcher");
        boolean capable = !"dumb".equals(System.getenv("TERM"));
        return new ProcessEnvironment(
                System.getenv(),
                System.in,
                new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8),
                new PrintWriter(new FileOutputStream(FileDescriptor.err), true, UTF_8),
                capable && isTerminal(1),
                capable && isTerminal(2),
                launcher == null ? null : Path.of(launcher),
                Clock.systemUTC());
    }

    /** The value of an environment variable. An empty one counts as not set. */
    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }

    /** Whether someone can read a question on standard error, and type the answer. A job in the background cannot. */
    public boolean isInteractive() {
        return errIsTerminal && in.equals(System.in) && isTerminal(0) && isInForeground();
    }

    public Style outStyle() {
        return Style.of(outIsTerminal, environment);
    }

    public Style errStyle() {
        return Style.of(errIsTerminal, environment);
    }

    /** Prints lines that are already safe to show. */
    public void print(List<String> lines) {
        lines.forEach(line -> out.append(line).append('\n'));
        out.flush();
    }

    public void printJson(JsonObject json) {
        print(List.of(SafeText.json(json.toPrettyString())));
    }

    public void note(String text) {
        err.println(errStyle().dim(SafeText.line(text)));
    }

    public void warn(String text) {
        err.println(errStyle().caution("Warning: ") + SafeText.line(text));
    }

    /** The JDK can only tell whether input and output both are terminals, and nothing of standard error. */
    @SuppressWarnings("SystemConsoleNull") // It is null again since Java 25.
    private static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty") || device.equals("/dev/console");
        } catch (IOException e) {
            Console console = System.console();
            return console != null && console.isTerminal();
        }
    }

    /** In {@code stat}, the third field after the name is the process's group, and the sixth that which has the terminal. */
    private static boolean isInForeground() {
        try {
            String stat = Files.readString(Path.of("/proc/self/stat"));
            List<String> fields =
                    List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1));
            return fields.get(2).equals(fields.get(5));
        } catch (IOException noProcFolder) {
            return true;
        }
    }
}
