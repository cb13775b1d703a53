package dev.conclave.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.testing.TestTools;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Types the tutorial into one shell, from where the product is built up to where it needs a key. */
class TutorialTest {
    @Test
    void shouldPrintWhatTheTutorialShows() throws IOException {
        String page = Files.readString(TestTools.checkout().resolve("docs/start/tutorial.md"));
        String steps = page.substring(page.indexOf("## Ask a panel"), page.indexOf("## Use real models"));
        try (var user = new Installation("")) {
            String printed =
                    user.shell(String.join("", blocks("sh", steps))).succeeded().out();

            assertThat(printed)
                    .containsSubsequence(blocks("text", steps))
                    .contains("Dissent\n  • by-lines: 4")
                    .containsPattern("mender +won")
                    .containsPattern("guesser +failed check")
                    .containsPattern("cheater +failed check");
        }
    }

    private static List<String> blocks(String language, String text) {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
