package dev.conclave.runapi.webhooks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.document.Document;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhookTest {
    @ParameterizedTest
    @CsvSource({"1, , 1", "4, , 8", "400, , 3600", "1, 120, 120", "1, 999999, 3600", "2, soon, 2"})
    void shouldBackOff(int tries, String retryAfter, long seconds) {
        assertThat(WebhookSender.pauseAfter(tries, Optional.ofNullable(retryAfter), 0))
                .hasSeconds(seconds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {url: "http://127.0.0.1/hook"}                        | ci.secret
            {url: "http://127.0.0.1/hook", secret: "whsec_c2hvcnQ="} | 24 or more bytes
            {url: "ftp://hunter2@127.0.0.1", secret: "hunter2 !"} | http or https
            """)
    void shouldNameAFaultAndNoSecret(String entry, String fault) {
        assertThatThrownBy(
                        () -> Document.parse("ci: " + entry, "conclave.yaml", 8).read(Webhook::readAll))
                .hasMessageContaining(fault)
                .hasMessageNotContaining("hunter2");
    }
}
