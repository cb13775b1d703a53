package dev.conclave.gateway.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.schemas.Policy;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressPolicyTest {
    @ParameterizedTest
    @ValueSource(
            strings = {"1.1.1.1", "172.32.0.1", "100.128.0.1", "223.255.255.255", "2606:4700::1", "64:ff9b::1.1.1.1"})
    void shouldPermitPublicAddresses(String address) {
        assertThat(permitted(List.of(), address)).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.0.0.0",
                "10.1.2.3",
                "100.100.100.200",
                "127.0.0.2",
                "168.63.129.16",
                "169.254.169.254",
                "172.31.255.255",
                "192.168.0.1",
                "198.19.0.1",
                "224.0.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "::ffff:10.0.0.1",
                "::10.0.0.1",
                "64:ff9b::192.168.0.1",
                "2002:a00:1::",
                "2001::1",
                "fd00:ec2::254",
                "fe80::1",
                "ff02::1"
            })
    void shouldRefuseAllOthers(String address) {
        assertThat(permitted(List.of(), address)).isEmpty();
    }

    @Test
    void shouldKeepOnlyThePrivateAddressesThatAreGranted() {
        assertThat(permitted(List.of("10.1.0.0/16"), "10.2.0.1", "10.1.255.255", "::1", "1.1.1.1"))
                .containsExactly("10.1.255.255", "1.1.1.1");
    }

    private static List<String> permitted(List<String> ranges, String... addresses) {
        Policy policy = Policy.newBuilder()
                .setProfile("default")
                .setNetworkMode("public")
                .setAllowPrivate(ranges)
                .build();
        return AddressPolicy.permitted(
                        policy, Stream.of(addresses).map(InetAddress::ofLiteral).toList())
                .stream()
                .map(InetAddress::getHostAddress)
                .toList();
    }
}
