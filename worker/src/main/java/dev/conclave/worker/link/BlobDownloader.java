package dev.conclave.worker.link;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;
import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.agent.WorkerEnvironment;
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
public final class BlobDownloader {
    private static final Duration PAUSE = Duration.ofMillis(200);

    private BlobDownloader() {}

    /** Starts again whenever the connection breaks, for as long as the attempt lasts. */
    public static void fetch(WorkerEnvironment sandbox, String sha256, Path file)
            throws IOException, InterruptedException {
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
    private static boolean receive(WorkerEnvironment sandbox, String sha256, OutputStream out) throws IOException {
        try (var channel =
                SocketChannel.open(UnixDomainSocketAddress.of(sandbox.sockets().resolve(SocketNames.BRIDGE)))) {
            Channels.newOutputStream(channel).write(Greetings.blob(sandbox.token(), sha256));
            var in = new DataInputStream(Channels.newInputStream(channel));
            Frame reply = Frame.read(in);
            if (reply.type() != Frame.FILE) {
                throw new SetupException(
                        "The bridge refused the blob " + sha256 + ". " + reply.get(FrameField.REASON) + ".");
            }
            byte[] buffer = new byte[256 * 1024];
            for (long left = Long.parseLong(reply.get(FrameField.BYTES)); left > 0; ) {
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
