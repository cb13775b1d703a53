package dev.conclave.kit.hosts;

import java.net.URI;
import java.net.URISyntaxException;

/** Reads the address of a server that the operator names. */
public final class HttpUrls {
    private HttpUrls() {}

    /** The message of its {@link IllegalArgumentException} does not repeat the address, which may hold a token. */
    public static URI parse(String text) {
        String advice = "must be an http or https URL with no user, such as https://ci.example.org/conclave";
        try {
            var url = new URI(text.strip());
            if (url.getHost() == null
                    || url.getUserInfo() != null
                    || url.getPort() > 65_535
                    || !String.valueOf(url.getScheme()).matches("https?")) {
                throw new IllegalArgumentException(advice);
            }
            return url;
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(advice, e);
        }
    }
}
