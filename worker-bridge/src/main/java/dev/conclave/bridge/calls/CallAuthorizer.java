package dev.conclave.bridge.calls;

import dev.conclave.bridge.connections.BridgeServer;
import dev.conclave.bridge.connections.LiveWorker;
import dev.conclave.bridge.reports.CallEvents;
import dev.conclave.kit.calls.CallOutcome;
import dev.conclave.kit.calls.CallRefusal;
import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.JsonPackets;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.config.Limits;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.protocol.Packet;
import dev.conclave.schemas.Assignment;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Event;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Decides whether a call is made, and records it first: no record, no action. */
public final class CallAuthorizer {
    private static final int MOST_COMMANDS = 16;
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final BridgeServer server;
    private final CallEvents reports;
    private final Publisher publisher;
    private final Limits limits;
    private final List<CallRelay> calls = new ArrayList<>();

    public CallAuthorizer(BridgeServer server, CallEvents reports, Publisher publisher, Limits limits) {
        this.server = server;
        this.reports = reports;
        this.publisher = publisher;
        this.limits = limits;
    }

    /** Returns when the call is over. */
    void connect(PacketConnection caller, CallRequest request) throws IOException, InterruptedException {
        LiveWorker worker = server.workerOf(request.attempt()).orElse(null);
        if (worker == null) {
            caller.write(Packet.of(Packet.ABSENT, ""));
            return;
        }
        var call = new CallRelay(request, caller, worker, limits.outputBytes());
        try {
            Optional<CallRefusal> refusal = objectionTo(worker).or(() -> enrol(call));
            if (refusal.isEmpty()) {
                refusal = make(call, worker);
            }
            if (refusal.isPresent()) {
                caller.write(JsonPackets.of(Packet.REFUSED, refusal.get()));
            }
        } finally {
            synchronized (this) {
                calls.remove(call);
            }
        }
    }

    private static Optional<CallRefusal> objectionTo(LiveWorker worker) {
        Assignment assignment = worker.grant().getAssignment();
        Checkout checkout = assignment.getCheckout();
        if (assignment.getEnvironment().equals("local")) {
            return refusal(409, "The agent has 'environment: local', and so no sandbox to run anything in.");
        }
        if (checkout != null && checkout.getJob() != null) {
            return refusal(409, "That is the run's own " + checkout.getJob() + " job, which nobody may alter.");
        }
        return worker.takesCalls()
                ? Optional.empty()
                : refusal(409, "An earlier release started this sandbox, and its worker takes no commands.");
    }

    private synchronized Optional<CallRefusal> enrol(CallRelay call) {
        if (!call.isTerminal() && calls.stream().filter(call::rivals).count() >= MOST_COMMANDS) {
            return refusal(429, "The sandbox is running " + MOST_COMMANDS + " commands already. Let one end.");
        }
        calls.add(call);
        return Optional.empty();
    }

    private Optional<CallRefusal> make(CallRelay call, LiveWorker worker) throws IOException, InterruptedException {
        String id = UUID.randomUUID().toString();
        boolean recorded = record(reports.opened(id, call.request()));
        Optional<PacketConnection> answered = recorded ? worker.dial(id, PATIENCE) : Optional.empty();
        if (answered.isEmpty()) {
            // A record that Kafka is late with still appears, and this then says that nothing came of it.
            var _ = publisher.publish(
                    reports.ended(id, call.request(), new CallOutcome(CallOutcome.BROKEN, null, 0), new byte[0]));
            return refusal(
                    503,
                    recorded
                            ? "The sandbox did not answer, so nothing was run. Try again."
                            : "The broker did not take the record of this call, so nothing was run. Try again.");
        }
        replaceTerminal(call);
        // The worker waits for the hang-up, so the last output and this record come before the end of its attempt.
        try (PacketConnection sandbox = answered.get()) {
            CallOutcome end = call.relay(sandbox);
            boolean _ = record(reports.ended(id, call.request(), end, call.excerpt()));
            call.tell(end);
        }
        return Optional.empty();
    }

    private synchronized void replaceTerminal(CallRelay call) {
        if (call.isTerminal()) {
            calls.stream()
                    .takeWhile(earlier -> !earlier.equals(call))
                    .filter(call::rivals)
                    .forEach(earlier -> earlier.end(CallOutcome.REPLACED));
        }
    }

    private boolean record(Event event) throws InterruptedException {
        try {
            publisher.publish(event).get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return false;
        }
    }

    private static Optional<CallRefusal> refusal(int status, String detail) {
        return Optional.of(new CallRefusal(status, detail));
    }
}
