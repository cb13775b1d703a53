package dev.conclave.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.cli.process.ProcessEnvironment;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class CliTest {
    @Test
    void shouldAnswerAlikeWithOneSubcommandAndWithAll() {
        var names = Cli.commandLine().getSubcommands().keySet();
        assertThat(names).contains("runs");
        for (String name : names) {
            for (String option : List.of("--help", "-h", "--no-such-option")) {
                assertThat(answer(process -> Cli.commandLineFor(name, process), name, option))
                        .contains("conclave " + name)
                        .isEqualTo(answer(Cli::commandLine, name, option));
            }
        }
    }

    @Test
    void shouldBuildOnlyTheSubcommandThatIsNamed() {
        assertThat(Cli.commandLineFor("runs", ProcessEnvironment.ofProcess()).getSubcommands())
                .containsOnlyKeys("runs");
    }

    private static String answer(Function<ProcessEnvironment, CommandLine> command, String... arguments) {
        var text = new StringWriter();
        var writer = new PrintWriter(text);
        int status = command.apply(new ProcessEnvironment(
                        Map.of(), InputStream.nullInputStream(), writer, writer, false, false, null, Clock.systemUTC()))
                .execute(arguments);
        return status + " " + text;
    }
}
