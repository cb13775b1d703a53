package dev.conclave.runapi.rest;

import dev.conclave.runapi.access.Refusals;
import dev.conclave.runapi.agents.Names;
import dev.conclave.runapi.store.RunStore;
import dev.conclave.runapi.store.StoredRun;
import java.util.Optional;

/** Finds the run that a route names. The route's access rule has already made sure that the caller may see it. */
public final class KnownRuns {
    private final RunStore store;

    KnownRuns(RunStore store) {
        this.store = store;
    }

    public StoredRun get(String id) {
        return Optional.of(id).filter(Names::isValid).flatMap(store::find).orElseThrow(() -> Refusals.noSuchRun(id));
    }
}
