package dev.conclave.worker.link;

import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.Frame;
import dev.conclave.worker.agent.AgentMessage;
import dev.conclave.worker.agent.BridgeLimits;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.Transcript;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Numbers an agent's messages and spools them, until they reach the limit or the disk is full. */
public final class SpooledTranscript implements Transcript {
    private final Spool spool;
    private final BridgeLimits limits;
    private long count;
    private long bytes;
    private volatile @Nullable Outcome fault;

    public SpooledTranscript(BridgeLink link, BridgeLimits limits) {
        this.spool = link.spool();
        this.limits = limits;
    }

    @Override
    public synchronized void add(AgentMessage message) {
        if (isFull()) {
            return;
        }
        Frame frame = FrameEncoder.message(++count, message, limits);
        bytes += frame.bytes();
        if (count > limits.messages() || bytes > limits.messageBytes()) {
            fault = limits.tooMuchOutput();
            return;
        }
        try {
            spool.append(frame.encode());
        } catch (IOException e) {
            fault = Outcome.failed(FailureKind.SANDBOX, "The agent's messages could not be kept: " + e.getMessage());
        }
    }

    @Override
    public boolean isFull() {
        return fault != null;
    }

    /** Why it is full. That outranks the driver's verdict, since the record of the attempt is not whole. */
    public Optional<Outcome> fault() {
        return Optional.ofNullable(fault);
    }
}
