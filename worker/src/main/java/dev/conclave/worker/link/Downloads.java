package dev.conclave.worker.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Sandbox;
import dev.conclave.worker.agent.SetupException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Fetches a blob that the assignment names, on a connection of its own to the bridge. */
public final class Downloads {
    private static final Duration PAUSE = Duration.ofMillis(200);

    private Downloads() {}

    /** Starts again whenever the connection breaks, for as long as the attempt lasts. */
    public static void fetch(Sandbox sandbox, String sha256, Path file) throws IOException, InterruptedException {
        while (true) {
            try (OutputStream out = Files.newOutputStream(file)) {
                if (receive(sandbox, sha256, out)) {
                    return;
                }
            }
            Thread.sleep(PAUSE);
        }
    }

    /** False if the bridge is away. A fault of the disk is thrown, since no further try would mend it. */
    private static boolean receive(Sandbox sandbox, String sha256, OutputStream out) throws IOException {
        try (var channel =
                SocketChannel.open(UnixDomainSocketAddress.of(sandbox.sockets().resolve("bridge.sock")))) {
            Channels.newOutputStream(channel)
                    .write(("CONCLAVE-BLOB " + BridgeLink.PROTOCOL + " " + sandbox.token() + " " + sha256 + "\n")
                            .getBytes(UTF_8));
            var in = new DataInputStream(Channels.newInputStream(channel));
            Frame reply = Frame.read(in);
            if (reply.type() != Frame.FILE) {
                throw new SetupException("The bridge refused the blob " + sha256 + ". " + reply.get("reason") + ".");
            }
            byte[] buffer = new byte[256 * 1024];
            for (long left = Long.parseLong(reply.get("bytes")); left > 0; ) {
                int length = (int) Math.min(buffer.length, left);
                in.readFully(buffer, 0, length);
                keep(buffer, length, out);
                left -= length;
            }
            return true;
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        } catch (IOException bridgeIsAway) {
            return false;
        }
    }

    private static void keep(byte[] buffer, int length, OutputStream out) {
        try {
            out.write(buffer, 0, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
