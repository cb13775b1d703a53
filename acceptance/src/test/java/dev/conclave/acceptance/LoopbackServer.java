package dev.conclave.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Another project's HTTP server that takes {@code --host} and {@code --port}, on a free port of loopback. */
final class LoopbackServer implements AutoCloseable {
    private final int port = freePort();
    private final Command process;

    /** Returns once that path answers with success. */
    LoopbackServer(List<String> line, Map<String, String> environment, Path folder, String healthPath)
            throws IOException {
        Stream<String> address = Stream.of("--host", "127.0.0.1", "--port", Integer.toString(port));
        process = new Command(Stream.concat(line.stream(), address).toList(), environment, folder);
        try {
            Waiting.patiently().atMost(Duration.ofMinutes(3)).ignoreExceptions().untilAsserted(() -> get(healthPath));
        } catch (RuntimeException neverReady) {
            close();
            throw neverReady;
        }
    }

    static int freePort() throws IOException {
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return free.getLocalPort();
        }
    }

    String url() {
        return "http://127.0.0.1:" + port;
    }

    String get(String path) throws IOException {
        try (InputStream body = URI.create(url() + path).toURL().openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }

    @Override
    public void close() {
        process.terminate();
    }
}
