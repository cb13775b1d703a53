package dev.conclave.kit.hosts;

import dev.conclave.kit.text.Texts;
import java.net.IDN;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A host in its one normal form: lower-case ASCII with no final dot, or an address as Java prints it. */
public record HostName(String value) {
    private static final Pattern LABEL = Pattern.compile("[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9_])?");
    private static final Pattern NUMBER = Pattern.compile("[0-9]+|0x[0-9a-f]*");
    private static final Pattern DOTTED_QUAD = Pattern.compile("((0|[1-9][0-9]{0,2})\\.){3}(0|[1-9][0-9]{0,2})");
    private static final int MAX_LENGTH = 253;

    /**
     * Normalises a name, an IPv4 address, or an IPv6 address with or without brackets.
     *
     * @throws IllegalArgumentException for anything else, and for the numeric forms that resolvers read differently
     */
    public static HostName parse(String text) {
        try {
            if (text.contains(":") && !text.contains("%")) {
                return new HostName(InetAddress.ofLiteral(text).getHostAddress());
            }
            String name = IDN.toASCII(text).toLowerCase(Locale.ROOT).replaceFirst("\\.\\z", "");
            if (DOTTED_QUAD.matcher(name).matches()) {
                return new HostName(InetAddress.ofLiteral(name).getHostAddress());
            }
            List<String> labels = List.of(name.split("\\.", -1));
            if (name.length() <= MAX_LENGTH
                    && labels.stream().allMatch(LABEL.asMatchPredicate())
                    && !NUMBER.matcher(labels.getLast()).matches()) {
                return new HostName(name);
            }
        } catch (IllegalArgumentException e) {
            throw invalid(text, e);
        }
        throw invalid(text, null);
    }

    /** The address, if this is one and not a name. */
    public Optional<InetAddress> address() {
        return value.contains(":") || DOTTED_QUAD.matcher(value).matches()
                ? Optional.of(InetAddress.ofLiteral(value))
                : Optional.empty();
    }

    /** As it stands in a URL, where an IPv6 address has brackets. */
    @Override
    public String toString() {
        return value.contains(":") ? "[" + value + "]" : value;
    }

    private static IllegalArgumentException invalid(String text, @Nullable Throwable cause) {
        return new IllegalArgumentException(
                "'" + Texts.shorten(text, 80) + "' is not a host name or an address", cause);
    }
}
