package dev.conclave.runapi.rest;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.PlatformHealth;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.settings.DrainService;
import dev.conclave.scheduler.settings.FreezeService;
import dev.conclave.scheduler.store.OwnerStore;
import java.util.List;
import java.util.Set;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** How the platform stands. A runner sees only its own attempts, and the freezes that hold it up. */
@RestController
final class StatusRoutes {
    private final PlatformHealth health;
    private final ClusterView cluster;
    private final FreezeService freezes;
    private final DrainService drains;
    private final OwnerStore owners;

    StatusRoutes(
            PlatformHealth health, ClusterView cluster, FreezeService freezes, DrainService drains, OwnerStore owners) {
        this.health = health;
        this.cluster = cluster;
        this.freezes = freezes;
        this.drains = drains;
        this.owners = owners;
    }

    @GetMapping({"/health", "/api/v1/health"})
    ResponseEntity<byte[]> health() {
        List<String> problems = health.check().problems();
        if (!problems.isEmpty()) {
            throw new UnavailableException(String.join(" ", problems));
        }
        return JsonResponses.ok(Json.MAPPER.createObjectNode().put("healthy", true));
    }

    @GetMapping("/api/v1/status")
    ResponseEntity<byte[]> status(Caller caller) {
        PlatformHealth.Report report = health.check();
        ObjectNode status =
                Json.MAPPER.createObjectNode().put("healthy", report.problems().isEmpty());
        ArrayNode problems = status.putArray("problems");
        report.problems().forEach(problems::add);
        if (report.activeRuns() != null) {
            status.put("active_runs", report.activeRuns());
            status.set("drained", drains.report());
            status.putArray("frozen")
                    .addAll(freezes.all().stream()
                            .filter(freeze -> freeze.getProfile() == null || caller.seesProfile(freeze.getProfile()))
                            .map(PlainJson::of)
                            .toList());
        }
        ArrayNode services = status.putArray("services");
        cluster.live()
                .forEach(beat ->
                        services.addObject().put("service", beat.getService()).put("node", beat.getNode()));
        List<String> drained = status.path("drained").findValuesAsString("node");
        ArrayNode managers = status.putArray("managers");
        cluster.managers()
                .forEach((node, manager) -> managers.addObject()
                        .put("node", node)
                        .put("drained", drained.contains(node))
                        .put("in_use", manager.getAttempts().size())
                        .setAll(PlainJson.of(manager)));
        status.putArray("providers")
                .addAll(cluster.providers().stream().map(PlainJson::of).toList());
        if (caller.isConfined()) {
            Set<String> own = owners.runsAmong(caller.id(), managers.findValuesAsString("run_id"));
            managers.forEach(manager -> manager.withArrayProperty("attempts")
                    .removeIf(attempt -> !own.contains(attempt.path("run_id").asString())));
        }
        return JsonResponses.ok(status);
    }
}
