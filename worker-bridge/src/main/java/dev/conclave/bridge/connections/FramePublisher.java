package dev.conclave.bridge.connections;

import static java.util.Objects.requireNonNull;

import dev.conclave.bridge.frames.Section;
import dev.conclave.bridge.frames.ViolationException;
import dev.conclave.bridge.frames.WorkerFrame;
import dev.conclave.bridge.reports.AttemptAllowance;
import dev.conclave.bridge.reports.FrameToEvent;
import dev.conclave.bridge.reports.MultiLineRedactor;
import dev.conclave.bridge.reports.ReusedArtifacts;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.protocol.FrameField;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Grant;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Takes the frames of one attempt and publishes them, many at a time and in order. It lasts as long as the grant, so a
 * worker that connects again neither repeats a record nor gets a new allowance.
 *
 * <p>{@code stored <= published} are message numbers: the last that Kafka has acknowledged, and the last given to it.
 */
final class FramePublisher {
    /** What may await Kafka for one attempt, in KiB; each record counts for at least one. */
    private static final int WINDOW = 2048;

    private static final int LARGEST_RECORD = 128;
    private static final int FRAMES_A_TURN = 64;

    /** An attempt may be this many stretches of that many messages ahead of the audit trail. */
    private static final int STRETCHES_AHEAD = 5;

    private static final int STRETCH = 250;

    /** {@code largeFrames} lets one frame at a time bring its large texts into memory. */
    record Shared(
            FrameToEvent reports, Publisher publisher, TrailProgress trail, Path scratch, Semaphore largeFrames) {}

    private final Attempt attempt;
    private final String tokenSha256;
    private final Shared shared;
    private final AttemptAllowance allowance;
    private final ReusedArtifacts reused;
    private final ReentrantLock reading = new ReentrantLock();
    private final Semaphore window = new Semaphore(WINDOW);
    private final MultiLineRedactor keyLines = new MultiLineRedactor();
    private final Map<String, Long> storedFiles = new HashMap<>();
    private final AtomicLong stored = new AtomicLong();
    private final Queue<CompletableFuture<RecordMetadata>> stretchEnds = new ArrayDeque<>();
    private long published;
    private long messageBytes;
    private boolean ended;
    private volatile boolean finished;
    private volatile boolean lostRecord;
    private volatile @Nullable WorkerConnection current;

    FramePublisher(Grant grant, Shared shared) {
        attempt = Attempt.of(grant);
        tokenSha256 = grant.getTokenSha256();
        this.shared = shared;
        allowance = shared.reports().allowance(grant);
        reused = new ReusedArtifacts(grant);
    }

    long stored() {
        return stored.get();
    }

    /** Whether Kafka has the end of the attempt. */
    boolean isFinished() {
        return finished;
    }

    /** Reads frames up to the verdict. A worker that breaks a rule ends its attempt. */
    void take(DataInputStream in, WorkerConnection connection) throws IOException, InterruptedException {
        attempt.markThread();
        while (!reading.tryLock(1, TimeUnit.SECONDS)) {
            requireOpen(connection);
        }
        try {
            current = connection;
            if (lostRecord) {
                rewind(connection);
            }
            readFrames(in, connection);
        } catch (ViolationException e) {
            if (!ended) {
                end(shared.reports().refusal(attempt, String.valueOf(e.getMessage())), connection);
            }
            throw e;
        } finally {
            reading.unlock();
        }
    }

    private void readFrames(DataInputStream in, WorkerConnection connection) throws IOException, InterruptedException {
        var artifacts = new ArrayList<Artifact>();
        for (long count = 1; ; count++) {
            try (WorkerFrame frame = WorkerFrame.read(in, allowance.textBytes(), shared.scratch())) {
                if (!connection.isGranted(tokenSha256)) {
                    throw new EOFException("The grant has gone");
                }
                switch (frame.type()) {
                    case MESSAGE -> onMessage(frame, connection);
                    case FILE -> artifacts.add(onFile(frame, in, artifacts));
                    case VERDICT -> {
                        if (!ended) {
                            Event verdict = inTurn(frame, () -> shared.reports().verdict(attempt, frame, artifacts));
                            end(reused.addedTo(verdict), connection);
                        }
                        connection.onVerdict();
                        return;
                    }
                }
            }
            // A read that never has to wait would keep other virtual threads off its carrier.
            if (count % FRAMES_A_TURN == 0) {
                Thread.sleep(0);
            }
        }
    }

    private void onMessage(WorkerFrame frame, WorkerConnection connection) throws IOException, InterruptedException {
        long number = frame.number(FrameField.NUMBER, 1, Long.MAX_VALUE);
        connection.onMessage(number);
        if (number <= published) {
            connection.wake();
            return;
        }
        if (ended) {
            throw new ViolationException("A message follows the verdict");
        }
        if (number > allowance.messages() || messageBytes + frame.bytes() > allowance.messageBytes()) {
            throw new ViolationException("The messages pass limits.output_bytes");
        }
        Event event = inTurn(frame, () -> shared.reports().message(attempt, number, frame, keyLines));
        int weight = (int) Math.min(1 + frame.bytes() / 1024, LARGEST_RECORD);
        CompletableFuture<RecordMetadata> sent =
                publish(event, weight, connection, () -> stored.accumulateAndGet(number, Math::max));
        published = number;
        messageBytes += frame.bytes();
        if (number % STRETCH == 0) {
            keepPace(sent);
        }
    }

    /** The rest waits in the worker's spool. A record that Kafka has not answered for is the window's affair. */
    private void keepPace(CompletableFuture<RecordMetadata> stretchEnd) throws InterruptedException {
        shared.trail().follow();
        stretchEnds.add(stretchEnd);
        if (stretchEnds.size() > STRETCHES_AHEAD) {
            CompletableFuture<RecordMetadata> oldest = stretchEnds.remove();
            if (oldest.state() == Future.State.SUCCESS) {
                shared.trail().await(oldest.resultNow());
            }
        }
    }

    private Artifact onFile(WorkerFrame frame, InputStream in, List<Artifact> earlier) {
        long bytes = frame.number(FrameField.BYTES, 0, Long.MAX_VALUE);
        long room = allowance.artifactBytes()
                - earlier.stream().mapToLong(Artifact::getBytes).sum();
        // The same files come again after a broken connection. Other ones each time must not fill the disk.
        long kept = storedFiles.values().stream().mapToLong(Long::longValue).sum();
        if (bytes > room || kept > allowance.artifactBytes()) {
            throw new ViolationException("The artifacts pass limits.artifact_bytes");
        }
        if (earlier.size() == allowance.artifacts() || storedFiles.size() > allowance.artifacts()) {
            throw new ViolationException("There are more than " + allowance.artifacts() + " artifacts");
        }
        Artifact artifact = shared.reports().artifact(frame.required(FrameField.NAME), new Section(in, bytes));
        storedFiles.put(artifact.getSha256(), bytes);
        return artifact;
    }

    private void end(Event outcome, WorkerConnection connection) throws IOException, InterruptedException {
        var _ = publish(outcome, LARGEST_RECORD, connection, () -> finished = true);
        shared.publisher().hurry();
        ended = true;
    }

    /** An attempt's records share a partition, so Kafka answers for them in the order in which they were given. */
    private CompletableFuture<RecordMetadata> publish(
            Event event, int weight, WorkerConnection connection, Runnable onStored)
            throws IOException, InterruptedException {
        acquire(weight, connection);
        CompletableFuture<RecordMetadata> sent;
        try {
            sent = shared.publisher().place(event);
            if (sent.isCompletedExceptionally()) {
                throw new IllegalStateException("Kafka took no record", sent.exceptionNow());
            }
        } catch (RuntimeException e) {
            window.release(weight);
            throw e;
        }
        var _ = sent.whenComplete((_, failure) -> {
            WorkerConnection listener = requireNonNull(current);
            if (failure != null) {
                lostRecord = true;
                listener.close();
            } else if (!lostRecord) {
                onStored.run();
                listener.wake();
            }
            window.release(weight);
        });
        return sent;
    }

    /** Goes back to the last record that Kafka has, once it has answered for all the others. */
    private void rewind(WorkerConnection connection) throws IOException, InterruptedException {
        acquire(WINDOW, connection);
        published = stored.get();
        ended = false;
        lostRecord = false;
        window.release(WINDOW);
    }

    private void acquire(int weight, WorkerConnection connection) throws IOException, InterruptedException {
        while (!window.tryAcquire(weight, 1, TimeUnit.SECONDS)) {
            requireOpen(connection);
        }
    }

    private Event inTurn(WorkerFrame frame, Supplier<Event> maker) throws InterruptedException {
        if (!frame.isLarge()) {
            return maker.get();
        }
        shared.largeFrames().acquire();
        try {
            Event event = maker.get();
            shared.reports().bound(event);
            return event;
        } finally {
            shared.largeFrames().release();
        }
    }

    private static void requireOpen(WorkerConnection connection) throws EOFException {
        if (!connection.isOpen()) {
            throw new EOFException("The connection was closed");
        }
    }
}
