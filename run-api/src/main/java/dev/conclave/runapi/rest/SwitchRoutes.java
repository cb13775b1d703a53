package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.QueryReader;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.settings.FreezeService;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.store.StoredRun;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ObjectNode;

/** The kill switches. Using one twice is the same as using it once. */
@RestController
@RequestMapping("/api/v1")
final class SwitchRoutes {
    private static final int MAX_BODY_BYTES = 4096;

    private final RunLookup known;
    private final RunService runs;
    private final RunObjectWriter objects;
    private final FreezeService freezes;
    private final Profiles profiles;

    SwitchRoutes(RunLookup known, RunService runs, RunObjectWriter objects, FreezeService freezes, Profiles profiles) {
        this.known = known;
        this.runs = runs;
        this.objects = objects;
        this.freezes = freezes;
        this.profiles = profiles;
    }

    @PostMapping("/runs/{id}/{action:cancel|pause|resume}")
    void switchRun(@PathVariable String id, @PathVariable String action, Caller caller, HttpServletResponse response)
            throws IOException {
        apply(
                response,
                known.get(id),
                action.equals("cancel")
                        ? new Input.Cancel(caller.id())
                        : new Input.Pause(null, action.equals("pause"), caller.id()));
    }

    @PostMapping("/runs/{id}/agents/{name}/{action:revoke|pause|resume}")
    void switchAgent(
            @PathVariable String id,
            @PathVariable String name,
            @PathVariable String action,
            Caller caller,
            HttpServletResponse response)
            throws IOException {
        StoredRun run = known.get(id);
        RunLookup.requireAgent(run, name);
        if (action.equals("resume") && run.state().status().equals(Status.PAUSED)) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "The whole run is paused. Resume the run instead.");
        }
        apply(
                response,
                run,
                action.equals("revoke")
                        ? new Input.Revoke(name, caller.id())
                        : new Input.Pause(name, action.equals("pause"), caller.id()));
    }

    @PostMapping("/admin/{action:freeze|unfreeze}")
    ResponseEntity<byte[]> freeze(@PathVariable String action, HttpServletRequest request, Caller caller)
            throws IOException {
        String profile = profileIn(request);
        if (action.equals("freeze")) {
            freezes.freeze(profile, caller.id());
        } else {
            freezes.unfreeze(profile, caller.id());
        }
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray("frozen")
                .addAll(freezes.all().stream().map(PlainJson::of).toList());
        return JsonResponses.ok(reply);
    }

    private void apply(HttpServletResponse response, StoredRun run, Input input) throws IOException {
        String id = run.submission().id();
        runs.apply(id, input);
        objects.send(known.get(id), HttpStatus.OK, response);
    }

    /** A profile that was removed from the configuration may still have runs, or be frozen. */
    private @Nullable String profileIn(HttpServletRequest request) throws IOException {
        var names = new TreeSet<>(profiles.byName().keySet());
        names.addAll(freezes.profilesInUse());
        Function<Value, Optional<String>> reader = root -> root.get("profile").oneOf(names);
        // The body is read first, or the server would take one with a form's content type for parameters.
        String body = TextDecoder.decode(request.getInputStream().readNBytes(MAX_BODY_BYTES), "body");
        Optional<String> inBody = Document.parse(body, "body", 2).read(reader);
        Optional<String> inQuery = QueryReader.read(request, reader);
        if (inBody.isPresent() && inQuery.isPresent() && !inBody.equals(inQuery)) {
            throw new ResponseStatusException(
                    HttpStatus.BAD_REQUEST, "The query and the body name different profiles. Name one.");
        }
        return inBody.or(() -> inQuery).orElse(null);
    }
}
