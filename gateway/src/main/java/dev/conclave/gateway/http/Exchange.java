package dev.conclave.gateway.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.gateway.policy.Url;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StreamUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One request and its one reply. A reply that is begun and not ended closes the connection, so it looks broken. */
public final class Exchange {
    /** The two directions of a connection that has stopped being HTTP. */
    public record Raw(SocketChannel channel, ByteBuffer readAhead) {}

    /** Memory for a large body, which may have to be waited for. */
    public interface Room {
        void reserve(int bytes) throws Refusal;
    }

    private static final int SMALL_BODY_BYTES = 1 << 20;

    private final SandboxConnection connection;
    private final ClassicHttpRequest request;
    private final InputStream body;
    private final long bodyLength;
    private Room room = _ -> {};
    private boolean closing;
    private boolean bodyOpened;
    private boolean begun;
    private boolean ended;
    private @Nullable OutputStream reply;

    Exchange(SandboxConnection connection, ClassicHttpRequest request, InputStream body, long bodyLength) {
        this.connection = connection;
        this.request = request;
        this.body = body;
        this.bodyLength = bodyLength;
        closing = isOld()
                || HeaderFilter.value(request, "Connection")
                        .toLowerCase(Locale.ROOT)
                        .contains("close");
    }

    public String method() {
        return request.getMethod();
    }

    /** As it was sent: a path with its query, an absolute URL, or the authority of a CONNECT. */
    public String target() {
        return request.getPath();
    }

    /** The path and query, whether or not the target is an absolute URL. */
    public String localTarget() {
        return target().replaceFirst("^(?i)https?://[^/]*", "");
    }

    public String path() {
        return Url.pathOf(localTarget());
    }

    public String header(String name) {
        return HeaderFilter.value(request, name);
    }

    /** The end-to-end headers whose names, in lower case, pass the test. */
    public List<Header> headers(Predicate<String> wanted) {
        return HeaderFilter.passing(request, wanted);
    }

    public ConnectionScope tether() {
        return connection.tether();
    }

    /** Negative when the body comes in chunks. */
    public long bodyLength() {
        return bodyLength;
    }

    /** The body. A client that waits for leave to send it gets that now. */
    public InputStream body() throws IOException {
        if (!bodyOpened && !isOld() && header("Expect").equalsIgnoreCase("100-continue")) {
            connection.writeHead(new BasicClassicHttpResponse(100));
            connection.flush();
        }
        bodyOpened = true;
        return body;
    }

    public void takeRoomFrom(Room shared) {
        room = shared;
    }

    public byte[] readBody(int maxBytes) throws IOException, Refusal {
        if (bodyLength <= maxBytes) {
            byte[] bytes = body().readNBytes(Math.min(maxBytes, SMALL_BODY_BYTES) + 1);
            if (bytes.length > SMALL_BODY_BYTES && bytes.length <= maxBytes) {
                room.reserve(bodyLength < 0 ? maxBytes : (int) bodyLength);
                bytes = new SequenceInputStream(new ByteArrayInputStream(bytes), StreamUtils.nonClosing(body))
                        .readNBytes(maxBytes + 1);
            }
            if (bytes.length <= maxBytes) {
                return bytes;
            }
        }
        closing = true;
        throw new Refusal(413, "request_too_large", "The body of a request here may have " + maxBytes + " bytes.");
    }

    /** Sends the head of a reply whose body follows, and is then {@link #end ended}. A negative length is unknown. */
    public OutputStream begin(int status, List<Header> headers, long length) throws IOException {
        OutputStream stream = open(new BasicClassicHttpResponse(status), headers, length);
        connection.flush();
        return stream;
    }

    public void end() throws IOException {
        requireNonNull(reply).close();
        connection.flush();
        ended = true;
    }

    public void respond(int status, List<Header> headers, byte[] content) throws IOException {
        open(new BasicClassicHttpResponse(status), headers, content.length).write(content);
        end();
    }

    public void respond(JsonNode json) throws IOException {
        respond(200, List.of(HeaderFilter.of("Content-Type", "application/json")), Json.MAPPER.writeValueAsBytes(json));
    }

    /** Does nothing once a reply has begun. */
    public void refuse(Refusal refusal) throws IOException {
        if (begun) {
            return;
        }
        BasicClassicHttpResponse head = headOf(refusal);
        byte[] content;
        if (target().startsWith("/") || refusal.code().equals("insufficient_quota")) {
            // One shape that the clients of both Anthropic and OpenAI can show.
            ObjectNode json = Json.MAPPER.createObjectNode().put("type", "error");
            json.putObject("error")
                    .put("type", refusal.code())
                    .put("code", refusal.code())
                    .put("message", refusal.reason());
            head.addHeader("Content-Type", "application/json");
            content = Json.MAPPER.writeValueAsBytes(json);
        } else {
            // Of a proxy's refusal, most tools show only the status line.
            head.setReasonPhrase(Texts.head(refusal.reason().replaceAll("[^ -~]", " "), 400));
            head.addHeader("Content-Type", "text/plain; charset=utf-8");
            content = ("Conclave: " + refusal.reason() + "\n").getBytes(UTF_8);
        }
        open(head, List.of(), content.length).write(content);
        end();
    }

    /** For a client that shows a refusal only in a shape of its own. */
    public void refuse(Refusal refusal, String contentType, JsonNode shape) throws IOException {
        if (!begun) {
            byte[] content = Json.MAPPER.writeValueAsBytes(shape);
            open(headOf(refusal), List.of(HeaderFilter.of("Content-Type", contentType)), content.length)
                    .write(content);
            end();
        }
    }

    /** Accepts a CONNECT. */
    public Raw openTunnel() throws IOException {
        begun = true;
        connection.writeHead(new BasicClassicHttpResponse(200, "Connection established"));
        connection.flush();
        return new Raw(connection.channel(), ByteBuffer.wrap(connection.readAhead()));
    }

    public void closeAfterwards() {
        closing = true;
    }

    /** Whether the connection can take another request. */
    public boolean leavesConnectionUsable() throws IOException {
        return ended && !closing && body.read() < 0;
    }

    private static BasicClassicHttpResponse headOf(Refusal refusal) {
        var head = new BasicClassicHttpResponse(refusal.status());
        refusal.retryHeaders().forEach(head::addHeader);
        head.addHeader("X-Conclave-Error", refusal.code());
        return head;
    }

    private OutputStream open(BasicClassicHttpResponse head, List<Header> headers, long length) throws IOException {
        begun = true;
        closing |= bodyLength != 0 && !bodyOpened;
        headers.forEach(head::addHeader);
        boolean neverHasBody = head.getCode() == 204 || head.getCode() == 304;
        boolean bodiless = neverHasBody || method().equals("HEAD");
        if (length >= 0 && !neverHasBody) {
            head.addHeader("Content-Length", length);
        } else if (!bodiless && !isOld()) {
            head.addHeader("Transfer-Encoding", "chunked");
        }
        if (closing) {
            head.addHeader("Connection", "close");
        }
        connection.writeHead(head);
        OutputStream stream = bodiless
                ? OutputStream.nullOutputStream()
                : connection.bodyWriter(length < 0 && isOld() ? Long.MAX_VALUE : length);
        reply = stream;
        return stream;
    }

    /** HTTP/1.0 has no chunks: a body of unknown length ends with the connection. */
    private boolean isOld() {
        return HttpVersion.HTTP_1_0.equals(request.getVersion());
    }
}
