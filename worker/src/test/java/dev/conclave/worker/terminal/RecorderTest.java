package dev.conclave.worker.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.worker.Fixture;
import dev.conclave.worker.agent.AgentMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecorderTest {
    private static final Size SMALL = new Size(4, 10);

    /** In the table, {@code ^} is Escape, {@code /} a new line, {@code <} a return and {@code #} a backspace. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            colours           | ^[1;31mred^[0m plain/                     | red plain
            a title           | ^]0;title^\\text/                         | text
            an edited command | $ lx#^[Ks -a###^[1@x/                     | $ lsx -a
            a progress bar    | 10%<50%<100%/                             | 100%
            a long line       | 0123456789abcdefghijABCDEFGHIJ0123456789x/ | 0123456789abcdefghijABCDEFGHIJ0123456789x
            readline's wrap   | 0123456789 <abc/                          | 0123456789abc
            moves for spaces  | a^[2Cb^[7Gc/                              | a  b  c
            a redrawn line    | one/wait/^[1A^[2Kdone/                    | one/done
            a clear           | secret/^[H^[2Jafter/                      | secret/after
            another screen    | a/^[?1049h^[2;1Hvim^[?1049lb/             | a//vim/b
            a blank line      | a//b/c/d/e/                               | a//b/c/d/e
            no last new line  | é€ half                                   | é€ half
            a region          | ^[4;1Hbar^[1;2r^[2;1Hx/y/z                | x/y/z/bar
            """)
    void shouldRecordWhatAPersonSaw(String name, String output, String expected) {
        String bytes = output.replace("^", "\033")
                .replace("/", "\r\n")
                .replace('<', '\r')
                .replace('#', '\b');

        assertThat(String.join("\n", recorded(bytes)).strip()).isEqualTo(expected.replace('/', '\n'));
    }

    @Test
    void shouldKeepEveryLineInFewMessages() {
        String lines = IntStream.range(0, 20_000).mapToObj(Integer::toString).collect(Collectors.joining("\n"));

        List<String> messages = recorded(lines.replace("\n", "\r\n"));

        assertThat(String.join("\n", messages)).isEqualTo(lines);
        assertThat(messages).hasSizeLessThan(100);
    }

    @Test
    void shouldGiveEachLineOfAPrivateKeyAMessage() {
        assertThat(recorded("a\r\n-----BEGIN PRIVATE KEY-----\r\nAAAA\r\nBBBB\r\n-----END PRIVATE KEY-----\r\n"))
                .containsSubsequence("-----BEGIN PRIVATE KEY-----", "AAAA", "BBBB");
    }

    @Test
    void shouldTellALineOnceAndNotWhileItIsTyped() {
        var lines = new ArrayList<String>();
        var screen = new Screen(SMALL, lines::add);
        var escapes = new Escapes(screen);

        for (String part : List.of("done\r\n$ l", "s\r\n", "\033[2A\033[Jdone\r\n$ ls\r\n", "a\r\nb\r\nc\r\n")) {
            part.chars().forEach(c -> escapes.accept((char) c));
            screen.tellSettled();
        }

        assertThat(lines).containsExactly("done", "$ ls", "a", "b", "c");
    }

    @Test
    void shouldTakeAnyOutputAtAnySizeAndRecordNoControlCharacter() {
        var random = new Random(7);
        var fixture = new Fixture();
        try (var recorder = new Recorder(fixture, SMALL)) {
            for (int i = 0; i < 50_000; i++) {
                String sequence = "\033[" + random.nextInt(12) + (random.nextBoolean() ? ";" + random.nextInt(12) : "")
                        + (char) ('@' + random.nextInt(63));
                byte[] noise = new byte[random.nextInt(6)];
                random.nextBytes(noise);
                byte[] output = random.nextBoolean() ? noise : (sequence + "text\n").getBytes(UTF_8);
                recorder.accept(output, output.length);
                if (i % 50 == 0) {
                    recorder.resize(new Size(1 + random.nextInt(9), 1 + random.nextInt(9)));
                }
            }
        }

        assertThat(fixture.messages)
                .isNotEmpty()
                .noneMatch(message -> message.content().chars().anyMatch(c -> c != '\n' && Character.isISOControl(c)));
    }

    /** One byte at a time, which cuts every character and every sequence in two. */
    private static List<String> recorded(String output) {
        var fixture = new Fixture();
        try (var recorder = new Recorder(fixture, SMALL)) {
            for (byte unit : output.getBytes(UTF_8)) {
                recorder.accept(new byte[] {unit}, 1);
            }
        }
        return fixture.of(AgentMessage.Kind.TERMINAL).stream()
                .map(AgentMessage::content)
                .toList();
    }
}
