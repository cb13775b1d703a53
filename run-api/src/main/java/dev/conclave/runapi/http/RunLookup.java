package dev.conclave.runapi.http;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.retention.RunEraser;
import dev.conclave.scheduler.store.StoredRun;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Finds the run that a route names. The route's access rule has already made sure that the caller may see it. */
public final class RunLookup {
    private final RunService runs;
    private final RunEraser eraser;

    RunLookup(RunService runs, RunEraser eraser) {
        this.runs = runs;
        this.eraser = eraser;
    }

    public StoredRun get(String id) {
        return Optional.of(id)
                .filter(NameRule::isValid)
                .flatMap(runs::find)
                .orElseThrow(() -> erasureOf(id)
                        .<RuntimeException>map(erasure -> new ResponseStatusException(
                                HttpStatus.GONE,
                                "The run '%s' was deleted by %s at %s."
                                        .formatted(id, erasure.erasedBy(), PlainJson.time(erasure.erasedAt()))))
                        .orElseGet(() -> AccessErrors.noSuchRun(id)));
    }

    /** Also of a run that was deleted, whose spend is still in the trail. */
    public String ownerOf(String id) {
        return erasureOf(id)
                .map(RunEraser.Erasure::owner)
                .orElseGet(() -> get(id).submission().owner());
    }

    private Optional<RunEraser.Erasure> erasureOf(String id) {
        return Optional.of(id).filter(NameRule::isValid).flatMap(eraser::erasureOf);
    }
}
