package dev.conclave.sandbox.e2b;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.text.Json;
import dev.conclave.sandbox.backend.SandboxException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the backend decides without a connection. */
class AddressesAndRepliesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {}                                        | null            | https://49983-i7.e2b.app
            {}                                        | "eu.example"    | https://49983-i7.eu.example
            {api_url: "https://api.own.example/"}     | null            | https://49983-i7.own.example
            {sandbox_url: "https://sandbox.example"}  | "eu.example"    | https://sandbox.example
            """)
    void shouldFindASandboxsDaemon(String section, String domain, String url) {
        Vm vm = Vm.of(Json.MAPPER.readTree("{\"sandboxID\": \"i7\", \"domain\": " + domain + "}"));

        assertThat(settings(section).envdUrl(vm)).hasToString(url);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"http://api.example", "api.example", "https://me:secret@api.example", "https://a.example?b"})
    void shouldRefuseAnAddressThatIsNoPlaceForAKey(String url) {
        assertThatThrownBy(() -> settings("{api_url: '" + url + "'}")).hasMessageContaining("must be https://HOST");
    }

    @Test
    void shouldRefuseAnIdThatWouldChangeAnAddress() {
        assertThatThrownBy(() -> Vm.of(Json.MAPPER.readTree("{\"sandboxID\": \"a.example/b\"}")))
                .hasMessageContaining("names no sandbox");
    }

    @Test
    void shouldGiveSandboxesOnlyAPublicAddressOfTheNode() {
        InetAddress inside = InetAddress.ofLiteral("10.0.0.5");
        InetAddress outside = InetAddress.ofLiteral("203.0.113.7");

        assertThat(CallbackAddress.publicAmong("node", InetAddress.ofLiteral("2001:db8::1"), inside, outside))
                .isEqualTo(outside);
        assertThatThrownBy(() -> CallbackAddress.publicAmong("node", inside, InetAddress.ofLiteral("127.0.1.1")))
                .hasMessageContaining("Set tls.address");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0           | {"event": {"start": {"pid": 1}}}                     | broke off
            0           | {"error": {"code": "internal", "message": "no cwd"}} | no cwd
            0           | {"event": {"data": {"stdout": "?"}}}                 | cannot be read
            0           | <html>                                               | cannot be read
            2000000000  | {}                                                   | cannot be read
            -7          | {}                                                   | cannot be read
            """)
    void shouldTakeNoResultFromABrokenStream(int lengthOffBy, String message, String fault) {
        byte[] json = message.getBytes(UTF_8);
        byte[] stream = ByteBuffer.allocate(5 + json.length)
                .put((byte) 0)
                .putInt(json.length + lengthOffBy)
                .put(json)
                .array();

        assertThatThrownBy(() -> Envd.resultOf(stream))
                .isInstanceOf(SandboxException.class)
                .hasMessageContaining(fault);
    }

    private static E2bSettings settings(String section) {
        return Document.parse("e2b: " + section, "conclave.yaml", 8).read(E2bSettings::read);
    }
}
