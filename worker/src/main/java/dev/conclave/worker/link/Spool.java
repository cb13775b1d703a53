package dev.conclave.worker.link;

import dev.conclave.worker.agent.PausableDeadline;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The messages that the bridge has not acknowledged, in a file, so that an outage costs the sandbox no memory. The
 * newest wait in a small buffer first, so an agent that the bridge keeps up with never touches the disk.
 *
 * <p>{@code acknowledgedTo <= sentTo <= end} are offsets in it. All three return to zero whenever the bridge has caught
 * up, and a writer waits for that once the file is large. It is no channel, since an interrupt would close that.
 */
final class Spool implements Closeable {
    private static final long PAUSE_WRITERS_AT = 16L << 20;

    private final RandomAccessFile file;
    private final ByteBuffer newest = ByteBuffer.allocate(64 * 1024);
    private final Deque<Long> frameEnds = new ArrayDeque<>();
    private long acknowledged;
    private long acknowledgedTo;
    private long sentTo;
    private long end;
    private boolean connected;
    private boolean sealed;
    private boolean abandoned;

    /** The file loses its name at once, so the agent cannot remove it by mistake. */
    Spool(Path folder) throws IOException {
        Path path = folder.resolve("spool");
        file = new RandomAccessFile(path.toFile(), "rw");
        Files.delete(path);
    }

    synchronized void append(byte[] frame) throws IOException {
        try {
            while (end >= PAUSE_WRITERS_AT && !abandoned) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (frame.length <= newest.remaining()) {
            newest.put(frame);
        } else {
            file.seek(inFile());
            file.write(newest.array(), 0, newest.position());
            file.write(frame);
            newest.clear();
        }
        end += frame.length;
        frameEnds.add(end);
        notifyAll();
    }

    /** No more messages will come. */
    synchronized void seal() {
        sealed = true;
        notifyAll();
    }

    /** Starts again from the first message that was not acknowledged. */
    synchronized void onConnected() {
        sentTo = acknowledgedTo;
        connected = true;
    }

    synchronized void onDisconnected() {
        connected = false;
        notifyAll();
    }

    /** Waits for bytes to send. Returns -1 once all are sent and the spool is sealed. */
    synchronized int next(byte[] buffer) throws IOException, InterruptedException {
        while (connected && sentTo == end && !sealed) {
            wait();
        }
        if (!connected) {
            throw new EOFException("The connection has ended");
        }
        if (sentTo == end) {
            return -1;
        }
        boolean fromFile = sentTo < inFile();
        int length = (int) Math.min(buffer.length, (fromFile ? inFile() : end) - sentTo);
        if (fromFile) {
            file.seek(sentTo);
            file.readFully(buffer, 0, length);
        } else {
            newest.get((int) (sentTo - inFile()), buffer, 0, length);
        }
        sentTo += length;
        return length;
    }

    /** Forgets the messages up to that number. The bridge names only ones that it has read on this connection. */
    synchronized void acknowledge(long number) throws IOException {
        for (; acknowledged < number && !frameEnds.isEmpty(); acknowledged++) {
            acknowledgedTo = frameEnds.remove();
        }
        if (frameEnds.isEmpty()) {
            if (inFile() > 0) {
                file.setLength(0);
            }
            newest.clear();
            acknowledgedTo = 0;
            sentTo = 0;
            end = 0;
            notifyAll();
        }
    }

    /** Waits until all is acknowledged, for as long as the bridge is there and patience lasts. */
    synchronized void awaitEmpty(PausableDeadline deadline) throws InterruptedException {
        while (connected && !frameEnds.isEmpty() && !deadline.isSpent()) {
            long start = System.nanoTime();
            wait(50);
            deadline.spendSince(start);
        }
    }

    /** The bridge will never catch up, so no writer may wait for it. */
    synchronized void abandon() {
        abandoned = true;
        onDisconnected();
    }

    @Override
    public synchronized void close() throws IOException {
        abandon();
        file.close();
    }

    private long inFile() {
        return end - newest.position();
    }
}
