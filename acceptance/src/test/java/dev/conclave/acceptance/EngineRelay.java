package dev.conclave.acceptance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A loopback port that leads to an address as the tests' engine sees it, which may be in a network namespace. */
final class EngineRelay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private final int port;
    private final Process listener;

    /** @param target as {@code HOST:PORT} */
    EngineRelay(String target) {
        String namespace = System.getenv("CONCLAVE_TEST_NETWORK");
        try {
            try (var free = new ServerSocket(0, 0, LOOPBACK)) {
                port = free.getLocalPort();
            }
            var builder = new ProcessBuilder(
                    "socat", "TCP-LISTEN:" + port + ",bind=127.0.0.1,fork,nodelay", "SYSTEM:exec $ONWARD,nofork");
            builder.environment()
                    .put(
                            "ONWARD",
                            (namespace == null ? "" : "nsenter --net=" + namespace + " ") + "socat STDIO TCP4:" + target
                                    + ",nodelay");
            listener = builder.redirectError(ProcessBuilder.Redirect.DISCARD).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Waiting.patiently()
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> new Socket(LOOPBACK, port).close());
    }

    /** As {@code HOST:PORT}. */
    String address() {
        return "127.0.0.1:" + port;
    }

    @Override
    public void close() {
        listener.descendants().forEach(ProcessHandle::destroy);
        listener.destroy();
    }
}
