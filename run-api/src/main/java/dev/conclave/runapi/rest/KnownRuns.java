package dev.conclave.runapi.rest;

import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.agents.Names;
import dev.conclave.runapi.store.RunStore;
import dev.conclave.runapi.store.StoredRun;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Finds the run that a route names. Every route that has an id goes through here. */
final class KnownRuns {
    private final RunStore store;

    KnownRuns(RunStore store) {
        this.store = store;
    }

    StoredRun get(String id) {
        return Optional.of(id)
                .filter(Names::isValid)
                .flatMap(store::find)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND, "There is no run '" + Texts.shorten(id, 80) + "'."));
    }
}
