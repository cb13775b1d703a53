package dev.conclave.bridge.calls;

import static java.util.Objects.requireNonNull;

import dev.conclave.bridge.connections.LiveWorker;
import dev.conclave.bridge.reports.CallEvents;
import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.protocol.Packet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Relays one call. The agent may control the worker, so the time, the amount of output and the grant are all watched
 * here. The first reason to end the call is the one that counts, and hanging up is what stops a command.
 */
final class CallRelay {
    private static final long WATCH_MILLIS = 100;
    private static final long TICK_MILLIS = 1000;
    private static final long LAST_WORD_SECONDS = 10;

    private final CallRequest request;
    private final PacketConnection caller;
    private final LiveWorker worker;
    private final long mostOutputBytes;
    private final ByteArrayOutputStream excerpt = new ByteArrayOutputStream();
    private final CountDownLatch over = new CountDownLatch(1);
    private final CountDownLatch gone = new CountDownLatch(1);

    private @Nullable PacketConnection sandbox;
    private @Nullable String ending;
    private long outputBytes;

    CallRelay(CallRequest request, PacketConnection caller, LiveWorker worker, long mostOutputBytes) {
        this.request = request;
        this.caller = caller;
        this.worker = worker;
        this.mostOutputBytes = mostOutputBytes;
    }

    CallRequest request() {
        return request;
    }

    boolean isTerminal() {
        return request.exec() == null;
    }

    /** Whether the other is of the same kind, and into the same sandbox. */
    boolean rivals(CallRelay other) {
        return isTerminal() == other.isTerminal() && request.attempt().equals(other.request.attempt());
    }

    /** The start of a command's output. A terminal's is in the attempt's transcript. */
    byte[] excerpt() {
        return excerpt.toByteArray();
    }

    CallOutcome relay(PacketConnection answered) {
        long startNanos = System.nanoTime();
        Integer exitCode = null;
        try {
            toCaller(Packet.of(Packet.ACCEPTED, ""));
            if (begin(answered)) {
                Thread.ofVirtual().name("call-watch").start(() -> watch(startNanos));
                answered.write(JsonPackets.of(Packet.REQUEST, request));
                Thread.ofVirtual().name("call-input").start(() -> relayInput(answered));
                Thread.ofVirtual().name("call-tick").start(this::tick);
                exitCode = relayOutput(answered);
            }
        } catch (ProtocolException e) {
            end(CallOutcome.BROKEN);
        } catch (IOException e) {
            end(CallOutcome.SANDBOX_ENDED);
        }
        String reason = settle();
        return new CallOutcome(
                reason,
                reason.equals(CallOutcome.EXITED) ? exitCode : null,
                Duration.ofNanos(System.nanoTime() - startNanos).toMillis());
    }

    /** Tells the caller of the end, and waits for it to hang up: closing on unread input would discard the news. */
    void tell(CallOutcome end) throws IOException, InterruptedException {
        caller.write(JsonPackets.of(Packet.EXIT, end));
        boolean _ = gone.await(LAST_WORD_SECONDS, TimeUnit.SECONDS);
    }

    synchronized void end(String reason) {
        if (ending == null) {
            ending = reason;
            over.countDown();
            if (sandbox != null) {
                sandbox.close();
            }
        }
    }

    private synchronized boolean begin(PacketConnection answered) {
        sandbox = answered;
        if (!worker.isGranted()) {
            end(CallOutcome.SANDBOX_ENDED);
        }
        return ending == null;
    }

    private synchronized String settle() {
        if (ending == null) {
            ending = CallOutcome.EXITED;
            over.countDown();
        }
        return requireNonNull(ending);
    }

    private int relayOutput(PacketConnection from) throws IOException {
        while (true) {
            Packet packet = from.read();
            if (packet.type() == Packet.EXIT && packet.text().matches("\\d{1,3}")) {
                return Integer.parseInt(packet.text());
            }
            if ((packet.type() != Packet.OUTPUT && packet.type() != Packet.ERRORS) || packet.payload().length == 0) {
                throw new ProtocolException("A worker sent what is neither output nor an exit status");
            }
            if (!isTerminal()) {
                count(packet.payload());
            }
            if (over.getCount() == 0) {
                throw new IOException("The call has ended");
            }
            toCaller(packet);
        }
    }

    private void count(byte[] output) {
        excerpt.write(output, 0, Math.min(output.length, CallEvents.EXCERPT_BYTES - excerpt.size()));
        outputBytes += output.length;
        if (outputBytes > mostOutputBytes) {
            end(CallOutcome.TOO_MUCH_OUTPUT);
        }
    }

    private void relayInput(PacketConnection to) {
        try {
            while (true) {
                Packet packet = caller.read();
                try {
                    if (worker.isGranted()) {
                        to.write(packet);
                    }
                } catch (IOException sandboxHasGone) {
                    // The relay of its output finds that too, after its last words.
                }
            }
        } catch (IOException e) {
            end(CallOutcome.DISCONNECTED);
        } finally {
            gone.countDown();
        }
    }

    /** It writes nothing, so that neither side can hold it up. */
    private void watch(long startNanos) {
        CallRequest.Exec exec = request.exec();
        try {
            while (!over.await(WATCH_MILLIS, TimeUnit.MILLISECONDS)) {
                if (!worker.isGranted()) {
                    end(CallOutcome.SANDBOX_ENDED);
                } else if (exec != null
                        && Duration.ofNanos(System.nanoTime() - startNanos).toSeconds() >= exec.timeoutSeconds()) {
                    end(CallOutcome.TIMED_OUT);
                }
            }
        } catch (InterruptedException e) {
            end(CallOutcome.BROKEN);
        }
    }

    private void tick() {
        try {
            while (!over.await(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
                toCaller(Packet.of(Packet.TICK, ""));
            }
        } catch (InterruptedException e) {
            end(CallOutcome.BROKEN);
        }
    }

    private void toCaller(Packet packet) {
        try {
            caller.write(packet);
        } catch (IOException e) {
            end(CallOutcome.DISCONNECTED);
        }
    }
}
