package dev.conclave.kit.hosts;

import dev.conclave.kit.text.Texts;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One entry of an allowlist: {@code host} or {@code *.host}, either with {@code :port}.
 *
 * @param subdomains whether it covers the names below the host, in which case it does not cover the host itself
 * @param port null for ports 80 and 443
 */
public record HostRule(
        HostName host, boolean subdomains, @Nullable Integer port) {
    private static final Pattern FORM = Pattern.compile("(\\*\\.)?(\\[[^]]*]|[^:*]+)(?::([0-9]{1,5}))?");
    private static final Pattern URL = Pattern.compile("(?:[A-Za-z][A-Za-z0-9+.-]*://)?(?:[^/@]*@)?([^/?#]*).*");

    /**
     * Reads an entry that is not a preset.
     *
     * @throws IllegalArgumentException with the form to use instead
     */
    public static HostRule parse(String entry) {
        String text = entry.strip();
        Matcher url = URL.matcher(text);
        if (url.matches() && !url.group(1).equals(text)) {
            throw new IllegalArgumentException(
                    "is a URL, but an entry names a whole host; write '" + url.group(1) + "'");
        }
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException("'" + Texts.shorten(text, 80)
                    + "' is not a host entry; write example.org, *.example.org, example.org:8443 or preset:NAME");
        }
        var rule = new HostRule(
                HostName.parse(form.group(2)),
                form.group(1) != null,
                form.group(3) == null ? null : Integer.valueOf(form.group(3)));
        if (rule.port != null && (rule.port < 1 || rule.port > 65_535)) {
            throw new IllegalArgumentException("has the port " + rule.port + "; use one from 1 to 65535");
        }
        if (rule.subdomains && rule.host.address().isPresent()) {
            throw new IllegalArgumentException("puts *. before an address; remove it");
        }
        return rule;
    }

    public boolean matches(HostName requested, int requestedPort) {
        return ports().contains(requestedPort) && (subdomains ? isAbove(requested) : host.equals(requested));
    }

    /** Whether this rule matches everything that the other does. */
    public boolean covers(HostRule other) {
        boolean same = subdomains == other.subdomains && host.equals(other.host);
        return ports().containsAll(other.ports()) && (same || (subdomains && isAbove(other.host)));
    }

    /** The entry in its normal form. */
    @Override
    public String toString() {
        return (subdomains ? "*." : "") + host + (port == null ? "" : ":" + port);
    }

    private boolean isAbove(HostName name) {
        return name.value().endsWith("." + host.value());
    }

    private Set<Integer> ports() {
        return port == null ? Set.of(80, 443) : Set.of(port);
    }
}
