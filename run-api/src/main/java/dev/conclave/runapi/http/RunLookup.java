package dev.conclave.runapi.http;

import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.store.StoredRun;
import java.util.Optional;

/** Finds the run that a route names. The route's access rule has already made sure that the caller may see it. */
public final class RunLookup {
    private final RunService runs;

    RunLookup(RunService runs) {
        this.runs = runs;
    }

    public StoredRun get(String id) {
        return Optional.of(id)
                .filter(NameRule::isValid)
                .flatMap(runs::find)
                .orElseThrow(() -> AccessErrors.noSuchRun(id));
    }
}
