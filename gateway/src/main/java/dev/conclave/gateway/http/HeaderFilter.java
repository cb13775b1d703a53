package dev.conclave.gateway.http;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpMessage;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.http.message.MessageSupport;

/** Chooses the headers that cross the gateway. */
public final class HeaderFilter {
    /** They describe one connection or its framing, and the gateway writes its own. */
    private static final Set<String> HOP_BY_HOP = Set.of(
            "connection",
            "content-length",
            "expect",
            "host",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "trailer",
            "transfer-encoding",
            "upgrade");

    private static final Pattern NAME = Pattern.compile("[!#$%&'*+.^_`|~0-9A-Za-z-]+");

    private HeaderFilter() {}

    /** Copies of the end-to-end headers whose names, in lower case, pass the test. */
    public static List<Header> passing(HttpMessage message, Predicate<String> wanted) {
        var dropped = new HashSet<>(HOP_BY_HOP);
        MessageSupport.parseTokens(message, "Connection", token -> dropped.add(token.toLowerCase(Locale.ROOT)));
        var kept = new ArrayList<Header>();
        for (Header header : message.getHeaders()) {
            String name = header.getName().toLowerCase(Locale.ROOT);
            if (NAME.matcher(name).matches() && !dropped.contains(name) && wanted.test(name)) {
                kept.add(of(header.getName(), header.getValue().replaceAll("\\p{Cntrl}", " ")));
            }
        }
        return kept;
    }

    /** Whether an operator may set a header of this name. */
    public static boolean isEndToEnd(String name) {
        return NAME.matcher(name).matches() && !HOP_BY_HOP.contains(name.toLowerCase(Locale.ROOT));
    }

    public static Header of(String name, String value) {
        return new BasicHeader(name, value);
    }

    /** The first value of that name, or empty text. */
    public static String value(HttpMessage message, String name) {
        Header header = message.getFirstHeader(name);
        return header == null ? "" : header.getValue();
    }
}
