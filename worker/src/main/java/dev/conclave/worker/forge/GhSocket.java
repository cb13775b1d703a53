package dev.conclave.worker.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.FileNames;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A Unix socket that leads to the relay. Only on such a socket does gh speak plain HTTP to any host. Through a proxy it
 * does so to {@code github.localhost} alone, which {@code NO_PROXY=localhost} takes away from the proxy.
 */
final class GhSocket implements Closeable {
    private static final int LONGEST_PATH = 100;

    private final ServerSocketChannel server;
    private final Path path;
    private final int port;

    private GhSocket(ServerSocketChannel server, Path path, int port) {
        this.server = server;
        this.path = path;
        this.port = port;
    }

    static GhSocket open(Path folder, int port) throws IOException {
        Path path = Files.createDirectories(folder.resolve("socket")).resolve("gh");
        if (FileNames.text(path).getBytes(UTF_8).length > LONGEST_PATH) {
            path = Files.createTempDirectory(Path.of("/tmp"), "conclave-").resolve("gh");
        }
        var socket = new GhSocket(
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(path)),
                path,
                port);
        Thread.ofPlatform().daemon().name("gh").start(socket::acceptAll);
        return socket;
    }

    Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        server.close();
        Files.deleteIfExists(path);
        Files.deleteIfExists(requireNonNull(path.getParent()));
    }

    private void acceptAll() {
        try {
            while (true) {
                SocketChannel gh = server.accept();
                Thread.ofPlatform().daemon().name("gh-requests").start(() -> serve(gh));
            }
        } catch (IOException closed) {
            // The agent has ended.
        }
    }

    private void serve(SocketChannel gh) {
        try (gh;
                SocketChannel relay =
                        SocketChannel.open(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port))) {
            relay.socket().setTcpNoDelay(true);
            Thread.ofPlatform().daemon().name("gh-replies").start(() -> copy(relay, gh));
            copy(gh, relay);
        } catch (IOException unreachable) {
            // gh reports the closed connection.
        }
    }

    private static void copy(ByteChannel from, ByteChannel to) {
        try (to) {
            ByteBuffer buffer = ByteBuffer.allocate(64 * 1024);
            while (from.read(buffer.clear()) >= 0) {
                to.write(buffer.flip());
            }
        } catch (IOException closed) {
            // The other direction has ended the connection.
        }
    }
}
