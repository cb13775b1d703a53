package dev.conclave.worker.remote;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Shows that the sandbox's network is closed, where that rests on a policy which a cluster may accept and ignore. */
final class SealCheck {
    /** Long enough for one lost packet to be sent again. */
    private static final int CONNECT_MILLIS = 1200;

    private static final Duration PAUSE = Duration.ofMillis(250);

    private SealCheck() {}

    /**
     * Returns once the canary cannot be reached. The caller has shown that the network as such works.
     *
     * @param patience for a policy that is applied a moment after the sandbox has started
     */
    static void require(String canary, Duration patience) throws IOException {
        int colon = canary.lastIndexOf(':');
        var address = new InetSocketAddress(
                InetAddress.ofLiteral(canary.substring(0, colon)), Integer.parseInt(canary.substring(colon + 1)));
        long giveUp = System.nanoTime() + patience.toNanos();
        while (reaches(address)) {
            if (giveUp - System.nanoTime() < 0) {
                throw new IOException(
                        "the sandbox is not sealed: it can reach " + canary
                                + ", which its network policy must forbid. No agent runs"
                                + " in it. Either the namespace lacks that policy, or the cluster's network plugin does not enforce NetworkPolicy.");
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private static boolean reaches(InetSocketAddress address) {
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address, CONNECT_MILLIS);
            return true;
        } catch (IOException droppedOrRejected) {
            return false;
        }
    }
}
