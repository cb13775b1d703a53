package dev.conclave.worker.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A request that asks the proxy for a server inside the sandbox itself. No value of {@code no_proxy} suits every client:
 * Python's urllib needs {@code [::1]} there, which httpx refuses.
 *
 * @param forClient what the client is to get first
 * @param forServer what the server is to get in place of the bytes that were read
 */
record OwnServerRequest(String host, int port, String forClient, String forServer) {
    private static final Pattern START = Pattern.compile("(?s)(CONNECT |[A-Z]+ http://)"
            + "(localhost|sandbox|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?\\])(?::([0-9]{1,5}))?"
            + "([/?][^ ]*)?( HTTP/1\\.[01]\r\n)(.*?\r\n)??\r\n(.*)");

    /** Null for any other start of a connection. */
    static @Nullable OwnServerRequest parse(ByteBuffer start) {
        Matcher form = START.matcher(ISO_8859_1.decode(start.duplicate()));
        if (!form.matches()) {
            return null;
        }
        int port = form.group(3) == null ? 80 : Integer.parseInt(form.group(3));
        if (form.group(1).equals("CONNECT ")) {
            return new OwnServerRequest(form.group(2), port, "HTTP/1.1 200 Connected\r\n\r\n", form.group(7));
        }
        // The client's next request may be for another host, so it must come on another connection.
        String headers = form.group(6) == null ? "" : form.group(6).replaceAll("(?im)^(proxy-)?connection:.*\r\n", "");
        String target = form.group(4) == null ? "" : form.group(4);
        return new OwnServerRequest(
                form.group(2),
                port,
                "",
                form.group(1).replace("http://", target.startsWith("/") ? "" : "/") + target + form.group(5) + headers
                        + "Connection: close\r\n\r\n" + form.group(7));
    }

    /** Null if nothing listens there. */
    @Nullable
    SocketChannel connect() {
        try {
            return SocketChannel.open(
                    new InetSocketAddress(InetAddress.ofLiteral(host.startsWith("[") ? "::1" : "127.0.0.1"), port));
        } catch (IOException | IllegalArgumentException nobodyListens) {
            return null;
        }
    }
}
