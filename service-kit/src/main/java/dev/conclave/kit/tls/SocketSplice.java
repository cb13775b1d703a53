package dev.conclave.kit.tls;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLSocket;

/** Carries bytes both ways between a remote sandbox and a service's socket. Either direction may end first. */
final class SocketSplice {
    private static final int BUFFER = 32 * 1024;

    /** Once the service has said all, how long the sandbox may stay silent. */
    private static final Duration LINGER = Duration.ofSeconds(60);

    private final SSLSocket sandbox;
    private final SocketChannel service;
    private final AtomicLong moved = new AtomicLong();

    SocketSplice(SSLSocket sandbox, SocketChannel service) {
        this.sandbox = sandbox;
        this.service = service;
    }

    /** Returns when there is nothing more to carry. The caller closes both. */
    void run() throws IOException, InterruptedException {
        Thread inward = Thread.ofVirtual().name("tls-inward").start(this::carryInward);
        copy(Channels.newInputStream(service), sandbox.getOutputStream());
        sandbox.shutdownOutput();
        long before;
        do {
            before = moved.get();
        } while (!inward.join(LINGER) && moved.get() > before);
    }

    private void carryInward() {
        try {
            try {
                copy(sandbox.getInputStream(), Channels.newOutputStream(service));
            } finally {
                service.shutdownOutput();
            }
        } catch (IOException e) {
            // The service may have refused early, and its reply must still get out. So nothing is closed here.
        }
    }

    private void copy(InputStream from, OutputStream to) throws IOException {
        byte[] buffer = new byte[BUFFER];
        for (int length = from.read(buffer); length >= 0; length = from.read(buffer)) {
            to.write(buffer, 0, length);
            moved.addAndGet(length);
        }
    }
}
