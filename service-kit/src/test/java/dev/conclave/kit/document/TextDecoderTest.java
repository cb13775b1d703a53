package dev.conclave.kit.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextDecoderTest {
    private static final String CLEAN = "task: Größe du café\nagents: []\n";

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
    void shouldReadUnicodeWithOrWithoutAMark(String charset) {
        String windows = CLEAN.replace("\n", "\r\n");

        assertThat(TextDecoder.decode(windows.getBytes(Charset.forName(charset)), "f"))
                .isEqualTo(CLEAN);
        assertThat(TextDecoder.decode(("\uFEFF" + windows).getBytes(Charset.forName(charset)), "f"))
                .isEqualTo(CLEAN);
    }

    @Test
    void shouldReadWesternAccents() {
        assertThat(TextDecoder.decode(CLEAN.getBytes(Charset.forName("windows-1252")), "f"))
                .isEqualTo(CLEAN);
    }

    @Test
    void shouldNotGuessAtOtherLegacyEncodings() {
        byte[] cyrillic = "id: a\ntask: Привет".getBytes(Charset.forName("windows-1251"));

        assertThatThrownBy(() -> TextDecoder.decode(cyrillic, "f"))
                .hasMessage("f:2: is not valid UTF-8; save it as UTF-8");
    }
}
