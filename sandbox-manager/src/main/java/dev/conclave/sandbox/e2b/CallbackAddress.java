package dev.conclave.sandbox.e2b;

import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.sandbox.backend.SandboxException;
import dev.conclave.sandbox.backend.UplinkVariables;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Map;

/**
 * How a remote worker reaches this node.
 *
 * @param address the only one that its sandbox may connect to
 * @param variables what tells the worker of it
 */
record CallbackAddress(InetAddress address, Map<String, String> variables) {
    static CallbackAddress to(TlsSettings tls) {
        InetAddress given = tls.address();
        InetAddress address = given == null ? lookUp(tls.host().value()) : given;
        return new CallbackAddress(address, UplinkVariables.of(tls, address));
    }

    /** The first that E2B could reach. On the node itself, its name often stands for a private address. */
    static InetAddress publicAmong(String host, InetAddress... addresses) {
        for (InetAddress address : addresses) {
            if (address instanceof Inet4Address
                    && !address.isLoopbackAddress()
                    && !address.isSiteLocalAddress()
                    && !address.isLinkLocalAddress()
                    && !address.isAnyLocalAddress()) {
                return address;
            }
        }
        throw new SandboxException("On this node, " + host
                + " has no public IPv4 address. Set tls.address to the one that E2B is to dial.");
    }

    private static InetAddress lookUp(String host) {
        try {
            return publicAmong(host, InetAddress.getAllByName(host));
        } catch (UnknownHostException e) {
            return publicAmong(host);
        }
    }
}
