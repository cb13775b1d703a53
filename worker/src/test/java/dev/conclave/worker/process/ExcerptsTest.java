package dev.conclave.worker.process;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ExcerptsTest {
    @Test
    void shouldNeverKeepPartOfAWord() {
        assertThat(Excerpts.head("key sk-abcdef end", 8)).isEqualTo("key…");
        assertThat(Excerpts.tail("key sk-abcdef end", 8)).isEqualTo("…end");
    }
}
