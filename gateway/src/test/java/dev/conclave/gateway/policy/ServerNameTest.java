package dev.conclave.gateway.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.hosts.HostName;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerNameTest {
    private static final HostName ALLOWED = HostName.parse("docs.example.test");

    @ParameterizedTest
    @CsvSource({"Docs.Example.test, allowed", "other.example.test, denied", "127.0.0.1, allowed"})
    void shouldCompareTheNameInARealGreetingIfThereIsOne(String peer, String decision) throws Exception {
        assertThat(check(hello(peer)).orElseThrow().decision()).isEqualTo(decision);
    }

    @Property(seed = "44", tries = 20)
    void shouldFindTheNameHoweverTheGreetingIsSplit(@ForAll @IntRange(min = 1, max = 300) int size) throws Exception {
        byte[] hello = hello("other.example.test");
        byte[] split = inRecords(Arrays.copyOfRange(hello, 5, hello.length), size);

        assertThat(check(Arrays.copyOf(split, size))).isEmpty();
        assertThat(check(Arrays.copyOf(split, split.length - 1))).isEmpty();
        assertThat(check(split).orElseThrow().reason()).contains("other.example.test differs");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET / HTTP/1.1", "SSH-2.0", "\0\0\0\b"})
    void shouldPassOtherProtocols(String start) {
        assertThat(check(start.getBytes(UTF_8))).hasValue(new PolicyDecision.Allowed("not TLS"));
    }

    @Test
    void shouldPassAGreetingWithoutExtensions() {
        byte[] message = HexFormat.of().parseHex("01000029" + "0303" + "00".repeat(32) + "00" + "0002002f" + "0100");

        assertThat(check(inRecords(message, 100)).orElseThrow()).isInstanceOf(PolicyDecision.Allowed.class);
    }

    @Test
    void shouldDenyWhatCannotBeRead() {
        byte[] alertFirst = HexFormat.of().parseHex("15030300020100");
        byte[] tooShort = inRecords(HexFormat.of().parseHex("010000020303"), 100);
        byte[] endless = inRecords(Arrays.copyOf(new byte[] {1, 127}, ServerName.MAX_HELLO_BYTES), 16_000);

        assertThat(List.of(alertFirst, tooShort, endless))
                .allSatisfy(
                        bytes -> assertThat(check(bytes).orElseThrow().reason()).contains("could not be read"));
    }

    private static Optional<PolicyDecision> check(byte[] start) {
        return ServerName.check(ALLOWED, ByteBuffer.wrap(start));
    }

    private static byte[] hello(String peer) throws Exception {
        SSLEngine engine = SSLContext.getDefault().createSSLEngine(peer, 443);
        engine.setUseClientMode(true);
        ByteBuffer out = ByteBuffer.allocate(32 * 1024);
        engine.wrap(ByteBuffer.allocate(0), out);
        return Arrays.copyOf(out.array(), out.position());
    }

    private static byte[] inRecords(byte[] message, int size) {
        var records = new ByteArrayOutputStream();
        for (int at = 0; at < message.length; at += size) {
            int length = Math.min(size, message.length - at);
            records.writeBytes(new byte[] {22, 3, 3, (byte) (length >> 8), (byte) length});
            records.write(message, at, length);
        }
        return records.toByteArray();
    }
}
