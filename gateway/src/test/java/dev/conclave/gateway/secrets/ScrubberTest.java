package dev.conclave.gateway.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScrubberTest {
    private static final String SECRET = "key/key+\"0123";
    private static final Scrubber SCRUBBER =
            new Scrubber(List.of(new Secret(SECRET), new Secret("0123-tail"), new Secret("ollama")));

    @ParameterizedTest
    @ValueSource(
            strings = {SECRET, "key/key+\\\"0123", "key\\/key+\\\"0123", "key%2Fkey%2B%220123", "a2V5L2tleSsiMDEyMw"})
    void shouldMaskEachSpellingAndKeepTheLength(String spelling) {
        assertThat(SCRUBBER.scrub("é " + spelling + "."))
                .isEqualTo("é [redacted]" + "*".repeat(spelling.length() - 10) + ".");
    }

    @Test
    void shouldLeaveAShortPlaceholderAlone() {
        assertThat(SCRUBBER.scrub("ollama serves")).isEqualTo("ollama serves");
    }

    @Property(seed = "45", tries = 100)
    void shouldMaskTheSameWhereverChunksEnd(@ForAll @IntRange(min = 1, max = 60) int size) throws IOException {
        byte[] text = ("key/" + SECRET + "-tail é " + SECRET + SECRET + " key/k").getBytes(UTF_8);
        var chunks = new ArrayList<InputStream>();
        for (int at = 0; at < text.length; at += size) {
            chunks.add(new ByteArrayInputStream(text, at, size));
        }
        var out = new ByteArrayOutputStream();

        SCRUBBER.copy(new SequenceInputStream(Collections.enumeration(chunks)), out, _ -> {});

        assertThat(out.toByteArray()).isEqualTo(SCRUBBER.scrub(text));
        assertThat(out.toString(UTF_8)).doesNotContain("0123", "tail").endsWith(" key/k");
    }

    @Test
    void shouldHoldBackOnlyWhatMayStartASecret() throws IOException {
        var pieces = new ArrayList<Integer>();

        SCRUBBER.copy(
                new ByteArrayInputStream("event key/".getBytes(UTF_8)), OutputStream.nullOutputStream(), pieces::add);

        assertThat(pieces).containsExactly(6, 4);
    }
}
