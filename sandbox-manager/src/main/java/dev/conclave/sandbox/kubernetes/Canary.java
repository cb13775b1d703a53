package dev.conclave.sandbox.kubernetes;

import dev.conclave.sandbox.backend.SandboxException;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** A port that takes every connection and says nothing. A pod that can reach it is not sealed. */
final class Canary implements Closeable {
    private static final int CONNECT_MILLIS = 3000;

    private final ServerSocket listener;

    Canary(InetAddress bind, int port) throws IOException {
        listener = new ServerSocket(port, 1024, bind);
        Thread.ofVirtual().name("canary").start(this::acceptAll);
    }

    /** Its {@code ADDRESS:PORT} under that address, once it has answered there. A dead port would prove every pod sealed. */
    String provenAt(InetAddress address) {
        String place = address.getHostAddress() + ":" + listener.getLocalPort();
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(new InetSocketAddress(address, listener.getLocalPort()), CONNECT_MILLIS);
            return place;
        } catch (IOException e) {
            throw new SandboxException(
                    "This manager cannot reach its own canary at " + place
                            + ". Set kubernetes.canary_address to an address of its own.",
                    e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                listener.accept().close();
            } catch (IOException closedOrOutOfDescriptors) {
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
        }
    }
}
