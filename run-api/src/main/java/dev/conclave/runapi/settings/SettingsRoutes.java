package dev.conclave.runapi.settings;

import dev.conclave.kit.document.Document;
import dev.conclave.kit.document.Encodings;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.cluster.Cluster;
import dev.conclave.runapi.rest.Replies;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.stream.Stream;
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
import tools.jackson.databind.node.ObjectNode;

/** The routes of the settings. A request that changes nothing succeeds, and makes no event. */
@RestController
@RequestMapping("/api/v1")
final class SettingsRoutes {
    private static final int MAX_BODY_BYTES = 16 * 1024;
    private static final int MAX_BODY_DEPTH = 8;

    private final Settings settings;
    private final Drains drains;
    private final Cluster cluster;

    SettingsRoutes(Settings settings, Drains drains, Cluster cluster) {
        this.settings = settings;
        this.drains = drains;
        this.cluster = cluster;
    }

    @GetMapping("/settings/compute-backends")
    ResponseEntity<byte[]> backends() {
        return listing("backends", settings.backends().stream().map(this::described));
    }

    @GetMapping("/settings/compute-backends/{alias}")
    ResponseEntity<byte[]> backend(@PathVariable String alias) {
        return Replies.ok(described(settings.backend(alias)));
    }

    @PutMapping("/settings/compute-backends/{alias}")
    ResponseEntity<byte[]> changeBackend(@PathVariable String alias, HttpServletRequest request, Caller caller)
            throws IOException {
        return Replies.ok(described(settings.changeBackend(alias, bodyOf(request), caller.id())));
    }

    @GetMapping("/settings/execution-configs")
    ResponseEntity<byte[]> workflows() {
        return listing("configs", settings.workflows().stream().map(ExecutionConfig::toJson));
    }

    @GetMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> workflow(@PathVariable String workflow) {
        return Replies.ok(settings.workflow(workflow).toJson());
    }

    @PutMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> changeWorkflow(@PathVariable String workflow, HttpServletRequest request, Caller caller)
            throws IOException {
        return Replies.ok(
                settings.changeWorkflow(workflow, bodyOf(request), caller.id()).toJson());
    }

    @DeleteMapping("/settings/execution-configs/{workflow}")
    ResponseEntity<byte[]> removeWorkflow(@PathVariable String workflow, Caller caller) {
        return Replies.ok(settings.removeWorkflow(workflow, caller.id()).toJson());
    }

    @PostMapping("/admin/managers/{id}/{action:drain|undrain}")
    ResponseEntity<byte[]> drain(@PathVariable String id, @PathVariable String action, Caller caller) {
        return Replies.ok(
                Json.MAPPER.createObjectNode().set("drained", drains.set(id, action.equals("drain"), caller.id())));
    }

    private ObjectNode described(ComputeBackend backend) {
        return backend.toJson().put("configured", cluster.readyBackends().contains(backend.alias()));
    }

    private static ResponseEntity<byte[]> listing(String name, Stream<ObjectNode> items) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        reply.putArray(name).addAll(items.toList());
        return Replies.ok(reply);
    }

    private static Document bodyOf(HttpServletRequest request) throws IOException {
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new ResponseStatusException(
                    HttpStatus.CONTENT_TOO_LARGE, "The body is over 16 KiB. Send only the fields of one setting.");
        }
        return Document.parse(Encodings.decode(body, "body"), "body", MAX_BODY_DEPTH);
    }
}
