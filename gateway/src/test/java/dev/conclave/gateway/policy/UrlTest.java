package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
    @ParameterizedTest
    @CsvSource({
        "HTTP://Docs.Example.test.:80, http://docs.example.test/",
        "https://a.test:443/x?q={1}#part, https://a.test/x?q={1}",
        "https://a.test:80?q, https://a.test:80/?q",
        "http://[::1]:8080/, http://[0:0:0:0:0:0:0:1]:8080/",
        "http://bücher.test/, http://xn--bcher-kva.test/"
    })
    void shouldNormalise(String written, String normal) {
        assertThat(Url.parse(written)).hasToString(normal);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ftp://a.test/",
                "/path",
                "http://a.test/a b",
                "http://user:hunter2@a.test/",
                "http://a.test:0/",
                "http://a.test:65536/",
                "http:///",
                "http://0x7f.1/",
                "http://a.test\\.b.test/"
            })
    void shouldRefuseWhatServersReadDifferently(String written) {
        assertThatThrownBy(() -> Url.parse(written))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @CsvSource({"localhost, true", "127.0.0.1, true", "[::1], true", "10.0.0.1, false", "localhost.test, false"})
    void shouldKnowLoopbackWithoutALookup(String host, boolean loopback) {
        assertThat(Destination.parse(host, 80).isLoopback()).isEqualTo(loopback);
    }
}
