package dev.conclave.cli;

import static org.assertj.core.api.Assertions.assertThat;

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
                assertThat(answer(surroundings -> Cli.commandLineFor(name, surroundings), name, option))
                        .contains("conclave " + name)
                        .isEqualTo(answer(Cli::commandLine, name, option));
            }
        }
    }

    @Test
    void shouldBuildOnlyTheSubcommandThatIsNamed() {
        assertThat(Cli.commandLineFor("runs", Surroundings.ofProcess()).getSubcommands())
                .containsOnlyKeys("runs");
    }

    private static String answer(Function<Surroundings, CommandLine> command, String... arguments) {
        var text = new StringWriter();
        var writer = new PrintWriter(text);
        int status = command.apply(new Surroundings(
                        Map.of(), InputStream.nullInputStream(), writer, writer, false, false, null, Clock.systemUTC()))
                .execute(arguments);
        return status + " " + text;
    }
}
