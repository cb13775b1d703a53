package dev.conclave.gateway.upstream;

import dev.conclave.gateway.policy.Url;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.List;
import org.apache.hc.core5.http.Header;

/**
 * A request to an upstream.
 *
 * @param length of the body; negative if it is not known
 */
public record UpstreamRequest(String method, Url url, List<Header> headers, InputStream body, long length) {
    public static UpstreamRequest of(String method, Url url, List<Header> headers, byte[] body) {
        return new UpstreamRequest(method, url, headers, new ByteArrayInputStream(body), body.length);
    }

    /** Without the headers, which may hold a key. */
    @Override
    public String toString() {
        return method + " " + url.destination();
    }
}
