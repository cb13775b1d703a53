package dev.conclave.gateway.tools;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.policy.Url;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.nodes.Element;

/** Reads URLs as people and pages write them, with spaces and letters beyond ASCII. */
final class Links {
    private static final Pattern PARTS = Pattern.compile("(?s)([^/]*//[^/?#]*)(.*)");
    private static final Pattern UNSAFE = Pattern.compile("[^!-~]");

    private Links() {}

    /**
     * Reads an absolute URL.
     *
     * @throws IllegalArgumentException unless it is one of HTTP or HTTPS
     */
    static Url parse(String text) {
        Matcher parts = PARTS.matcher(text);
        if (!parts.matches()) {
            return Url.parse(text);
        }
        HexFormat escapes = HexFormat.of().withPrefix("%").withUpperCase();
        return Url.parse(parts.group(1)
                + UNSAFE.matcher(parts.group(2))
                        .replaceAll(unsafe -> escapes.formatHex(unsafe.group().getBytes(UTF_8))));
    }

    /** Reads a link that may be relative to the base. */
    static Url resolve(Url base, String link) {
        var anchor = new Element("a");
        anchor.setBaseUri(base.toString());
        return parse(anchor.attr("href", link).absUrl("href"));
    }
}
