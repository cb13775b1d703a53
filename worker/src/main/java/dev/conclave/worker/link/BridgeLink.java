package dev.conclave.worker.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Artifact;
import dev.conclave.worker.agent.Assignment;
import dev.conclave.worker.agent.Patience;
import dev.conclave.worker.agent.Sandbox;
import dev.conclave.worker.json.Json;
import dev.conclave.worker.json.JsonObject;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connection to the bridge, made again whenever it breaks. One thread connects and reads. Once the bridge has
 * admitted the worker, a second sends the spool, then the artifacts and the verdict.
 */
public final class BridgeLink implements Closeable {
    static final int PROTOCOL = 2;
    private static final long FIRST_PAUSE_MS = 20;
    private static final long LONGEST_PAUSE_MS = 1000;

    private record Ending(Frame verdict, List<Artifact> artifacts) {}

    private final Sandbox sandbox;
    private final Spool spool;
    private final BlockingQueue<Assignment> assignment = new ArrayBlockingQueue<>(1);
    private final CountDownLatch delivered = new CountDownLatch(1);
    private final Thread reader = new Thread(this::keepConnected, "bridge-reader");
    private boolean assigned;
    private volatile boolean over;
    private volatile @Nullable Ending ending;
    private volatile Consumer<String> onFailure = _ -> {};
    private volatile Consumer<String> onCall = _ -> {};

    public BridgeLink(Sandbox sandbox) throws IOException {
        this.sandbox = sandbox;
        spool = new Spool(sandbox.state());
    }

    /** The listener gets the id of each command or terminal that the bridge asks for, and must not block. */
    public void onCall(Consumer<String> listener) {
        onCall = listener;
    }

    /** Starts to connect. The listener is told why, if the link has to give up; nothing is delivered after that. */
    public void open(Consumer<String> failureListener) {
        onFailure = failureListener;
        reader.setDaemon(true);
        reader.start();
    }

    /** Waits without limit: a warm sandbox may stand ready for hours. */
    public Assignment awaitAssignment() throws InterruptedException {
        return assignment.take();
    }

    /** Null if none has come in that time. */
    public @Nullable Assignment awaitAssignment(Duration limit) throws InterruptedException {
        return assignment.poll(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Returns once Kafka has every message and the verdict. */
    public void deliver(Frame verdict, List<Artifact> artifacts) throws InterruptedException {
        ending = new Ending(verdict, artifacts);
        spool.seal();
        delivered.await();
    }

    /** Like {@link #deliver}, but it waits only so long. */
    public void offer(Frame verdict, List<Artifact> artifacts, Duration limit) throws InterruptedException {
        ending = new Ending(verdict, artifacts);
        spool.seal();
        boolean _ = over || new Patience(limit).await(delivered);
    }

    /** Gives the spooled messages a last chance to arrive. */
    public void flush(Duration limit) throws InterruptedException {
        spool.awaitEmpty(new Patience(limit));
    }

    @Override
    public void close() throws IOException {
        over = true;
        reader.interrupt();
        spool.close();
    }

    Spool spool() {
        return spool;
    }

    private void keepConnected() {
        long pauseMs = FIRST_PAUSE_MS;
        try {
            while (!over) {
                try (var channel = SocketChannel.open(
                        UnixDomainSocketAddress.of(sandbox.sockets().resolve("bridge.sock")))) {
                    converse(channel);
                } catch (IOException bridgeIsAway) {
                    Thread.sleep(pauseMs);
                    pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS);
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            fail("The bridge's reply could not be read: " + e);
        }
    }

    private void converse(SocketChannel channel) throws IOException, InterruptedException {
        OutputStream out = Channels.newOutputStream(channel);
        out.write(("CONCLAVE-WORKER " + PROTOCOL + " " + sandbox.token() + "\n").getBytes(UTF_8));
        var in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
        var sender = new Thread(() -> send(out), "bridge-sender");
        sender.setDaemon(true);
        try {
            while (!over) {
                Frame frame = Frame.read(in);
                switch (frame.type()) {
                    case Frame.ASSIGNMENT -> {
                        spool.onConnected();
                        sender.start();
                        if (!assigned) {
                            assigned = true;
                            assignment.add(Assignment.of(
                                    JsonObject.of(Json.parse(frame.get("json")).orElseThrow())));
                        }
                    }
                    case Frame.ACKNOWLEDGED -> spool.acknowledge(Long.parseLong(frame.get("number")));
                    case Frame.CALL -> onCall.accept(frame.get("id"));
                    case Frame.DONE -> {
                        over = true;
                        delivered.countDown();
                    }
                    case Frame.REFUSED -> fail("The bridge refused it: " + frame.get("reason"));
                    default -> throw new IllegalStateException("Unknown frame " + frame.type());
                }
            }
        } finally {
            spool.onDisconnected();
            channel.close();
            sender.join();
        }
    }

    private void send(OutputStream out) {
        try {
            byte[] buffer = new byte[64 * 1024];
            for (int length = spool.next(buffer); length >= 0; length = spool.next(buffer)) {
                out.write(buffer, 0, length);
            }
            Ending last = requireNonNull(ending);
            for (Artifact artifact : last.artifacts()) {
                upload(artifact, out, buffer);
            }
            out.write(last.verdict().encode());
        } catch (IOException | InterruptedException e) {
            // The reader sees the same break, after any refusal that came before it, and connects again.
        }
    }

    private void upload(Artifact artifact, OutputStream out, byte[] buffer) throws IOException {
        out.write(new Frame(Frame.FILE)
                .put("name", artifact.name())
                .put("bytes", artifact.bytes())
                .encode());
        try (InputStream file = open(artifact)) {
            for (long left = artifact.bytes(); left > 0; ) {
                int length = file.read(buffer, 0, (int) Math.min(buffer.length, left));
                if (length < 0) {
                    throw fail("The artifact " + artifact.name() + " shrank while it was being sent");
                }
                out.write(buffer, 0, length);
                left -= length;
            }
        }
    }

    private InputStream open(Artifact artifact) throws IOException {
        try {
            return Files.newInputStream(artifact.file(), LinkOption.NOFOLLOW_LINKS);
        } catch (IOException e) {
            throw fail("The artifact " + artifact.name() + " could not be read: " + e);
        }
    }

    private IOException fail(String reason) {
        over = true;
        spool.abandon();
        onFailure.accept(reason);
        return new IOException(reason);
    }
}
