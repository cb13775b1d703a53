package dev.conclave.bridge.connections;

import dev.conclave.bridge.frames.BridgeFrames;
import dev.conclave.bridge.frames.Greeting;
import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.schemas.Grant;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's connection. One thread reads. Another waits for the grant, and then writes the assignment and the
 * acknowledgements, so that neither Kafka's thread nor the grants' ever waits for a worker.
 */
final class WorkerConnection {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerConnection.class);
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private final SocketChannel channel;
    private final BridgeServer server;
    private final Clock clock;
    private final Semaphore news = new Semaphore(0);
    private final Queue<String> calls = new ConcurrentLinkedQueue<>();
    private final Thread reader = Thread.ofVirtual().name("bridge-reader").unstarted(this::read);
    private volatile @Nullable FramePublisher intake;
    private volatile long lastRead;
    private volatile boolean verdictRead;
    private volatile boolean takesCalls;
    private volatile boolean takesMessages;
    private int messagesSent;

    WorkerConnection(SocketChannel channel, BridgeServer server, Clock clock) {
        this.channel = channel;
        this.server = server;
        this.clock = clock;
    }

    void start() {
        reader.start();
    }

    /** The grant has changed, or Kafka has answered. */
    void wake() {
        news.release();
    }

    /** Notes a message's number. The worker is told only of those that it has sent on this connection. */
    void onMessage(long number) {
        if (lastRead != 0 && number != lastRead + 1) {
            throw new ViolationException("Messages are not numbered one after another");
        }
        lastRead = number;
    }

    boolean isAdmitted() {
        return intake != null;
    }

    boolean takesCalls() {
        return takesCalls;
    }

    void askToCall(String id) {
        calls.add(id);
        wake();
    }

    void forgetCall(String id) {
        calls.remove(id);
    }

    void onVerdict() {
        verdictRead = true;
        wake();
    }

    void close() {
        try {
            channel.close();
        } catch (IOException e) {
            LOG.debug("Could not close a worker's connection", e);
        }
        wake();
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    private void read() {
        String tokenSha256 = null;
        boolean handedOver = false;
        try {
            InputStream in = Channels.newInputStream(channel);
            Greeting greeting = Greeting.read(in);
            String greeted = Tokens.sha256(greeting.token());
            String blob = greeting.blob();
            if (blob != null) {
                server.downloads().serve(blob, () -> server.grantOf(greeted), Channels.newOutputStream(channel));
                return;
            }
            String call = greeting.call();
            if (call != null) {
                handedOver = server.callbacks()
                        .answer(greeted, call, new PacketConnection(in, Channels.newOutputStream(channel), channel));
                return;
            }
            takesCalls = greeting.takesCalls();
            takesMessages = greeting.takesMessages();
            tokenSha256 = greeted;
            server.onGreeted(this, greeted);
            Thread.ofVirtual().name("bridge-writer").start(() -> write(greeted));
            // A worker is silent until it is admitted, and has no buffer until then.
            int first = in.read();
            FramePublisher admitted = intake;
            if (first >= 0 && admitted != null) {
                var frames = new SequenceInputStream(new ByteArrayInputStream(new byte[] {(byte) first}), in);
                admitted.take(new DataInputStream(new BufferedInputStream(frames)), this);
                in.transferTo(OutputStream.nullOutputStream());
            }
        } catch (ViolationException e) {
            refuse(String.valueOf(e.getMessage()));
        } catch (IOException | InterruptedException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A worker's connection has ended");
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("cause", causeOf(e))
                    .log("Could not take a worker's report, which it will send again");
        } finally {
            if (!handedOver) {
                close();
            }
            server.onClosed(this, tokenSha256);
        }
    }

    private void refuse(String reason) {
        try {
            send(BridgeFrames.refused(reason));
        } catch (IOException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A refused worker has gone");
        }
    }

    private void write(String tokenSha256) {
        try {
            Optional<FramePublisher> admitted = server.admit(this, tokenSha256);
            while (admitted.isEmpty() && isOpen()) {
                news.acquire();
                admitted = server.admit(this, tokenSha256);
            }
            if (admitted.isPresent()) {
                intake = admitted.get();
                acknowledge(tokenSha256, admitted.get());
            }
        } catch (IOException | InterruptedException e) {
            LOG.atDebug().addKeyValue("cause", e.toString()).log("A worker's connection has ended");
        } catch (RuntimeException e) {
            LOG.atWarn()
                    .addKeyValue("cause", causeOf(e))
                    .log("Could not give a worker its assignment, which it will ask for again");
        } finally {
            close();
        }
    }

    private void acknowledge(String tokenSha256, FramePublisher admitted) throws IOException, InterruptedException {
        Optional<Grant> grant = server.grantOf(tokenSha256);
        if (grant.isPresent()) {

            send(BridgeFrames.assignment(server.assignmentOf(grant.get())));
        }
        long told = 0;
        for (; grant.isPresent() && isOpen(); grant = server.grantOf(tokenSha256)) {
            if (verdictRead && admitted.isFinished()) {
                send(BridgeFrames.done());
                return;
            }
            sendMessages(grant.get());
            for (String call = calls.poll(); call != null; call = calls.poll()) {
                send(BridgeFrames.call(call));
            }
            long stored = Math.min(admitted.stored(), lastRead);
            if (stored > told) {
                send(BridgeFrames.acknowledged(stored));
                told = stored;
            }
            Instant expiry = grant.get().getExpiresAt();
            Duration wait = expiry == null ? LONGEST_WAIT : Duration.between(clock.instant(), expiry);
            if (news.tryAcquire(wait.toMillis() + 1, TimeUnit.MILLISECONDS)) {
                news.drainPermits();
            }
        }
    }

    private void sendMessages(Grant grant) throws IOException {
        while (takesMessages && messagesSent < grant.getMessages().size()) {
            String text = server.textOf(grant.getMessages().get(messagesSent));
            send(BridgeFrames.told(++messagesSent, text));
        }
    }

    /** Whether the attempt may still speak. The writer sees a lapse too, but a worker that never reads can stall it. */
    boolean isGranted(String tokenSha256) {
        // A bridge that is cut off cannot know, and leaves the messages in the spool until it does.
        while (isOpen() && !server.grantsAreCurrent()) {
            LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        }
        return isOpen() && server.grantOf(tokenSha256).isPresent();
    }

    private synchronized void send(byte[] frame) throws IOException {
        for (ByteBuffer bytes = ByteBuffer.wrap(frame); bytes.hasRemaining(); ) {
            channel.write(bytes);
        }
    }

    private static String causeOf(RuntimeException e) {
        return e.getCause() == null ? e.toString() : e + ": " + e.getCause();
    }
}
