package dev.conclave.sandbox.e2b;

import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.sandboxes.BackendKind;
import java.net.InetAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The {@code e2b} section of the configuration.
 *
 * @param sandboxUrl one address for every sandbox's daemon, in place of a host name for each
 * @param lease how far E2B's own time-out is kept ahead, and so how long a sandbox outlives its manager
 */
record E2bSettings(URI apiUrl, @Nullable URI sandboxUrl, Duration lease) {
    static final String SECTION = BackendKind.E2B.alias();

    /** Reads the section from the root of the configuration. */
    static E2bSettings read(Value root) {
        Value e2b = root.get(SECTION);
        return new E2bSettings(
                e2b.get("api_url").parse(E2bSettings::url).orElse(URI.create("https://api.e2b.app")),
                e2b.get("sandbox_url").parse(E2bSettings::url).orElse(null),
                Duration.ofSeconds(e2b.get("lease_seconds").integer(60, 3600).orElse(600)));
    }

    /** Where the daemon of a sandbox answers. E2B names a domain only if it is not the API's own. */
    URI envdUrl(Vm vm) {
        if (sandboxUrl != null) {
            return sandboxUrl;
        }
        String domain = Objects.requireNonNullElse(vm.domain(), apiUrl.getHost().replaceFirst("^api\\.", ""));
        return URI.create("https://" + Envd.PORT + "-" + vm.id() + "." + domain);
    }

    private static URI url(String text) {
        URI url = URI.create(text.replaceFirst("/+\\z", ""));
        if (url.getHost() == null
                || url.getUserInfo() != null
                || url.getQuery() != null
                || url.getFragment() != null
                || !("https".equals(url.getScheme()) || ("http".equals(url.getScheme()) && isLoopback(url)))) {
            throw new IllegalArgumentException(
                    "must be https://HOST, with no password or query; keys go there, so http is for loopback only");
        }
        return url;
    }

    private static boolean isLoopback(URI url) {
        HostName host = HostName.parse(url.getHost());
        return host.address()
                .map(InetAddress::isLoopbackAddress)
                .orElse(host.value().equals("localhost"));
    }
}
