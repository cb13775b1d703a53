package dev.conclave.gateway.git.mirror;

import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.policy.Url;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.HostnameVerifier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;
import org.apache.hc.core5.http.Header;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.util.TemporaryBuffer;
import org.jspecify.annotations.Nullable;

/** One request of JGit, sent by the gateway's own client, which knows the parent proxy, the CAs and the time-outs. */
final class JGitRequest implements HttpConnection, Closeable {
    /** Adds the credential, and sends. */
    interface Sender {
        UpstreamReply send(UpstreamRequest request) throws IOException;
    }

    private final URL url;
    private final Sender sender;
    private final TemporaryBuffer body;
    private final List<Header> headers = new ArrayList<>();
    private String method = "GET";
    private @Nullable UpstreamReply reply;

    JGitRequest(URL url, Sender sender, Path scratch) {
        this.url = url;
        this.sender = sender;
        body = new TemporaryBuffer.LocalFile(scratch.toFile());
    }

    @Override
    public int getResponseCode() throws IOException {
        if (reply == null) {
            body.close();
            try (InputStream content = body.openInputStream()) {
                reply = sender.send(
                        new UpstreamRequest(method, Url.parse(url.toString()), headers, content, body.length()));
            }
        }
        return reply.status();
    }

    @Override
    public InputStream getInputStream() throws IOException {
        connect();
        return requireNonNull(reply).body();
    }

    @Override
    public void connect() throws IOException {
        getResponseCode();
    }

    @Override
    public void close() throws IOException {
        body.destroy();
        if (reply != null) {
            reply.close();
        }
    }

    @Override
    public @Nullable String getHeaderField(String name) {
        return reply == null || reply.header(name).isEmpty() ? null : reply.header(name);
    }

    @Override
    public List<String> getHeaderFields(String name) {
        String value = getHeaderField(name);
        return value == null ? List.of() : List.of(value);
    }

    /** JGit reads these only to answer a challenge, and the credential has already been sent. */
    @Override
    public Map<String, List<String>> getHeaderFields() {
        return Map.of();
    }

    @Override
    public @Nullable String getContentType() {
        return getHeaderField("Content-Type");
    }

    @Override
    public int getContentLength() {
        return -1;
    }

    @Override
    public String getResponseMessage() {
        return "";
    }

    @Override
    public URL getURL() {
        return url;
    }

    @Override
    public String getRequestMethod() {
        return method;
    }

    @Override
    public void setRequestMethod(String method) {
        this.method = method;
    }

    @Override
    public void setRequestProperty(String name, String value) {
        headers.add(HeaderFilter.of(name, value));
    }

    @Override
    public OutputStream getOutputStream() {
        return body;
    }

    @Override
    public boolean usingProxy() {
        return false;
    }

    // The rest would tune a connection, which is not JGit's here.

    @Override
    public void setUseCaches(boolean use) {}

    @Override
    public void setConnectTimeout(int timeout) {}

    @Override
    public void setReadTimeout(int timeout) {}

    @Override
    public void setInstanceFollowRedirects(boolean follow) {}

    @Override
    public void setDoOutput(boolean output) {}

    @Override
    public void setFixedLengthStreamingMode(int length) {}

    @Override
    public void setChunkedStreamingMode(int length) {}

    @Override
    public void configure(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {}

    @Override
    public void setHostnameVerifier(HostnameVerifier verifier) {}
}
