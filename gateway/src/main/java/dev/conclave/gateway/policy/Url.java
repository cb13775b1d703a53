package dev.conclave.gateway.policy;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An HTTP or HTTPS URL. Unlike {@link java.net.URI} it takes the unescaped characters that real clients send.
 *
 * @param target the path and the query, exactly as written
 */
public record Url(boolean secure, Destination destination, String target) {
    private static final Pattern FORM = Pattern.compile("(?i)http(s?)://([^/?#]*)([!-~&&[^#]]*)(?:#.*)?");

    /**
     * Reads an absolute URL.
     *
     * @throws IllegalArgumentException for anything else
     */
    public static Url parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new IllegalArgumentException("the URL must start with http:// or https:// and hold no spaces");
        }
        boolean secure = !form.group(1).isEmpty();
        String target = form.group(3);
        return new Url(
                secure,
                Destination.parse(form.group(2), defaultPort(secure)),
                target.startsWith("/") ? target : "/" + target);
    }

    /** The target without its query. */
    public String path() {
        return pathOf(target);
    }

    public static String pathOf(String target) {
        return target.split("\\?", 2)[0];
    }

    /** This URL as a base, with a path that starts with a slash added to its own. */
    public Url append(String more) {
        return new Url(secure, destination, path().replaceFirst("/+$", "") + more);
    }

    /** What the {@code Host} header says. */
    public String authority() {
        return destination.port() == defaultPort(secure) ? destination.host().toString() : destination.toString();
    }

    @Override
    public String toString() {
        return (secure ? "https://" : "http://") + authority() + target;
    }

    private static int defaultPort(boolean secure) {
        return secure ? 443 : 80;
    }
}
