package dev.conclave.audit;

import dev.conclave.audit.tracing.TracingSettings;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * The sections {@code audit} and {@code tracing} of the configuration.
 *
 * @param port 0 for any free one
 * @param url where other services reach this one, if that is not where it listens
 * @param keyFile the signing key, if it is not the one in the home
 * @param retention how long rows are kept, if not for good
 */
public record AuditSettings(
        InetAddress bind,
        int port,
        Optional<URI> url,
        Optional<Path> keyFile,
        Optional<Duration> retention,
        Optional<TracingSettings> tracing) {

    static AuditSettings read(Value root) {
        Value audit = root.get("audit");
        InetAddress bind = audit.get("bind").parse(AuditSettings::address).orElse(InetAddress.ofLiteral("127.0.0.1"));
        Value url = audit.get("url");
        if (bind.isAnyLocalAddress() && !url.isPresent()) {
            url.problem("is required when audit.bind is every address; say where run-api reaches this service");
        }
        // The gateway acts on this one. It is read here so that it is a known key, and checked with the others.
        var _ = audit.get("model_bodies").flag(false);
        Value keyFile = audit.get("key_file");
        Optional<Path> key = Configuration.path(keyFile);
        key.filter(file -> !Files.isRegularFile(file))
                .ifPresent(file -> keyFile.problem(
                        file + " does not exist; make it with 'openssl genpkey -algorithm ed25519 -out FILE'"));
        return new AuditSettings(
                bind,
                audit.get("port").integer(0, 65_535).orElse(0),
                url.parse(AuditSettings::baseUrl),
                key,
                audit.get("retention_days").whole(1, 36_500).map(Duration::ofDays),
                TracingSettings.read(root.get("tracing")));
    }

    /** The address for the heartbeat, once the port is known. */
    String announcedUrl(int boundPort) {
        return url.map(URI::toString)
                .orElseGet(() -> "http://" + new HostName(bind.getHostAddress()) + ":" + boundPort);
    }

    private static InetAddress address(String text) {
        try {
            return InetAddress.ofLiteral(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("must be an IP address, such as 127.0.0.1 or 0.0.0.0", e);
        }
    }

    private static URI baseUrl(String text) {
        if (!text.matches("https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
            throw new IllegalArgumentException(
                    "must be a URL with no user or query, such as http://audit.internal:7071");
        }
        return URI.create(text.replaceFirst("/+$", ""));
    }
}
