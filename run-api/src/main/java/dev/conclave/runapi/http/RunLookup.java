package dev.conclave.runapi.http;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.access.AccessErrors;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.retention.RunEraser;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.store.StoredRun;
import java.util.List;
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

    public static void requireAgent(StoredRun run, String name) {
        if (run.state().agent(name).isEmpty()) {
            List<String> names =
                    run.state().agents().stream().map(AgentState::name).toList();
            throw new ResponseStatusException(
                    HttpStatus.NOT_FOUND,
                    "The run has no agent '" + Texts.shorten(name, 80) + "'. " + Suggestions.among(name, names));
        }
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
