package dev.conclave.gateway.http;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Greetings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.Optional;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpRequestFactory;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.ChunkedOutputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthOutputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseWriter;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.impl.io.SessionOutputBufferImpl;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.message.LazyLineParser;
import org.apache.hc.core5.util.CharArrayBuffer;

/** One connection from a sandbox: the line {@code CONCLAVE <token>}, and then requests. One thread reads and writes. */
public final class SandboxConnection {
    private static final int BUFFER = 16 * 1024;
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(32 * 1024)
            .setMaxHeaderCount(128)
            .build();

    private final SocketChannel channel;
    private final ConnectionScope scope = new ConnectionScope();
    private final InputStream in;
    private final OutputStream out;
    private final SessionInputBufferImpl received = new SessionInputBufferImpl(BUFFER, LIMITS.getMaxLineLength());
    private final SessionOutputBufferImpl sending = new SessionOutputBufferImpl(BUFFER);
    private final DefaultHttpRequestParser parser =
            new DefaultHttpRequestParser(LIMITS, LazyLineParser.INSTANCE, new RawTargets());
    private final DefaultHttpResponseWriter writer = new DefaultHttpResponseWriter();

    public SandboxConnection(SocketChannel channel) throws IOException {
        this.channel = channel;
        in = Channels.newInputStream(channel);
        out = Channels.newOutputStream(channel);
        scope.tie(channel);
    }

    public ConnectionScope tether() {
        return scope;
    }

    /** Reads the first line. Empty if it is not the greeting. */
    public Optional<String> readToken() throws IOException {
        var line = new CharArrayBuffer(80);
        received.readLine(line, in);
        return Optional.of(line.toString())
                .filter(text -> text.startsWith(Greetings.GATEWAY))
                .map(text -> text.substring(Greetings.GATEWAY.length()).strip());
    }

    /** The next request. Empty when the client has closed, or has been told that it did not send HTTP. */
    public Optional<Exchange> next() throws IOException {
        try {
            ClassicHttpRequest request = parser.parse(received, in);
            if (request == null) {
                return Optional.empty();
            }
            long length = DefaultContentLengthStrategy.INSTANCE.determineLength(request);
            return Optional.of(
                    length == ContentLengthStrategy.CHUNKED
                            ? new Exchange(this, request, new ChunkedInputStream(received, in, LIMITS), -1)
                            : sized(request, Math.max(0, length)));
        } catch (HttpException | MessageConstraintException | IllegalArgumentException e) {
            Exchange unreadable = sized(new RawTargets().newHttpRequest("GET", "/"), 0);
            unreadable.closeAfterwards();
            unreadable.refuse(Refusal.badRequest(
                    "The request is not valid HTTP/1.1: " + Texts.shorten(String.valueOf(e.getMessage()), 200)));
            return Optional.empty();
        }
    }

    /** Ends the replies and waits for the client to close: closing over unread bytes could destroy the last reply. */
    public void drain() throws IOException {
        channel.shutdownOutput();
        in.transferTo(OutputStream.nullOutputStream());
    }

    void writeHead(ClassicHttpResponse head) throws IOException {
        try {
            writer.write(head, sending, out);
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    void flush() throws IOException {
        sending.flush(out);
    }

    /** Closing it ends the body and leaves the connection open. A negative length means chunks. */
    OutputStream bodyWriter(long length) {
        return length < 0
                ? new ChunkedOutputStream(sending, out, BUFFER)
                : new ContentLengthOutputStream(sending, out, length);
    }

    SocketChannel channel() {
        return channel;
    }

    /** Hands over the bytes that were read beyond the request. */
    byte[] readAhead() throws IOException {
        byte[] bytes = new byte[received.length()];
        if (bytes.length > 0) {
            received.read(bytes, in);
        }
        return bytes;
    }

    private Exchange sized(ClassicHttpRequest request, long length) {
        return new Exchange(this, request, new ContentLengthInputStream(received, in, length), length);
    }

    /** Keeps the target as it was sent. The default factory would take {@code host:443} for a URI with a scheme. */
    private static final class RawTargets implements HttpRequestFactory<ClassicHttpRequest> {
        @Override
        public ClassicHttpRequest newHttpRequest(String method, String target) {
            if (!method.matches("[A-Z-]{1,20}") || !target.matches("[!-~]+")) {
                throw new IllegalArgumentException("the method or the target has a character that must be escaped");
            }
            return new BasicClassicHttpRequest(method, null, null, target);
        }

        @Override
        public ClassicHttpRequest newHttpRequest(String method, URI target) {
            return newHttpRequest(method, target.toString());
        }
    }
}
