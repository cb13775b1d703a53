package dev.conclave.gateway.policy;

import dev.conclave.kit.hosts.AddressRange;
import dev.conclave.schemas.Policy;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Which of an allowed host's addresses may be dialled. */
public final class AddressPolicy {
    private static final List<AddressRange> ROUTABLE = ranges("0.0.0.0/0", "2000::/3");

    /** The special-purpose ranges, and the one public address on which Azure serves each machine's own settings. */
    private static final List<AddressRange> SPECIAL = ranges(
            "0.0.0.0/8",
            "10.0.0.0/8",
            "100.64.0.0/10",
            "127.0.0.0/8",
            "168.63.129.16/32",
            "169.254.0.0/16",
            "172.16.0.0/12",
            "192.0.0.0/24",
            "192.0.2.0/24",
            "192.88.99.0/24",
            "192.168.0.0/16",
            "198.18.0.0/15",
            "198.51.100.0/24",
            "203.0.113.0/24",
            "224.0.0.0/3",
            "2001::/23",
            "2001:db8::/32",
            "2002::/16",
            "3fff::/20");

    private static final AddressRange NAT64 = AddressRange.parse("64:ff9b::/96");

    private AddressPolicy() {}

    /** The addresses that are public or within {@code allow_private}, in their order. */
    public static List<InetAddress> permitted(Policy policy, List<InetAddress> addresses) {
        return addresses.stream()
                .filter(address -> isPublic(address)
                        || policy.getAllowPrivate().stream()
                                .anyMatch(range -> AddressRange.parse(range).contains(address)))
                .toList();
    }

    public static PolicyDecision.Denied notPublic(Policy policy, Destination destination) {
        return new PolicyDecision.Denied(
                "address",
                destination + " is not allowed under the profile '" + policy.getProfile()
                        + "': its address is not public. Ask the operator to add its range to network.allow_private.");
    }

    public static PolicyDecision.Denied partOfPlatform(Destination destination) {
        return new PolicyDecision.Denied(
                "platform", destination + " is not allowed: it is a port of Conclave itself, which no rule opens.");
    }

    static boolean isPublic(InetAddress address) {
        if (NAT64.contains(address)) {
            int embedded = ByteBuffer.wrap(address.getAddress()).getInt(12);
            return isPublic(InetAddress.ofLiteral(Integer.toUnsignedString(embedded)));
        }
        return within(ROUTABLE, address) && !within(SPECIAL, address);
    }

    private static boolean within(List<AddressRange> ranges, InetAddress address) {
        return ranges.stream().anyMatch(range -> range.contains(address));
    }

    private static List<AddressRange> ranges(String... ranges) {
        return Stream.of(ranges).map(AddressRange::parse).toList();
    }
}
