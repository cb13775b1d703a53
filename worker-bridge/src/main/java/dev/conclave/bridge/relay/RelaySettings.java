package dev.conclave.bridge.relay;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.tls.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The section {@code gateway_relay}: the TLS listener of the gateways that this node's sandboxes use.
 *
 * @param authorities those to trust; with none, the public ones
 */
public record RelaySettings(HostName host, int port, List<X509Certificate> authorities) {
    public static final String SECTION = "gateway_relay";

    /** Null without the section. */
    public static @Nullable RelaySettings read(Value section) {
        if (!section.isPresent()) {
            return null;
        }
        Value host = section.get("host");
        if (!host.isPresent()) {
            host.problem("is required; give the tls.host of the gateways");
        }
        return new RelaySettings(
                host.parse(HostName::parse).orElse(new HostName("")),
                section.get("port").integer(1, 65_535).orElse(7072),
                authoritiesIn(section.get("ca_file")));
    }

    private static List<X509Certificate> authoritiesIn(Value key) {
        Optional<Path> file = Configuration.path(key);
        try {
            return file.isEmpty() ? List.of() : Certificates.read(file.get());
        } catch (IOException e) {
            key.problem(String.valueOf(e.getMessage()));
            return List.of();
        }
    }
}
