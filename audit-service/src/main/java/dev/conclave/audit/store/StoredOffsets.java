package dev.conclave.audit.store;

import dev.conclave.kit.kafka.Delivery;
import dev.conclave.schemas.Event;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How far this instance has stored each partition. Its heartbeat says so, and the bridges pace a flood by that. */
public final class StoredOffsets {
    private static final int TOLD_EVERY = 125;

    private final Map<String, Long> byPartition = new ConcurrentHashMap<>();
    private final Runnable tell;
    private int untold;

    /** {@code tell} is run whenever a hundred or so more have been stored. */
    public StoredOffsets(Runnable tell) {
        this.tell = tell;
    }

    /** Only the consumer's thread calls it. */
    public void note(List<Delivery<Event>> batch) {
        batch.forEach(stored -> byPartition.put(Integer.toString(stored.partition()), stored.offset()));
        untold += batch.size();
        if (untold >= TOLD_EVERY) {
            untold = 0;
            tell.run();
        }
    }

    public Map<String, Long> all() {
        return Map.copyOf(byPartition);
    }
}
