package dev.conclave.standalone.server;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;

/**
 * Where a server is to listen.
 *
 * @param setting what to set to have it listen elsewhere
 */
public record Port(InetSocketAddress address, String setting) {
    /** Finds the commonest fault before the seconds that the broker takes. */
    public void requireFree() throws IOException {
        try (var probe = new ServerSocket()) {
            probe.bind(address);
        } catch (IOException e) {
            throw new IOException(
                    "Cannot listen on " + this + " (" + e.getMessage() + "). Stop what listens there, or set " + setting
                            + ".",
                    e);
        }
    }

    @Override
    public String toString() {
        return address.getHostString() + ":" + address.getPort();
    }
}
