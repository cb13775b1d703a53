package dev.conclave.gateway.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.secrets.Secret;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.hosts.HostRule;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code gateway} section.
 *
 * @param noProxy the hosts that are dialled directly although there is a parent proxy
 * @param authorities trusted beside the JVM's own
 * @param silence how long an upstream may send nothing before its reply counts as broken
 */
public record UpstreamSettings(
        Map<HostName, InetAddress> hosts,
        @Nullable ParentProxy parent,
        List<HostRule> noProxy,
        List<Certificate> authorities,
        Duration silence) {

    /** A proxy through which all goes. The credentials are {@code USER:PASSWORD}. */
    public record ParentProxy(
            Destination destination, @Nullable Secret credentials) {
        private static final Pattern FORM = Pattern.compile("(?i)http://(?:(.*)@)?([^/@]+)/?");

        static ParentProxy parse(String text) {
            Matcher form = FORM.matcher(text);
            if (!form.matches()
                    || Pattern.compile("%(?!\\p{XDigit}{2})").matcher(text).find()) {
                throw new IllegalArgumentException("must be http://HOST:PORT or http://USER:PASSWORD@HOST:PORT,"
                        + " with special characters percent-encoded");
            }
            String user = form.group(1);
            return new ParentProxy(
                    Destination.parse(form.group(2), 80),
                    user == null ? null : new Secret(URLDecoder.decode(user.replace("+", "%2B"), UTF_8)));
        }

        Optional<String> authorization() {
            return Optional.ofNullable(credentials)
                    .map(secret -> "Basic "
                            + Base64.getEncoder().encodeToString(secret.value().getBytes(UTF_8)));
        }
    }

    public static UpstreamSettings read(Value gateway) {
        var hosts = new HashMap<HostName, InetAddress>();
        gateway.get("hosts")
                .entries()
                .forEach((name, value) -> value.parse(text -> Map.entry(HostName.parse(name), address(text)))
                        .ifPresentOrElse(
                                entry -> hosts.put(entry.getKey(), entry.getValue()),
                                () -> value.problem("needs an address, such as 10.1.2.3")));
        return new UpstreamSettings(
                Map.copyOf(hosts),
                gateway.get("parent_proxy")
                        .parse(String::strip)
                        .filter(text -> !text.isEmpty())
                        .flatMap(_ -> gateway.get("parent_proxy").parse(ParentProxy::parse))
                        .orElse(null),
                gateway.get("no_proxy").list().stream()
                        .flatMap(entry -> entry.parse(HostRule::parse).stream())
                        .toList(),
                authorities(gateway.get("ca_file")),
                Duration.ofSeconds(
                        gateway.get("silence_seconds").integer(1, 86_400).orElse(900)));
    }

    /** The proxy through which the destination is reached, if any. */
    public Optional<ParentProxy> parentFor(Destination destination) {
        return Optional.ofNullable(parent)
                .filter(_ -> noProxy.stream().noneMatch(rule -> rule.matches(destination.host(), destination.port())));
    }

    public Stream<Secret> secrets() {
        return Optional.ofNullable(parent).map(ParentProxy::credentials).stream()
                .flatMap(secret -> Stream.of(secret, new Secret(secret.value().replaceFirst("[^:]*:", ""))));
    }

    /** The {@code base_url} of a provider or an API. */
    public static Optional<Url> baseUrl(Value value) {
        return value.parse(text -> {
            Url url = Url.parse(text.strip());
            if (!url.path().equals(url.target())) {
                throw new IllegalArgumentException("must have no query; put a key in api_key or headers");
            }
            return url;
        });
    }

    /** A value that is sent in a header. An empty one counts as not set. */
    public static Optional<Secret> headerValue(Value value) {
        return value.parse(text -> {
                    if (!text.strip().matches("[ -~]*")) {
                        throw new IllegalArgumentException("has a line break or a character beyond ASCII; remove it");
                    }
                    return new Secret(text.strip());
                })
                .filter(secret -> !secret.value().isEmpty());
    }

    private static InetAddress address(String text) {
        return HostName.parse(text)
                .address()
                .orElseThrow(() -> new IllegalArgumentException("must be an address, such as 10.1.2.3, not a name"));
    }

    private static List<Certificate> authorities(Value value) {
        Optional<Path> file = Configuration.path(value);
        if (file.isEmpty()) {
            return List.of();
        }
        try (InputStream pem = Files.newInputStream(file.get())) {
            List<Certificate> read =
                    List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(pem));
            if (read.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            return read;
        } catch (IOException | CertificateException e) {
            value.problem(file.get() + " cannot be read as PEM certificates (" + e + ")");
            return List.of();
        }
    }
}
