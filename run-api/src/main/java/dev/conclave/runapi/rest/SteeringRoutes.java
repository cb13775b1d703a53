package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.document.Value;
import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.BodyReader;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.state.ApprovalTransitions;
import dev.conclave.scheduler.state.HostQuestion;
import dev.conclave.scheduler.state.HostRuling;
import dev.conclave.scheduler.state.Input;
import dev.conclave.scheduler.state.MessageTransitions;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.state.SentMessage;
import dev.conclave.scheduler.store.StoredRun;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Messages to the agents of a run that is going, and decisions on the hosts that they ask for. */
@RestController
@RequestMapping("/api/v1")
final class SteeringRoutes {
    private record Words(String text, @Nullable String agent) {}

    private final RunLookup known;
    private final RunService runs;
    private final RunObjectWriter objects;
    private final Profiles profiles;

    SteeringRoutes(RunLookup known, RunService runs, RunObjectWriter objects, Profiles profiles) {
        this.known = known;
        this.runs = runs;
        this.objects = objects;
        this.profiles = profiles;
    }

    @PostMapping("/runs/{id}/messages")
    ResponseEntity<byte[]> tell(@PathVariable String id, HttpServletRequest request, Caller caller) throws IOException {
        Words words = BodyReader.read(request)
                .read(body ->
                        new Words(textOf(body.get("text")), body.get("agent").textOrNull()));
        String agent = words.agent();
        if (agent != null) {
            RunLookup.requireAgent(known.get(id), agent);
        }
        var message = new Input.Tell(UUID.randomUUID().toString(), agent, words.text(), caller.id());
        runs.apply(known.get(id).submission().id(), message);
        RunState after = known.get(id).state();
        SentMessage sent = after.messages().stream()
                .filter(stored -> stored.id().equals(message.id()))
                .findFirst()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.CONFLICT, whyUnsent(id, after, agent)));
        ObjectNode reply = Json.MAPPER.createObjectNode();
        sent.recipients().keySet().forEach(reply.putArray("agents")::add);
        return JsonResponses.json(ResponseEntity.accepted(), reply);
    }

    @PostMapping("/runs/{id}/{action:allow|deny}")
    void rule(
            @PathVariable String id,
            @PathVariable String action,
            HttpServletRequest request,
            Caller caller,
            HttpServletResponse response)
            throws IOException {
        boolean allows = action.equals("allow");
        var ruling = new HostRuling(BodyReader.read(request).read(body -> entryOf(body.get("host"), allows)), allows);
        StoredRun run = known.get(id);
        if (allows && run.state().finishedAt().isEmpty()) {
            requireAdmitted(String.valueOf(run.submission().profile()), ruling.entry());
        }
        runs.apply(id, new Input.RuleOnHost(ruling, caller.id()));
        StoredRun after = known.get(id);
        if (run.state().finishedAt().isPresent() || !after.state().rulings().contains(ruling)) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT,
                    after.state().rulings().size() >= ApprovalTransitions.MAX_RULINGS
                            ? "The run has " + ApprovalTransitions.MAX_RULINGS
                                    + " decisions on hosts, which is the limit."
                            : "The run '%1$s' has ended, or is ending. Go on from it with 'conclave run --from %1$s', which takes --allow."
                                    .formatted(id));
        }
        objects.send(after, HttpStatus.OK, response);
    }

    @GetMapping("/approvals")
    ResponseEntity<byte[]> approvals(Caller caller) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        ArrayNode list = reply.putArray("approvals");
        for (StoredRun run : runs.withOpenQuestions()) {
            if (caller.seesRunsOf(run.submission().owner())) {
                run.state().questions().stream()
                        .filter(HostQuestion::isOpen)
                        .forEach(question -> list.addObject()
                                .put("run_id", run.submission().id())
                                .put("agent", question.waits().getFirst().agent())
                                .put("host", question.host())
                                .put("port", question.port())
                                .put("expires_at", PlainJson.time(question.expiresAt())));
            }
        }
        return JsonResponses.ok(reply);
    }

    /** The profile as it is now is the ceiling, for an administrator too. */
    private void requireAdmitted(String name, String entry) {
        Profile profile = profiles.byName().get(name);
        if (profile == null || !profile.admitsHost(entry)) {
            throw new ResponseStatusException(
                    HttpStatus.FORBIDDEN,
                    "The profile '%1$s' does not allow %2$s. The operator can widen profiles.%1$s.network.may_allow."
                            .formatted(name, entry));
        }
    }

    private static String whyUnsent(String id, RunState run, @Nullable String agent) {
        if (run.messages().size() >= MessageTransitions.MAX_MESSAGES
                && run.finishedAt().isEmpty()) {
            return "The run has had " + MessageTransitions.MAX_MESSAGES + " messages, which is the limit.";
        }
        boolean takesNone = agent != null
                && run.agent(agent)
                        .filter(state ->
                                state.origin() != null || state.outline().shell())
                        .isPresent();
        if (takesNone) {
            return "Only the agents of the run file take messages, and no shell does.";
        }
        return (agent == null ? "No agent of the run is at work any more." : "The agent '" + agent + "' has ended.")
                + " Once the run has ended, go on with: conclave run --from " + id + (agent == null ? "" : ":" + agent)
                + " --task TEXT";
    }

    private static String textOf(Value key) {
        String text = Texts.clean(key.text(""));
        if (text.isBlank()) {
            key.problem((key.isPresent() ? "is empty" : "is required") + "; say what the agents are to know");
        } else if (Texts.exceeds(text, LargeValues.INLINE_BYTES)) {
            key.problem("is over 64 KiB; send less");
        }
        return text;
    }

    private static String entryOf(Value key, boolean allows) {
        if (!key.isPresent()) {
            key.problem("is required; name one such as cdn.example.org");
        }
        String entry = key.parse(HostEntries::normalise).orElse("");
        if (!allows && (HostEntries.isPreset(entry) || entry.contains("*"))) {
            key.problem("must be one host, with no wildcard or preset; deny each by its name");
        }
        return entry;
    }
}
