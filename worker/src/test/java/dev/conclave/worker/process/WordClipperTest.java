package dev.conclave.worker.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WordClipperTest {
    @Test
    void shouldNeverKeepPartOfAWord() {
        assertThat(WordClipper.head("key sk-abcdef end", 8)).isEqualTo("key…");
        assertThat(WordClipper.tail("key sk-abcdef end", 8)).isEqualTo("…end");
    }
}
