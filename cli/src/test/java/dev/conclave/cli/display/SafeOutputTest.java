package dev.conclave.cli.display;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class SafeOutputTest {
    @Test
    void shouldDropASequenceAndKeepACharacterThatComeInPieces() throws IOException {
        var terminal = new ByteArrayOutputStream();

        try (var output = new SafeOutput(terminal)) {
            for (byte unit : "\033]52;c;aGk=\007é\033[2J\nrest".getBytes(UTF_8)) {
                output.write(unit);
            }
            assertThat(terminal.toString(UTF_8)).isEqualTo("é\n");
        }

        assertThat(terminal.toString(UTF_8)).isEqualTo("é\nrest");
    }
}
