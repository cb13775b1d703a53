package dev.conclave.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/**
 * The network between a client and a server on loopback, which a test can cut. A cut is a partition and not a refusal:
 * nobody is told, and what was sent meanwhile arrives once it is mended, even if its sender has given up by then.
 */
public final class Link implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private interface Reader {
        /** The next bytes; none at the end. */
        byte[] next(DataInputStream in) throws IOException;
    }

    private final ServerSocket listener;
    private final int serverPort;
    private final Reader replies;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile CountDownLatch mended = new CountDownLatch(0);

    private Link(int serverPort, boolean kafka) throws IOException {
        this.serverPort = serverPort;
        listener = new ServerSocket(0, 256, InetAddress.ofLiteral(HOST));
        replies = kafka ? this::readdressed : Link::anyBytes;
        Thread.ofVirtual().name("link").start(this::acceptAll);
    }

    public static Link to(KafkaSettings kafka) throws IOException {
        return new Link(URI.create("kafka://" + kafka.bootstrapServers()).getPort(), true);
    }

    public static Link to(DatabaseSettings database) throws IOException {
        return new Link(URI.create(database.url().substring("jdbc:".length())).getPort(), false);
    }

    /** The same broker, by way of this link. */
    public KafkaSettings through(KafkaSettings kafka) {
        return KafkaSettings.of(HOST + ":" + listener.getLocalPort(), kafka.properties(), kafka.topicPrefix());
    }

    /** The same database, by way of this link. */
    public DatabaseSettings through(DatabaseSettings database) {
        String url = database.url().replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
        return new DatabaseSettings(url, database.user(), database.password());
    }

    public void cut() {
        if (mended.getCount() == 0) {
            mended = new CountDownLatch(1);
        }
    }

    public void mend() {
        mended.countDown();
    }

    /** Breaks every open connection, as a server does that restarts. */
    public void reset() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        reset();
        mend();
    }

    private void acceptAll() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.ofVirtual().name("link-requests").start(() -> serve(client));
            }
        } catch (IOException closed) {
            // The link is closed.
        }
    }

    private void serve(Socket client) {
        try (client;
                var server = new Socket()) {
            sockets.addAll(Set.of(client, server));
            mended.await();
            server.connect(new InetSocketAddress(listener.getInetAddress(), serverPort));
            Thread back = Thread.ofVirtual().name("link-replies").start(() -> pump(server, client, replies));
            pump(client, server, Link::anyBytes);
            back.join();
        } catch (IOException | InterruptedException e) {
            // Closing both sockets tells both ends.
        } finally {
            sockets.removeIf(Socket::isClosed);
        }
    }

    private void pump(Socket from, Socket to, Reader reader) {
        try {
            try {
                to.setTcpNoDelay(true);
                var in = new DataInputStream(from.getInputStream());
                OutputStream out = to.getOutputStream();
                for (byte[] bytes = reader.next(in); bytes.length > 0; bytes = reader.next(in)) {
                    mended.await();
                    out.write(bytes);
                }
            } finally {
                mended.await();
                to.shutdownOutput();
            }
        } catch (IOException | InterruptedException e) {
            // One end has gone, and the other has been told.
        }
    }

    private static byte[] anyBytes(DataInputStream in) throws IOException {
        byte[] buffer = new byte[16 * 1024];
        return Arrays.copyOf(buffer, Math.max(0, in.read(buffer)));
    }

    /** A broker tells its clients its own host and port, by which they would go round the link. */
    private byte[] readdressed(DataInputStream in) throws IOException {
        int length = in.readInt();
        byte[] frame =
                ByteBuffer.allocate(Integer.BYTES + length).putInt(length).array();
        in.readFully(frame, Integer.BYTES, length);
        byte[] theirs = address(serverPort);
        for (int at = 0; at + theirs.length <= frame.length; at++) {
            if (frame[at] == theirs[0] && Arrays.equals(frame, at, at + theirs.length, theirs, 0, theirs.length)) {
                System.arraycopy(address(listener.getLocalPort()), 0, frame, at, theirs.length);
            }
        }
        return frame;
    }

    private static byte[] address(int port) {
        return ByteBuffer.allocate(HOST.length() + Integer.BYTES)
                .put(HOST.getBytes(US_ASCII))
                .putInt(port)
                .array();
    }
}
