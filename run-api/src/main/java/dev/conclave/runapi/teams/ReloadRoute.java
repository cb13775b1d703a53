package dev.conclave.runapi.teams;

import dev.conclave.kit.config.Reloader;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.schemas.Control;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.Reload;
import dev.conclave.schemas.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reloads this process's configuration, and waits to hear how the other nodes have fared with theirs. */
@RestController
public final class ReloadRoute {
    private static final Set<String> RELOADING = Set.of(ClusterView.RUN_API, ClusterView.GATEWAY);
    private static final Duration PATIENCE = Duration.ofSeconds(15);
    private static final Duration POLL = Duration.ofMillis(50);

    private final Reloader reloader;
    private final ClusterView cluster;
    private final Database database;
    private final Outbox outbox;
    private final EventFactory events;

    ReloadRoute(Reloader reloader, ClusterView cluster, Database database, Outbox outbox, EventFactory events) {
        this.reloader = reloader;
        this.cluster = cluster;
        this.database = database;
        this.outbox = outbox;
        this.events = events;
    }

    @PostMapping("/api/v1/admin/reload")
    ResponseEntity<byte[]> reload(Caller caller) throws InterruptedException {
        if (!cluster.brokerAnswers()) {
            throw new UnavailableException(
                    "The broker does not answer, so nothing was reloaded. Try again once it is back.");
        }
        // Asked first, so that nothing changes while the database could not record it.
        database.jdbc().sql("select 1").query().singleValue();
        Reload own;
        try {
            own = reloader.reload();
        } catch (InvalidDocumentException e) {
            return refusal(e.problems());
        }
        database.transactions().executeWithoutResult(_ -> outbox.add(announcement(own, caller)));
        List<Heartbeat> instances = awaitOthers(own.getId());
        List<Reload> all = Stream.concat(
                        Stream.of(own), instances.stream().flatMap(beat -> reloadIn(beat, own.getId()).stream()))
                .toList();
        ObjectNode reply = Json.MAPPER.createObjectNode();
        union(all, Reload::getApplied).forEach(reply.putArray("applied")::add);
        union(all, Reload::getNeedsRestart).forEach(reply.putArray("needs_restart")::add);
        ArrayNode failed = reply.putArray("failed");
        for (Heartbeat beat : instances) {
            List<String> faults = reloadIn(beat, own.getId())
                    .map(Reload::getFaults)
                    .orElse(List.of("It has not answered in " + PATIENCE.toSeconds() + " seconds."));
            if (!faults.isEmpty()) {
                ObjectNode instance =
                        failed.addObject().put("service", beat.getService()).put("node", beat.getNode());
                faults.forEach(instance.putArray("faults")::add);
            }
        }
        return JsonResponses.ok(reply);
    }

    /** The faults may be in several files, so each message names its own. */
    private static ResponseEntity<byte[]> refusal(List<Problem> problems) {
        return JsonResponses.problem(
                HttpStatus.BAD_REQUEST,
                "The configuration has faults, so nothing has changed.",
                problems.stream()
                        .map(problem ->
                                new Problem(problem.source(), problem.line(), problem.field(), problem.toString()))
                        .toList());
    }

    /** The last heartbeat of each instance that reloads, once all have done so or the time is up. */
    private List<Heartbeat> awaitOthers(String id) throws InterruptedException {
        long start = System.nanoTime();
        while (true) {
            List<Heartbeat> instances = cluster.live().stream()
                    .filter(beat -> RELOADING.contains(beat.getService()))
                    .toList();
            if (instances.stream().allMatch(beat -> reloadIn(beat, id).isPresent())
                    || System.nanoTime() - start > PATIENCE.toNanos()) {
                return instances;
            }
            Thread.sleep(POLL);
        }
    }

    private Event announcement(Reload reload, Caller caller) {
        Event event = events.ofRun(Topics.SYSTEM_KEY, EventTypes.CONTROL, reload.getId());
        event.setControl(Control.newBuilder()
                .setAction("reload")
                .setActor(caller.id())
                .setSubject(reload.getApplied().isEmpty() ? null : String.join(", ", reload.getApplied()))
                .build());
        return event;
    }

    private static Optional<Reload> reloadIn(Heartbeat beat, String id) {
        return Optional.ofNullable(beat.getReload())
                .filter(reload -> reload.getId().equals(id));
    }

    private static List<String> union(List<Reload> reloads, Function<Reload, List<String>> part) {
        return reloads.stream()
                .flatMap(reload -> part.apply(reload).stream())
                .distinct()
                .sorted()
                .toList();
    }
}
