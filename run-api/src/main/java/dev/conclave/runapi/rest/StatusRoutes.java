package dev.conclave.runapi.rest;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.PlainJson;
import dev.conclave.runapi.cluster.Cluster;
import dev.conclave.runapi.cluster.UnavailableException;
import dev.conclave.runapi.dispatch.Freezes;
import java.util.List;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** How the platform stands. */
@RestController
final class StatusRoutes {
    private final Health health;
    private final Cluster cluster;
    private final Freezes freezes;

    StatusRoutes(Health health, Cluster cluster, Freezes freezes) {
        this.health = health;
        this.cluster = cluster;
        this.freezes = freezes;
    }

    @GetMapping({"/health", "/api/v1/health"})
    ResponseEntity<byte[]> health() {
        List<String> problems = health.check().problems();
        if (!problems.isEmpty()) {
            throw new UnavailableException(String.join(" ", problems));
        }
        return Replies.ok(Json.MAPPER.createObjectNode().put("healthy", true));
    }

    @GetMapping("/api/v1/status")
    ResponseEntity<byte[]> status() {
        Health.Report report = health.check();
        ObjectNode status =
                Json.MAPPER.createObjectNode().put("healthy", report.problems().isEmpty());
        ArrayNode problems = status.putArray("problems");
        report.problems().forEach(problems::add);
        if (report.activeRuns() != null) {
            status.put("active_runs", report.activeRuns());
            status.putArray("frozen")
                    .addAll(freezes.all().stream().map(PlainJson::of).toList());
        }
        ArrayNode services = status.putArray("services");
        cluster.live()
                .forEach(beat ->
                        services.addObject().put("service", beat.getService()).put("node", beat.getNode()));
        ArrayNode managers = status.putArray("managers");
        cluster.managers()
                .forEach((node, manager) ->
                        managers.addObject().put("node", node).setAll(PlainJson.of(manager)));
        status.putArray("providers")
                .addAll(cluster.providers().stream().map(PlainJson::of).toList());
        return Replies.ok(status);
    }
}
