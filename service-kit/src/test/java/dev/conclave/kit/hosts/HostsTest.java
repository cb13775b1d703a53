package dev.conclave.kit.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostsTest {
    private static final List<String> NAMES = List.of("test", "a.test", "ba.test", "b.a.test");

    @ParameterizedTest
    @CsvSource({
        "Docs.Example.test., docs.example.test",
        "' *.Example.test:8443 ', *.example.test:8443",
        "bücher.test, xn--bcher-kva.test",
        "my_host, my_host",
        "10.0.0.1:80, 10.0.0.1:80",
        "[::1]:80, [0:0:0:0:0:0:0:1]:80",
        "[::ffff:10.0.0.1], 10.0.0.1",
        "preset:maven, preset:maven"
    })
    void shouldNormaliseAnEntry(String written, String normal) {
        assertThat(HostEntries.normalise(written)).isEqualTo(normal);
    }

    @ParameterizedTest
    @CsvSource({
        "https://api.example.test/v1, write 'api.example.test'",
        "a.*.test, not a host entry",
        "a.test:0, from 1 to 65535",
        "a.test:65536, from 1 to 65535",
        "*.10.0.0.1, before an address",
        "a..test, not a host name",
        "-a.test, not a host name",
        "127.1, not a host name",
        "010.0.0.1, not a host name",
        "0x7f000001, not a host name",
        "256.0.0.1, not a host name",
        "[fe80::1%eth0], not a host name",
        "preset:mavn, maven"
    })
    void shouldRefuseAnEntryAndSayWhatToWrite(String written, String hint) {
        assertThatThrownBy(() -> HostEntries.normalise(written))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(hint);
    }

    @ParameterizedTest
    @ValueSource(strings = {"maven", "npm", "pypi", "apt", "go", "crates", "github-downloads"})
    void shouldNotOpenTheForgeByAPreset(String name) {
        assertThat(HostEntries.rulesOf("preset:" + name))
                .isNotEmpty()
                .noneMatch(rule -> rule.matches(HostName.parse("github.com"), 443))
                .noneMatch(rule -> rule.matches(HostName.parse("api.github.com"), 443));
    }

    @ParameterizedTest
    @CsvSource({
        "10.1.0.0/16, 10.1.255.255, true",
        "10.1.0.0/16, 10.2.0.0, false",
        "0.0.0.0/0, ::1, false",
        "fd00::/8, fdff::1, true"
    })
    void shouldKnowTheAddressesOfARange(String range, String address, boolean contained) {
        assertThat(AddressRange.parse(range).contains(InetAddress.ofLiteral(address)))
                .isEqualTo(contained);
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.1", "10.0.0.0/33", "a.test/8"})
    void shouldRefuseWhatIsNoRange(String text) {
        assertThatThrownBy(() -> AddressRange.parse(text)).hasMessageContaining("CIDR");
    }

    @Property(seed = "40", tries = 500)
    void shouldCoverExactlyTheRulesThatMatchNothingMore(
            @ForAll("rules") HostRule wide, @ForAll("rules") HostRule narrow) {
        boolean matchesMore = NAMES.stream()
                .flatMap(name -> Stream.of(name, "other." + name))
                .map(HostName::parse)
                .anyMatch(host -> IntStream.of(80, 443, 8443)
                        .anyMatch(port -> narrow.matches(host, port) && !wide.matches(host, port)));

        assertThat(wide.covers(narrow)).isEqualTo(!matchesMore);
        assertThat(HostRule.parse(wide.toString())).isEqualTo(wide);
    }

    @Provide
    Arbitrary<HostRule> rules() {
        return Combinators.combine(Arbitraries.of("", "*."), Arbitraries.of(NAMES), Arbitraries.of("", ":443", ":8443"))
                .as((star, name, port) -> HostRule.parse(star + name + port));
    }
}
