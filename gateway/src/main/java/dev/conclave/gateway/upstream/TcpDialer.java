package dev.conclave.gateway.upstream;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.upstream.UpstreamSettings.ParentProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.List;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestWriter;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.impl.io.SessionOutputBufferImpl;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/** Opens TCP connections. Each comes back tied to the tether, and the caller unties and closes it. */
public final class TcpDialer {
    private static final int CONNECT_MILLIS = 15_000;

    private final UpstreamSettings settings;
    private final Resolver resolver;

    public TcpDialer(UpstreamSettings settings, Resolver resolver) {
        this.settings = settings;
        this.resolver = resolver;
    }

    /** A stream of bytes to the destination: to one of these addresses, or by name through the parent proxy. */
    public SocketChannel open(Destination destination, List<InetAddress> addresses, ConnectionScope scope)
            throws IOException {
        Optional<ParentProxy> parent = settings.parentFor(destination);
        if (parent.isEmpty()) {
            return connect(destination, addresses, scope);
        }
        SocketChannel channel = open(parent.get(), scope);
        try {
            askForTunnel(channel.socket(), parent.get(), destination);
            return channel;
        } catch (IOException | HttpException e) {
            close(channel, scope);
            throw new IOException("the parent proxy gave no tunnel: " + e.getMessage(), e);
        }
    }

    public static void close(SocketChannel channel, ConnectionScope scope) throws IOException {
        scope.untie(channel);
        channel.close();
    }

    SocketChannel open(ParentProxy parent, ConnectionScope scope) throws IOException {
        try {
            return connect(
                    parent.destination(), resolver.resolve(parent.destination().host()), scope);
        } catch (IOException e) {
            throw new IOException("the parent proxy does not answer: " + e.getMessage(), e);
        }
    }

    private static SocketChannel connect(Destination destination, List<InetAddress> addresses, ConnectionScope scope)
            throws IOException {
        IOException fault = new UnknownHostException("the name " + destination.host() + " has no address");
        for (InetAddress address : addresses) {
            SocketChannel channel = SocketChannel.open();
            scope.tie(channel);
            try {
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
                channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
                channel.socket()
                        .connect(
                                new InetSocketAddress(address, destination.port()),
                                CONNECT_MILLIS / Math.min(addresses.size(), 3));
                return channel;
            } catch (IOException e) {
                close(channel, scope);
                fault = e;
            } catch (UnsupportedAddressTypeException e) {
                close(channel, scope);
                fault = new IOException("this machine has no IPv6", e);
            }
        }
        throw fault;
    }

    private static void askForTunnel(Socket socket, ParentProxy parent, Destination destination)
            throws IOException, HttpException {
        var request = new BasicClassicHttpRequest("CONNECT", null, null, destination.toString());
        request.addHeader("Host", destination.toString());
        parent.authorization().ifPresent(value -> request.addHeader("Proxy-Authorization", value));
        var sending = new SessionOutputBufferImpl(1024);
        new DefaultHttpRequestWriter().write(request, sending, socket.getOutputStream());
        sending.flush(socket.getOutputStream());
        socket.setSoTimeout(2 * CONNECT_MILLIS);
        // A buffer of one byte takes nothing that belongs to the tunnel.
        ClassicHttpResponse response =
                new DefaultHttpResponseParser().parse(new SessionInputBufferImpl(1, 8192), socket.getInputStream());
        if (response == null || response.getCode() / 100 != 2) {
            throw new IOException(response == null ? "it closed the connection" : "status " + response.getCode());
        }
    }
}
