package dev.conclave.scheduler.settings;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.protocol.ControlKeys;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.store.FreezeStore;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Freeze;
import dev.conclave.schemas.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The freeze switch, for one profile or, with null, for all. Postgres holds it for the scheduler, and Kafka for the gateways. */
public final class FreezeService {
    private static final Logger LOG = LoggerFactory.getLogger(FreezeService.class);

    private final Database database;
    private final RunStore runs;
    private final RunUpdater updater;
    private final FreezeStore store;
    private final Outbox outbox;
    private final EventFactory events;
    private final DispatcherWakeup wakeup;

    public FreezeService(
            Database database,
            RunStore runs,
            RunUpdater updater,
            FreezeStore store,
            Outbox outbox,
            EventFactory events,
            DispatcherWakeup wakeup) {
        this.database = database;
        this.runs = runs;
        this.updater = updater;
        this.store = store;
        this.outbox = outbox;
        this.events = events;
        this.wakeup = wakeup;
    }

    /** Once this returns, no further agent of the profile is given a slot, and those that run are being paused. */
    public void freeze(@Nullable String profile, String actor) {
        Event event = announcement("freeze", profile, actor);
        Freeze freeze = Freeze.newBuilder()
                .setProfile(profile)
                .setActor(actor)
                .setTime(event.getTime())
                .build();
        flip(() -> store.add(freeze), profile, recordOf(freeze), event);
    }

    public void unfreeze(@Nullable String profile, String actor) {
        flip(() -> store.remove(profile), profile, null, announcement("unfreeze", profile, actor));
        wakeup.signal();
    }

    public List<Freeze> all() {
        return store.all();
    }

    /** The profiles that are frozen, or have an unfinished run. */
    public List<String> profilesInUse() {
        return Stream.concat(
                        all().stream().flatMap(freeze -> Optional.ofNullable(freeze.getProfile()).stream()),
                        runs.unfinished().stream().map(RunStore.Unfinished::profile))
                .toList();
    }

    /** Makes the freezes among those records the stored ones. The caller holds the slots' lock. */
    public void reconcile(Map<String, ControlState> control) {
        var unwanted = new HashMap<>(control);
        unwanted.values().removeIf(state -> state.getFreeze() == null);
        for (Freeze freeze : store.all()) {
            String key = ControlKeys.freeze(freeze.getProfile());
            if (unwanted.remove(key) == null) {
                outbox.add(Topics.CONTROL, key, recordOf(freeze));
            }
        }
        unwanted.keySet().forEach(key -> outbox.add(Topics.CONTROL, key, null));
        tellLiveRuns();
    }

    /** Makes the runs that have a live agent agree with the stored freezes. The caller holds the slots' lock. */
    private void tellLiveRuns() {
        List<Freeze> freezes = store.all();
        for (RunStore.Unfinished run : runs.unfinished()) {
            if (!run.needs().nodes().isEmpty()) {
                boolean frozen = freezes.stream()
                        .map(Freeze::getProfile)
                        .anyMatch(profile -> profile == null || profile.equals(run.profile()));
                try {
                    updater.apply(run.id(), List.of(new Input.Freeze(frozen)));
                } catch (RuntimeException e) {
                    LOG.atError().addKeyValue("run", run.id()).setCause(e).log("A run was not told of a freeze");
                }
            }
        }
    }

    private static ControlState recordOf(Freeze freeze) {
        return ControlState.newBuilder().setFreeze(freeze).build();
    }

    private void flip(BooleanSupplier change, @Nullable String profile, @Nullable ControlState state, Event event) {
        database.transactions().executeWithoutResult(_ -> {
            runs.lockSlots();
            if (change.getAsBoolean()) {
                outbox.add(Topics.CONTROL, ControlKeys.freeze(profile), state);
                outbox.add(event);
            }
        });
        // Each run changes in a transaction of its own, which must not get ahead of the switch. The next start, or the
        // same command again, finishes what a crash cuts short.
        database.transactions().executeWithoutResult(_ -> {
            runs.lockSlots();
            tellLiveRuns();
        });
    }

    private Event announcement(String action, @Nullable String profile, String actor) {
        Event event = events.ofRun(
                Topics.SYSTEM_KEY, EventTypes.CONTROL, UUID.randomUUID().toString());
        event.setControl(Control.newBuilder()
                .setAction(action)
                .setActor(actor)
                .setProfile(profile)
                .build());
        return event;
    }
}
