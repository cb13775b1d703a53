package dev.conclave.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.SocketNames;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.Topics;
import dev.conclave.testing.TestPlatform;
import dev.conclave.testing.TopicProbe;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Plays a sandbox: it has a grant, and like the worker it relays a loopback port to the gateway's socket. */
final class Agent implements AutoCloseable {
    private final TestPlatform platform;
    private final TopicProbe<Event> events;
    private final SocketFolder sockets;
    private final String token = Tokens.random();
    private final ServerSocket relay = new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
    private final List<Closeable> connections = new CopyOnWriteArrayList<>();
    private final HttpClient direct = client().build();
    private final HttpClient proxied = client().proxy(
                    ProxySelector.of((InetSocketAddress) relay.getLocalSocketAddress()))
            .build();
    private final Grant grant;

    Agent(TestPlatform platform, TopicProbe<Event> events, SocketFolder sockets, Grant.Builder grant)
            throws IOException {
        this.platform = platform;
        this.events = events;
        this.sockets = sockets;
        this.grant = grant.setTokenSha256(Tokens.sha256(token)).build();
        platform.publish(Topics.GRANTS, Tokens.sha256(token), this.grant);
        Thread.ofVirtual().start(this::relayAll);
    }

    String runId() {
        return grant.getRunId();
    }

    String url() {
        return "http://127.0.0.1:" + relay.getLocalPort();
    }

    void revoke() {
        platform.publish(Topics.GRANTS, grant.getTokenSha256(), null);
    }

    void expireAt(Instant time) {
        platform.publish(
                Topics.GRANTS,
                grant.getTokenSha256(),
                Grant.newBuilder(grant).setExpiresAt(time).build());
    }

    HttpResponse<String> get(String path, String... headers) throws Exception {
        return direct.send(request(url() + path, headers).build(), BodyHandlers.ofString());
    }

    /** In the body, a single quote stands for a double one. */
    HttpResponse<String> post(String path, String json, String... headers) throws Exception {
        return direct.send(posting(path, json, headers), BodyHandlers.ofString());
    }

    BufferedReader stream(String path, String json) throws Exception {
        InputStream body =
                direct.send(posting(path, json), BodyHandlers.ofInputStream()).body();
        return new BufferedReader(new InputStreamReader(body, UTF_8));
    }

    HttpResponse<String> browse(String url) throws Exception {
        return browse(request(url));
    }

    HttpResponse<String> browse(HttpRequest.Builder request) throws Exception {
        return proxied.send(request.build(), BodyHandlers.ofString());
    }

    Socket connect() throws IOException {
        var socket = new Socket(relay.getInetAddress(), relay.getLocalPort());
        socket.setSoTimeout(20_000);
        connections.add(socket);
        return socket;
    }

    /** Sends the text as it is, and returns all that comes back. */
    String raw(String request) throws IOException {
        try (Socket socket = connect()) {
            socket.getOutputStream().write(request.getBytes(UTF_8));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** The head of the answer to a CONNECT. */
    String askForTunnel(String authority) throws IOException {
        return askForTunnel(connect(), authority);
    }

    Socket tunnel(String authority) throws IOException {
        Socket socket = connect();
        assertThat(askForTunnel(socket, authority)).startsWith("HTTP/1.1 200");
        return socket;
    }

    /** Its events of that type so far. */
    List<Event> events(String type) {
        return events.all().stream().filter(event -> isOwn(event, type)).toList();
    }

    Event await(String type) {
        return events.await(event -> isOwn(event, type));
    }

    static String headOf(InputStream in) throws IOException {
        var head = new StringBuilder();
        for (int next = in.read(); next >= 0; next = in.read()) {
            if (head.append((char) next).toString().endsWith("\r\n\r\n")) {
                break;
            }
        }
        return head.toString();
    }

    /** Copies on a thread of its own, and passes the end on. */
    static void pump(InputStream from, OutputStream to, Closeable atEnd) {
        Thread.ofVirtual().start(() -> {
            try (atEnd) {
                from.transferTo(to);
            } catch (IOException closed) {
                // The other direction, or the test, has ended the connection.
            }
        });
    }

    @Override
    public void close() throws IOException {
        direct.shutdownNow();
        proxied.shutdownNow();
        relay.close();
        for (Closeable connection : connections) {
            connection.close();
        }
    }

    private boolean isOwn(Event event, String type) {
        return grant.getAgent().equals(event.getAgent()) && event.getType().equals(type);
    }

    private static String askForTunnel(Socket socket, String authority) throws IOException {
        socket.getOutputStream().write(("CONNECT " + authority + " HTTP/1.1\r\n\r\n").getBytes(UTF_8));
        return headOf(socket.getInputStream());
    }

    private HttpRequest posting(String path, String json, String... headers) {
        return request(url() + path, headers)
                .POST(BodyPublishers.ofString(json.replace('\'', '"')))
                .build();
    }

    private static HttpRequest.Builder request(String url, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url)).timeout(Duration.ofSeconds(30));
        return headers.length == 0 ? request : request.headers(headers);
    }

    private static HttpClient.Builder client() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).followRedirects(HttpClient.Redirect.NEVER);
    }

    private void relayAll() {
        try {
            while (true) {
                Socket socket = relay.accept();
                socket.setTcpNoDelay(true);
                SocketChannel gateway = sockets.reach(SocketNames.GATEWAY, SocketChannel::open);
                connections.addAll(List.of(socket, gateway));
                gateway.write(UTF_8.encode("CONCLAVE " + token + "\n"));
                pump(socket.getInputStream(), Channels.newOutputStream(gateway), gateway::shutdownOutput);
                pump(Channels.newInputStream(gateway), socket.getOutputStream(), socket::shutdownOutput);
            }
        } catch (IOException closed) {
            // The test is over.
        }
    }
}
