package dev.conclave.bridge.calls;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * The section {@code exec} of the configuration: where a bridge listens for run-api.
 *
 * @param host the name or address by which run-api reaches it
 */
public record ExecSettings(InetSocketAddress bind, HostName host) {
    public static final ExecSettings LOOPBACK =
            new ExecSettings(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), new HostName("127.0.0.1"));

    public static ExecSettings read(Value exec) {
        InetAddress bind = exec.get("bind").parse(ExecSettings::address).orElse(LOOPBACK.bind.getAddress());
        Value host = exec.get("host");
        if (bind.isAnyLocalAddress() && !host.isPresent()) {
            host.problem("is required when exec.bind is every address; say by what name run-api reaches this bridge");
        }
        return new ExecSettings(
                new InetSocketAddress(bind, exec.get("port").integer(0, 65_535).orElse(0)),
                host.parse(HostName::parse).orElseGet(() -> new HostName(bind.getHostAddress())));
    }

    private static InetAddress address(String text) {
        return HostName.parse(text)
                .address()
                .orElseThrow(() -> new IllegalArgumentException("must be an IP address, such as 127.0.0.1 or 0.0.0.0"));
    }
}
