package dev.conclave.worker.link;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.Frame;
import dev.conclave.protocol.FrameField;
import dev.conclave.protocol.Greetings;
import dev.conclave.protocol.SocketNames;
import dev.conclave.worker.agent.Inbox;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.PausableDeadline;
import dev.conclave.worker.agent.WorkerAssignment;
import dev.conclave.worker.agent.WorkerEnvironment;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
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
    private static final long FIRST_PAUSE_MS = 20;
    private static final long LONGEST_PAUSE_MS = 1000;

    private record Ending(Frame verdict, List<OutputFile> artifacts) {}

    private final WorkerEnvironment sandbox;
    private final Spool spool;
    private final BlockingQueue<WorkerAssignment> assignment = new ArrayBlockingQueue<>(1);
    private final CountDownLatch delivered = new CountDownLatch(1);
    private final Thread reader = new Thread(this::keepConnected, "bridge-reader");
    private final Inbox inbox = new Inbox();
    private boolean assigned;
    private volatile boolean over;
    private volatile @Nullable Ending ending;
    private volatile Consumer<String> onFailure = _ -> {};
    private volatile Consumer<String> onCall = _ -> {};

    public BridgeLink(WorkerEnvironment sandbox) throws IOException {
        this.sandbox = sandbox;
        spool = new Spool(sandbox.state());
    }

    public Inbox inbox() {
        return inbox;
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
    public WorkerAssignment awaitAssignment() throws InterruptedException {
        return assignment.take();
    }

    /** Null if none has come in that time. */
    public @Nullable WorkerAssignment awaitAssignment(Duration limit) throws InterruptedException {
        return assignment.poll(limit.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Returns once Kafka has every message and the verdict. */
    public void deliver(Frame verdict, List<OutputFile> artifacts) throws InterruptedException {
        ending = new Ending(verdict, artifacts);
        spool.seal();
        delivered.await();
    }

    /** Like {@link #deliver}, but it waits only so long. */
    public void offer(Frame verdict, List<OutputFile> artifacts, Duration limit) throws InterruptedException {
        ending = new Ending(verdict, artifacts);
        spool.seal();
        boolean _ = over || new PausableDeadline(limit).await(delivered);
    }

    /** Gives the spooled messages a last chance to arrive. */
    public void flush(Duration limit) throws InterruptedException {
        spool.awaitEmpty(new PausableDeadline(limit));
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
                        UnixDomainSocketAddress.of(sandbox.sockets().resolve(SocketNames.BRIDGE)))) {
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
        out.write(Greetings.worker(sandbox.token()));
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
                            assignment.add(WorkerAssignment.of(JsonFields.of(
                                    WorkerJson.parse(frame.get(FrameField.JSON)).orElseThrow())));
                        }
                    }
                    case Frame.ACKNOWLEDGED -> spool.acknowledge(Long.parseLong(frame.get(FrameField.NUMBER)));
                    case Frame.TOLD ->
                        inbox.add(Integer.parseInt(frame.get(FrameField.NUMBER)), frame.get(FrameField.CONTENT));
                    case Frame.CALL -> onCall.accept(frame.get(FrameField.ID));
                    case Frame.DONE -> {
                        over = true;
                        delivered.countDown();
                    }
                    case Frame.REFUSED -> fail("The bridge refused it: " + frame.get(FrameField.REASON));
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
            for (OutputFile artifact : last.artifacts()) {
                upload(artifact, out, buffer);
            }
            out.write(last.verdict().encode());
        } catch (IOException | InterruptedException e) {
            // The reader sees the same break, after any refusal that came before it, and connects again.
        }
    }

    private void upload(OutputFile artifact, OutputStream out, byte[] buffer) throws IOException {
        out.write(new Frame(Frame.FILE)
                .put(FrameField.NAME, artifact.name())
                .put(FrameField.BYTES, artifact.bytes())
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

    private InputStream open(OutputFile artifact) throws IOException {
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
