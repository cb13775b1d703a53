package dev.conclave.runapi.settings;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Problem;
import dev.conclave.kit.document.TextDecoder;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.agents.NameRule;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.plan.SandboxPlan;
import dev.conclave.scheduler.settings.ComputeBackend;
import dev.conclave.scheduler.settings.DrainService;
import dev.conclave.scheduler.settings.ExecutionConfig;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.settings.SettingsSnapshot;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The routes of the settings. A request that changes nothing succeeds, and makes no event. */
@RestController
@RequestMapping("/api/v1")
public final class SettingsRoutes {
    private static final int MAX_BODY_BYTES = 16 * 1024;
    private static final int MAX_BODY_DEPTH = 8;

    private final SettingsService settings;
    private final DrainService drains;
    private final ClusterView cluster;
    private final Profiles profiles;

    SettingsRoutes(SettingsService settings, DrainService drains, ClusterView cluster, Profiles profiles) {
        this.profiles = profiles;
        this.settings = settings;
        this.drains = drains;
        this.cluster = cluster;
    }

    @GetMapping("/settings/compute-backends")
    ResponseEntity<byte[]> backends(Caller caller) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray("backends")
                .addAll(settings.backends().stream().map(this::described).toList());
        ArrayNode effects = reply.putArray("profiles");
        SettingsSnapshot now = settings.snapshot();
        profiles.byName().values().stream()
                .filter(profile -> caller.seesProfile(profile.name()))
                .forEach(profile -> effects.add(effectOn(profile, now)));
        return JsonResponses.ok(reply);
    }

    @GetMapping("/settings/compute-backends/{alias}")
    ResponseEntity<byte[]> backend(@PathVariable String alias) {
        return JsonResponses.ok(described(settings.backend(alias)));
    }

    @PutMapping("/settings/compute-backends/{alias}")
    ResponseEntity<byte[]> changeBackend(@PathVariable String alias, HttpServletRequest request, Caller caller)
            throws IOException {
        Document body = bodyOf(request);
        return JsonResponses.ok(described(settings.changeBackend(
                alias, old -> body.read(root -> new SettingsEditor(root).over(old)), caller.id())));
    }

    @GetMapping("/settings/execution-configs")
    ResponseEntity<byte[]> workflows() {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray("configs")
                .addAll(settings.workflows().stream()
                        .map(ExecutionConfig::toJson)
                        .toList());
        return JsonResponses.ok(reply);
    }

    @GetMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> workflow(@PathVariable String workflow) {
        return JsonResponses.ok(settings.workflow(workflow).toJson());
    }

    @PutMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> changeWorkflow(@PathVariable String workflow, HttpServletRequest request, Caller caller)
            throws IOException {
        Document body = bodyOf(request);
        try {
            NameRule.check(workflow);
        } catch (IllegalArgumentException e) {
            throw new InvalidDocumentException(
                    List.of(new Problem("path", 0, "workflow_type", String.valueOf(e.getMessage()))));
        }
        List<String> aliases =
                settings.backends().stream().map(ComputeBackend::alias).toList();
        ExecutionConfig changed = settings.changeWorkflow(
                workflow, old -> body.read(root -> new SettingsEditor(root).over(old, aliases)), caller.id());
        return JsonResponses.ok(changed.toJson());
    }

    @DeleteMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> removeWorkflow(@PathVariable String workflow, Caller caller) {
        return JsonResponses.ok(settings.removeWorkflow(workflow, caller.id()).toJson());
    }

    @PostMapping("/admin/managers/{id}/{action:drain|undrain}")
    ResponseEntity<byte[]> drain(@PathVariable String id, @PathVariable String action, Caller caller) {
        return JsonResponses.ok(
                Json.MAPPER.createObjectNode().set("drained", drains.set(id, action.equals("drain"), caller.id())));
    }

    /** The backend that a run of the profile gets if it names none, and those that it may name. */
    private static ObjectNode effectOn(Profile profile, SettingsSnapshot now) {
        String own = profile.sandbox().backend();
        ObjectNode effect = Json.MAPPER
                .createObjectNode()
                .put("name", profile.name())
                .put("follows_default", own.equals(SandboxPlan.AUTO))
                .put(
                        "backend",
                        now.backend(own.equals(SandboxPlan.AUTO) ? now.auto(false) : own)
                                .alias());
        now.backends().keySet().stream().filter(profile::admitsBackend).forEach(effect.putArray("may_name")::add);
        return effect;
    }

    private ObjectNode described(ComputeBackend backend) {
        return backend.toJson().put("configured", cluster.readyBackends().contains(backend.alias()));
    }

    private static Document bodyOf(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The body is over 16 KiB. Send only the fields of one setting.");
        }
        return Document.parse(TextDecoder.decode(body, "body"), "body", MAX_BODY_DEPTH);
    }
}
