package dev.conclave.kit.tls;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLSocket;

/** Carries bytes both ways between a TLS connection and a Unix socket. Either direction may end first. */
public final class SocketSplice {
    private static final int BUFFER = 32 * 1024;

    /** Once the local side has said all, how long the remote one may stay silent. */
    private static final Duration LINGER = Duration.ofSeconds(60);

    private final SSLSocket remote;
    private final SocketChannel local;
    private final AtomicLong moved = new AtomicLong();

    public SocketSplice(SSLSocket remote, SocketChannel local) {
        this.remote = remote;
        this.local = local;
    }

    /** Returns when there is nothing more to carry. The caller closes both. */
    public void run() throws IOException, InterruptedException {
        Thread inward = Thread.ofVirtual().name("tls-inward").start(this::carryInward);
        copy(Channels.newInputStream(local), remote.getOutputStream());
        remote.shutdownOutput();
        long before;
        do {
            before = moved.get();
        } while (!inward.join(LINGER) && moved.get() > before);
    }

    private void carryInward() {
        try {
            try {
                copy(remote.getInputStream(), Channels.newOutputStream(local));
            } finally {
                local.shutdownOutput();
            }
        } catch (IOException e) {
            // The local side may have refused early, and its reply must still get out. So nothing is closed here.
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
