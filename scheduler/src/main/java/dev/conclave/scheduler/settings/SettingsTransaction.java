package dev.conclave.scheduler.settings;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Topics;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** What every change of a setting has in common: its transaction, and its event. */
final class SettingsTransaction {
    private final Database database;
    private final RunStore runs;
    private final Outbox outbox;
    private final EventFactory events;
    private final DispatcherWakeup wakeup;

    SettingsTransaction(Database database, RunStore runs, Outbox outbox, EventFactory events, DispatcherWakeup wakeup) {
        this.database = database;
        this.runs = runs;
        this.outbox = outbox;
        this.events = events;
        this.wakeup = wakeup;
    }

    /** Changes take turns with each other and with every dispatcher, so no slot is given by the old value afterwards. */
    <T> T make(Supplier<T> change) {
        T result = database.transactions().execute(_ -> {
            runs.lockSlots();
            return change.get();
        });
        wakeup.signal();
        return result;
    }

    void announce(String action, String subject, String actor) {
        add(Control.newBuilder().setAction(action).setSubject(subject).setActor(actor));
    }

    /** Tells of the fields that differ, if any do. Null stands for a setting that does not exist. */
    void announce(
            String action, String subject, String actor, @Nullable ObjectNode before, @Nullable ObjectNode after) {
        ObjectNode changes = Json.MAPPER.createObjectNode();
        Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
                .flatMap(setting -> setting.propertyNames().stream())
                .filter(field -> !valueOf(before, field).equals(valueOf(after, field)))
                .forEach(field -> changes.putObject(field)
                        .set("from", valueOf(before, field))
                        .set("to", valueOf(after, field)));
        if (!changes.isEmpty()) {
            add(Control.newBuilder()
                    .setAction(action)
                    .setSubject(subject)
                    .setActor(actor)
                    .setChanges(Json.MAPPER.writeValueAsString(changes)));
        }
    }

    private void add(Control.Builder control) {
        Event event = events.ofRun(
                Topics.SYSTEM_KEY, EventTypes.CONTROL, UUID.randomUUID().toString());
        event.setControl(control.build());
        outbox.add(event);
    }

    private static JsonNode valueOf(@Nullable ObjectNode setting, String field) {
        return setting == null ? NullNode.getInstance() : setting.path(field);
    }
}
