package dev.conclave.kit.hosts;

import dev.conclave.kit.text.Texts;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A range of IPv4 or IPv6 addresses in CIDR form. */
public record AddressRange(InetAddress base, int prefixBits) {
    private static final Pattern FORM = Pattern.compile("([^/]+)/([0-9]{1,3})");

    /**
     * Reads {@code ADDRESS/BITS}.
     *
     * @throws IllegalArgumentException for anything else
     */
    public static AddressRange parse(String text) {
        Matcher form = FORM.matcher(text.strip());
        Optional<InetAddress> base =
                form.matches() ? HostName.parse(form.group(1)).address() : Optional.empty();
        return base.map(address -> new AddressRange(address, Integer.parseInt(form.group(2))))
                .filter(range -> range.prefixBits <= range.bits())
                .orElseThrow(() -> new IllegalArgumentException("'" + Texts.shorten(text, 80)
                        + "' is not a CIDR range; write one such as 10.1.0.0/16, or /32 for one address"));
    }

    public boolean contains(InetAddress address) {
        return address.getAddress().length * 8 == bits() && prefixOf(address).equals(prefixOf(base));
    }

    @Override
    public String toString() {
        return base.getHostAddress() + "/" + prefixBits;
    }

    private int bits() {
        return base.getAddress().length * 8;
    }

    private BigInteger prefixOf(InetAddress address) {
        return new BigInteger(1, address.getAddress()).shiftRight(bits() - prefixBits);
    }
}
