package dev.conclave.gateway.policy;

import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.hosts.HostRule;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. */
public record Destination(HostName host, int port) {
    private static final Pattern AUTHORITY = Pattern.compile("(\\[[^]]*]|[^:@]+)(?::([1-9][0-9]{0,4}))?");

    /**
     * Reads {@code host} or {@code host:port}.
     *
     * @throws IllegalArgumentException for anything else
     */
    public static Destination parse(String authority, int defaultPort) {
        Matcher form = AUTHORITY.matcher(authority);
        if (form.matches()) {
            int port = form.group(2) == null ? defaultPort : Integer.parseInt(form.group(2));
            if (port <= 65_535) {
                return new Destination(HostName.parse(form.group(1)), port);
            }
        }
        // It is not quoted, since a password may stand in it.
        throw new IllegalArgumentException(
                "the host must be written as HOST or HOST:PORT, with a port from 1 to 65535 and no user name");
    }

    /** The narrowest allowlist entry that admits it. */
    public HostRule entry() {
        return new HostRule(host, false, port == 80 || port == 443 ? null : port);
    }

    /** Whether it names the asker's own machine, with no lookup. */
    public boolean isLoopback() {
        return host.address()
                .map(InetAddress::isLoopbackAddress)
                .orElse(host.value().equals("localhost"));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
