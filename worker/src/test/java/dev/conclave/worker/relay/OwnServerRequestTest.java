package dev.conclave.worker.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OwnServerRequestTest {
    @Test
    void shouldAskTheServerAsAClientWithNoProxyWould() {
        assertThat(parse("POST http://[::1]:81?a HTTP/1.1\r\nConnection: keep-alive\r\nHost: [::1]\r\n\r\nx\r\n\r\ny"))
                .isEqualTo(new OwnServerRequest(
                        "[::1]", 81, "", "POST /?a HTTP/1.1\r\nHost: [::1]\r\nConnection: close\r\n\r\nx\r\n\r\ny"));
        assertThat(parse("CONNECT sandbox:443 HTTP/1.0\r\n\r\nhello"))
                .isEqualTo(new OwnServerRequest("sandbox", 443, "HTTP/1.1 200 Connected\r\n\r\n", "hello"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET /policy", "GET http://sandbox.example.test/", "GET http://localhost@example.test/"})
    void shouldLeaveOtherRequestsToTheGateway(String line) {
        assertThat(parse(line + " HTTP/1.1\r\n\r\n")).isNull();
    }

    private static OwnServerRequest parse(String start) {
        return OwnServerRequest.parse(UTF_8.encode(start));
    }
}
