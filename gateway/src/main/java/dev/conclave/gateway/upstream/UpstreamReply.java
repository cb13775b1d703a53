package dev.conclave.gateway.upstream;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.secrets.Scrubber;
import java.io.Closeable;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;

/** An upstream's reply, whose body is still to be read. Closing it before the body's end drops the connection. */
public final class UpstreamReply implements Closeable {
    /** Takes the connection back. */
    interface Release {
        void of(boolean wholeBodyRead) throws IOException;
    }

    private final ClassicHttpResponse response;
    private final InputStream body;
    private final InetAddress peer;
    private final Release release;
    private boolean exhausted;

    UpstreamReply(ClassicHttpResponse response, InetAddress peer, Release release) throws IOException {
        this.peer = peer;
        this.response = response;
        this.release = release;
        HttpEntity entity = response.getEntity();
        body = new FilterInputStream(entity == null ? InputStream.nullInputStream() : entity.getContent()) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int read = in.read(buffer, offset, length);
                exhausted = read < 0;
                return read;
            }
        };
    }

    /** The address that was dialled. */
    public InetAddress peer() {
        return peer;
    }

    public int status() {
        return response.getCode();
    }

    public String header(String name) {
        return HeaderFilter.value(response, name);
    }

    /** The end-to-end headers whose names, in lower case, pass the test, without any secret. */
    public List<Header> headers(Scrubber scrubber, Predicate<String> wanted) {
        return HeaderFilter.passing(response, wanted).stream()
                .map(header -> HeaderFilter.of(header.getName(), scrubber.scrub(header.getValue())))
                .toList();
    }

    /** The length of the body as it was sent, or a negative number. */
    public long length() {
        String declared = header("Content-Length");
        return header("Transfer-Encoding").isEmpty() && declared.matches("[0-9]{1,18}") ? Long.parseLong(declared) : -1;
    }

    /** The body as it was sent. One that breaks off throws. */
    public InputStream body() {
        return body;
    }

    public boolean isEncoded() {
        return !header("Content-Encoding").matches("(?i)(identity)?");
    }

    /** The body in the clear, in which usage and secrets can be seen. Some servers compress although asked not to. */
    public InputStream decodedBody() throws IOException {
        if (!isEncoded() || response.getEntity() == null) {
            return body;
        }
        if (header("Content-Encoding").equalsIgnoreCase("gzip")) {
            return new GZIPInputStream(body);
        }
        throw new IOException("the reply has a content encoding that was not asked for");
    }

    /** The whole body in the clear. */
    public byte[] readAll(int maxBytes) throws IOException {
        byte[] bytes = decodedBody().readNBytes(maxBytes + 1);
        if (bytes.length > maxBytes) {
            throw new IOException("the reply has more than " + maxBytes + " bytes");
        }
        return bytes;
    }

    @Override
    public void close() throws IOException {
        release.of(exhausted);
    }
}
