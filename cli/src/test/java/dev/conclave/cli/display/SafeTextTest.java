package dev.conclave.cli.display;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.client.JsonObject;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class SafeTextTest {
    @Test
    void shouldDropEscapeSequencesAndKeepTheText() {
        assertThat(SafeText.block("\033[31mré\033[0m\033]0;title\007\td\r\n🙂\rx\b"))
                .isEqualTo("ré\td\n🙂\nx\uFFFD");
    }

    @Test
    void shouldCutALineBetweenCharacters() {
        assertThat(SafeText.line(" a\n\tb ", 3)).isEqualTo("a b");
        assertThat(SafeText.line("🙂🙂🙂🙂", 3)).isEqualTo("🙂🙂…");
    }

    @Property(seed = "7", tries = 300)
    void shouldLetNoControlThrough(@ForAll("unruly") String text) {
        String controls = "[\\x00-\\x08\\x0b-\\x1f\\x7f-\\x9f\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}]";
        var object = JsonObject.empty().with("text", text);
        String json = SafeText.json(object.toPrettyString());

        assertThat(SafeText.block(text)).doesNotContainPattern(controls);
        assertThat(SafeText.line(text, 10)).doesNotContainPattern(controls).doesNotContain("\n");
        assertThat(json).doesNotContainPattern(controls);
        assertThat(JsonObject.parse(json)).isEqualTo(object);
    }

    @Provide
    Arbitrary<String> unruly() {
        return Arbitraries.strings()
                .withChars("\033[]\\;2Jm\007\r\n\0\177é")
                .withChars((char) 0x9b, (char) 0x202e, (char) 0x2066)
                .ofMaxLength(30);
    }
}
