package dev.conclave.kit.tls;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code tls} section, which the bridge, the gateway and the sandbox manager of one node share. It names the key's
 * file and does not hold the key.
 *
 * @param host the public name that the certificate is for
 * @param address what remote sandboxes dial, where that is not what the host resolves to on this node
 * @param authorityFile what remote sandboxes trust in place of the public authorities
 */
public record TlsSettings(
        HostName host,
        @Nullable InetAddress address,
        InetAddress bind,
        int bridgePort,
        int gatewayPort,
        Path certificateFile,
        Path keyFile,
        @Nullable Path authorityFile) {
    public static final String SECTION = "tls";

    /** Empty without the section, and then nothing listens. */
    public static Optional<TlsSettings> of(Configuration configuration) {
        return configuration.read(Set.of(SECTION), TlsSettings::read);
    }

    /** Reports the section's faults, and those of the files that it names. Only a listener's service may call it. */
    public static void check(Value root) {
        Value tls = root.get(SECTION);
        read(root)
                .filter(_ -> tls.get("certificate_file").isPresent()
                        && tls.get("key_file").isPresent())
                .ifPresent(settings -> {
                    try {
                        TlsIdentity.load(settings.certificateFile, settings.keyFile);
                        Certificates.trustedFor(settings);
                    } catch (IOException e) {
                        tls.problem(String.valueOf(e.getMessage()));
                    }
                });
    }

    /** Reads the section from the root of the configuration. */
    public static Optional<TlsSettings> read(Value root) {
        Value tls = root.get(SECTION);
        if (!tls.isPresent()) {
            return Optional.empty();
        }
        var settings = new TlsSettings(
                required(tls.get("host")).parse(HostName::parse).orElse(new HostName("")),
                tls.get("address").parse(TlsSettings::ipv4).orElse(null),
                tls.get("bind").parse(TlsSettings::literal).orElse(InetAddress.ofLiteral("0.0.0.0")),
                tls.get("bridge_port").integer(1, 65_535).orElse(7071),
                tls.get("gateway_port").integer(1, 65_535).orElse(7072),
                Configuration.path(required(tls.get("certificate_file"))).orElse(Path.of("")),
                Configuration.path(required(tls.get("key_file"))).orElse(Path.of("")),
                Configuration.path(tls.get("ca_file")).orElse(null));
        if (settings.bridgePort == settings.gatewayPort) {
            tls.get("gateway_port").problem("is also the bridge_port; give each a port of its own");
        }
        return Optional.of(settings);
    }

    private static Value required(Value value) {
        if (!value.isPresent()) {
            value.problem("is required; give it a value");
        }
        return value;
    }

    private static InetAddress literal(String text) {
        return HostName.parse(text)
                .address()
                .orElseThrow(() -> new IllegalArgumentException("must be an address, not a name"));
    }

    private static InetAddress ipv4(String text) {
        if (literal(text) instanceof Inet4Address address && !address.isAnyLocalAddress()) {
            return address;
        }
        throw new IllegalArgumentException("must be this node's public IPv4 address, such as 203.0.113.7");
    }
}
