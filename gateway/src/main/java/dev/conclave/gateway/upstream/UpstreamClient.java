package dev.conclave.gateway.upstream;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.upstream.UpstreamSettings.ParentProxy;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.function.Predicate;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/** Sends HTTP/1.1 requests. It follows no redirect, keeps no cookie and never sends a request twice. */
public final class UpstreamClient implements Closeable {
    /** No connection was made, so the upstream has seen nothing of the request. */
    public static final class NotSentException extends IOException {
        private static final long serialVersionUID = 1;

        NotSentException(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private record Link(SocketChannel channel, DefaultBHttpClientConnection http) {}

    private record Idle(Link link, long since) {}

    private static final int IDLE_PER_ORIGIN = 64;
    private static final Duration IDLE_TIME = Duration.ofSeconds(50);
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(64 * 1024)
            .setMaxHeaderCount(256)
            .build();

    private final UpstreamSettings settings;
    private final Resolver resolver;
    private final TcpDialer dialer;
    private final Tls tls;
    private final HttpRequestExecutor executor = new HttpRequestExecutor();
    private final Map<Url, Deque<Idle>> idle = new ConcurrentHashMap<>();

    public UpstreamClient(UpstreamSettings settings, Resolver resolver, TcpDialer dialer) {
        this.settings = settings;
        this.resolver = resolver;
        this.dialer = dialer;
        tls = new Tls(settings.authorities());
    }

    /** To a host that an agent chose: on a new connection to one of the addresses that were checked. */
    public UpstreamReply send(UpstreamRequest request, List<InetAddress> checked, ConnectionScope scope)
            throws IOException {
        return exchange(request, open(request.url(), checked, scope), scope, _ -> false);
    }

    /** To an upstream that the operator named: at any address, and on a kept connection if there is one. */
    public UpstreamReply sendToConfigured(UpstreamRequest request, ConnectionScope scope) throws IOException {
        Url url = request.url();
        Deque<Idle> kept = idle.computeIfAbsent(
                new Url(url.secure(), url.destination(), "/"), _ -> new LinkedBlockingDeque<>(IDLE_PER_ORIGIN));
        Link link = reuse(kept, scope);
        if (link == null) {
            boolean direct = settings.parentFor(url.destination()).isEmpty();
            link = open(url, direct ? resolver.resolve(url.destination().host()) : List.of(), scope);
        }
        return exchange(request, link, scope, free -> kept.offerFirst(new Idle(free, System.nanoTime())));
    }

    @Override
    public void close() throws IOException {
        for (Deque<Idle> kept : idle.values()) {
            for (Idle one = kept.poll(); one != null; one = kept.poll()) {
                one.link().channel().close();
            }
        }
    }

    private static @Nullable Link reuse(Deque<Idle> kept, ConnectionScope scope) throws NotSentException {
        try {
            for (Idle one = kept.poll(); one != null; one = kept.poll()) {
                if (System.nanoTime() - one.since() < IDLE_TIME.toNanos()
                        && isQuiet(one.link().channel())) {
                    scope.tie(one.link().channel());
                    return one.link();
                }
                one.link().channel().close();
            }
            return null;
        } catch (IOException e) {
            throw new NotSentException(e);
        }
    }

    /** Whatever a server sends on an idle connection is its farewell. */
    private static boolean isQuiet(SocketChannel channel) {
        try {
            channel.configureBlocking(false);
            int read = channel.read(ByteBuffer.allocate(1));
            channel.configureBlocking(true);
            return read == 0;
        } catch (IOException reset) {
            return false;
        }
    }

    private Link open(Url url, List<InetAddress> addresses, ConnectionScope scope) throws IOException {
        SocketChannel channel = null;
        try {
            Optional<ParentProxy> forwarder = forwarderOf(url);
            channel = forwarder.isPresent()
                    ? dialer.open(forwarder.get(), scope)
                    : dialer.open(url.destination(), addresses, scope);
            Socket socket = url.secure() ? tls.over(channel.socket(), url.destination()) : channel.socket();
            socket.setSoTimeout((int) settings.silence().toMillis());
            var http = new DefaultBHttpClientConnection(LIMITS);
            http.bind(socket);
            return new Link(channel, http);
        } catch (IOException e) {
            if (channel != null) {
                TcpDialer.close(channel, scope);
            }
            throw new NotSentException(e);
        }
    }

    private UpstreamReply exchange(UpstreamRequest request, Link link, ConnectionScope scope, Predicate<Link> keep)
            throws IOException {
        try {
            ClassicHttpRequest message = messageOf(request);
            HttpCoreContext context = HttpCoreContext.create();
            ClassicHttpResponse response = executor.execute(message, link.http(), context);
            boolean reusable = DefaultConnectionReuseStrategy.INSTANCE.keepAlive(message, response, context);
            return new UpstreamReply(response, link.channel().socket().getInetAddress(), wholeBodyRead -> {
                scope.untie(link.channel());
                if (!(wholeBodyRead && reusable && keep.test(link))) {
                    link.channel().close();
                }
            });
        } catch (IOException | HttpException | RuntimeException e) {
            TcpDialer.close(link.channel(), scope);
            throw new IOException(e.getMessage(), e);
        }
    }

    private ClassicHttpRequest messageOf(UpstreamRequest request) {
        Url url = request.url();
        Optional<ParentProxy> forwarder = forwarderOf(url);
        var message = new BasicClassicHttpRequest(
                request.method(), null, null, forwarder.isPresent() ? url.toString() : url.target());
        message.addHeader("Host", url.authority());
        request.headers().forEach(message::addHeader);
        forwarder
                .flatMap(ParentProxy::authorization)
                .ifPresent(value -> message.addHeader("Proxy-Authorization", value));
        if (request.length() < 0) {
            message.addHeader("Transfer-Encoding", "chunked");
        } else if (request.length() > 0 || request.method().matches("POST|PUT|PATCH")) {
            message.addHeader("Content-Length", request.length());
        }
        if (request.length() != 0) {
            message.setEntity(new EntityTemplate(request.length(), null, null, request.body()::transferTo));
        }
        return message;
    }

    /** Plain HTTP is handed to the parent as a request, since many proxies refuse a tunnel to port 80. */
    private Optional<ParentProxy> forwarderOf(Url url) {
        return url.secure() ? Optional.empty() : settings.parentFor(url.destination());
    }
}
