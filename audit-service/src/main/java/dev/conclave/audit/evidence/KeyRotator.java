package dev.conclave.audit.evidence;

import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;

/** Starts a new signing key, and makes the record of that the first thing which the new key seals and signs. */
public final class KeyRotator {
    private final Keyring keys;
    private final EventWriter writer;
    private final CheckpointSigner checkpoints;
    private final EventFactory events;

    public KeyRotator(Keyring keys, EventWriter writer, CheckpointSigner checkpoints, EventFactory events) {
        this.keys = keys;
        this.writer = writer;
        this.checkpoints = checkpoints;
        this.events = events;
    }

    /** Throws {@link UncheckedIOException}, with the trail unchanged, if the key file cannot be read or written. */
    public void rotate(String actor) {
        Event event = events.ofRun(
                Topics.SYSTEM_KEY, EventTypes.CONTROL, UUID.randomUUID().toString());
        writer.alone(position -> {
            try {
                keys.rotate(position, checkpoints.takeTurn(), event.getTime());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            event.setControl(Control.newBuilder()
                    .setAction("rotate_key")
                    .setActor(actor)
                    .setSubject(keys.history().current().verifyingKey().fingerprint())
                    .build());
            writer.append(List.of(event));
        });
        checkpoints.catchUp();
    }
}
