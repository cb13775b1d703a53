package dev.conclave.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyboardTest {
    /** In the table, {@code ]} is Ctrl-] and {@code $} is Ctrl-D. */
    @ParameterizedTest
    @CsvSource({"true, ab]dc, ab, true", "true, a]x, a]x, false", "true, ]]d, ]d, false", "false, a]d, a]d$, false"})
    void shouldLeaveOnlyWhenAPersonAsks(boolean typed, String input, String passed, boolean left) {
        var keyboard =
                new Keyboard(new ByteArrayInputStream(input.replace(']', '\035').getBytes(UTF_8)), typed);
        var keys = new StringBuilder();

        keyboard.readInto(bytes -> {
            keys.append(new String(bytes, UTF_8).replace('\035', ']').replace('\004', '$'));
            if (keys.indexOf("$") >= 0) {
                Thread.currentThread().interrupt();
            }
        });

        assertThat(keys).hasToString(passed);
        assertThat(keyboard.left().isDone()).isEqualTo(left);
    }
}
