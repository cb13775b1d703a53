package dev.conclave.client;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** An open terminal in a sandbox. Closing it leaves its program running. Any thread may use it. */
public final class Terminal implements AutoCloseable {
    private static final CallEnd CLOSED = new CallEnd("disconnected", null);

    private final HttpClient client;
    private final WebSocket socket;
    private final CompletableFuture<CallEnd> end;

    private Terminal(HttpClient client, WebSocket socket, CompletableFuture<CallEnd> end) {
        this.client = client;
        this.socket = socket;
        this.end = end;
    }

    static Terminal open(Http http, String path, OutputStream screen) {
        HttpClient.Builder builder = HttpClient.newBuilder();
        if (Http.isLoopback(http.server())) {
            builder.proxy(HttpClient.Builder.NO_PROXY);
        }
        HttpClient client = builder.build();
        WebSocket.Builder handshake = client.newWebSocketBuilder().connectTimeout(Http.PATIENCE);
        http.authorization().ifPresent(value -> handshake.header("Authorization", value));
        URI url = URI.create(http.url(path).toString().replaceFirst("^(?i)http", "ws"));
        var receiver = new Receiver(screen);
        try {
            return new Terminal(client, handshake.buildAsync(url, receiver).join(), receiver.end);
        } catch (CompletionException e) {
            client.shutdownNow();
            throw switch (e.getCause()) {
                case WebSocketHandshakeException refusal ->
                    new ProblemException(
                            refusal.getResponse().statusCode(),
                            Http.documentIn(String.valueOf(refusal.getResponse().body())));
                case IOException failure -> new ConnectionException(http.server(), failure);
                case null, default -> e;
            };
        }
    }

    /** Completes once all output has been written. It never fails: a lost connection is the ending {@code broken}. */
    public CompletableFuture<CallEnd> end() {
        return end.copy();
    }

    /** Waits while the program reads nothing. After the end, keys are dropped. */
    public synchronized void type(byte[] keys) {
        await(socket.sendBinary(ByteBuffer.wrap(keys), true));
    }

    public synchronized void resize(int rows, int columns) {
        await(socket.sendText(
                JsonObject.empty().with("rows", rows).with("columns", columns).toString(), true));
    }

    @Override
    public void close() {
        end.complete(CLOSED);
        socket.abort();
        client.shutdownNow();
    }

    /** A failure to send shows as the terminal's end. */
    private void await(CompletableFuture<WebSocket> sent) {
        var _ = CompletableFuture.anyOf(sent.exceptionally(_ -> socket), end).join();
    }

    private static final class Receiver implements WebSocket.Listener {
        private final OutputStream screen;
        private final StringBuilder text = new StringBuilder();
        private final CompletableFuture<CallEnd> end = new CompletableFuture<>();

        Receiver(OutputStream screen) {
            this.screen = screen;
        }

        @Override
        public @Nullable CompletionStage<?> onBinary(WebSocket socket, ByteBuffer data, boolean last) {
            byte[] output = new byte[data.remaining()];
            data.get(output);
            try {
                if (!end.isDone()) {
                    screen.write(output);
                    screen.flush();
                    socket.request(1);
                }
            } catch (IOException screenHasGone) {
                end.complete(CLOSED);
            }
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onText(WebSocket socket, CharSequence data, boolean last) {
            text.append(data);
            if (last) {
                end.complete(CallEnd.from(Http.documentIn(text.toString())));
            }
            socket.request(1);
            return null;
        }

        @Override
        public @Nullable CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
            end.complete(CallEnd.BROKEN);
            return null;
        }

        @Override
        public void onError(WebSocket socket, Throwable fault) {
            end.complete(CallEnd.BROKEN);
        }
    }
}
