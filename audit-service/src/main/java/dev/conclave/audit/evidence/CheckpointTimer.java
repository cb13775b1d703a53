package dev.conclave.audit.evidence;

import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has new rows signed within a second, and at once when a run ends or the service stops. It is idle otherwise. */
public final class CheckpointTimer extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(CheckpointTimer.class);

    private final CheckpointSigner checkpoints;
    /** Starts as true, for what an instance left unsigned when it died. */
    private final AtomicBoolean unsigned = new AtomicBoolean(true);

    public CheckpointTimer(CheckpointSigner checkpoints) {
        super("audit-checkpoints", Duration.ofSeconds(1), Duration.ofSeconds(5));
        this.checkpoints = checkpoints;
    }

    public void stored(List<Event> events) {
        unsigned.set(true);
        if (events.stream().anyMatch(event -> event.getType().equals(EventTypes.RUN_FINISHED))) {
            wake();
        }
    }

    @Override
    protected void pass() {
        if (unsigned.getAndSet(false) || isFailing()) {
            checkpoints.catchUp();
        }
    }

    @Override
    protected void lastPass() {
        checkpoints.catchUp();
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn()
                .addKeyValue("attempt", inARow)
                .addKeyValue("cause", cause.toString())
                .log("Could not sign a checkpoint");
    }
}
