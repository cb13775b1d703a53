package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.conclave.standalone.Main;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** What the commands say of themselves: their examples, and their completion in a real shell. */
@ExtendWith(SharedServer.Resolver.class)
class HelpTest {
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|(\\S+)");

    static Stream<String> commands() {
        return below(Main.commandLine()).map(command -> command.getCommandSpec().qualifiedName());
    }

    @ParameterizedTest
    @MethodSource("commands")
    void shouldGiveExamplesThatParse(String name) {
        CommandLine command = below(Main.commandLine())
                .filter(one -> one.getCommandSpec().qualifiedName().equals(name))
                .findFirst()
                .orElseThrow();
        List<String> examples = Stream.of(
                        command.getCommandSpec().usageMessage().footer())
                .map(String::formatted)
                .filter(line -> line.startsWith("  ") && line.contains("conclave "))
                .toList();

        assertThat(examples).as("the examples of %s", name).anyMatch(example -> example.contains(name));
        for (String example : examples) {
            assertThat(command.getUsageMessage(CommandLine.Help.Ansi.OFF))
                    .as("an example is shown on one line")
                    .containsPattern("Examples?:")
                    .contains(example + "\n");
            assertThatCode(() -> Main.commandLine().parseArgs(argumentsOf(example)))
                    .as(example)
                    .doesNotThrowAnyException();
        }
    }

    @ParameterizedTest
    @CsvSource({"bash, --norc", "zsh, -f"})
    void shouldCompleteCommandsOptionsAndFiles(String shell, String flag, SharedServer server) throws IOException {
        server.user.write("panel-of-five.yaml", "");
        try (var tmux = new Tmux(server.user, server.user.folder(), shell + " " + flag)) {
            tmux.type("source <(conclave completion " + shell + "); echo loa''ded");
            tmux.await("^loaded");

            tmux.press("conclave she", "Tab", "--max-c", "Tab");
            tmux.await("conclave shell --max-cost");
            tmux.press("C-u", "conclave aud", "Tab", "ver", "Tab");
            tmux.await("conclave audit verify");
            tmux.press("C-u", "conclave run panel-of", "Tab");
            tmux.await("conclave run panel-of-five.yaml");
        }
    }

    private static Stream<CommandLine> below(CommandLine command) {
        return Stream.concat(
                Stream.of(command),
                command.getSubcommands().values().stream().distinct().flatMap(HelpTest::below));
    }

    /** The words after {@code conclave}, up to where the shell would take over. */
    private static String[] argumentsOf(String example) {
        return WORD.matcher(example.substring(example.indexOf("conclave ")))
                .results()
                .skip(1)
                .takeWhile(word -> !word.group().matches("[|<>&;#]+"))
                .map(word -> word.group(3) != null
                        ? word.group()
                        : word.group().substring(1, word.group().length() - 1))
                .toArray(String[]::new);
    }
}
