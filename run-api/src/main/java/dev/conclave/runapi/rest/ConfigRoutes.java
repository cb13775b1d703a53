package dev.conclave.runapi.rest;

import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.hosts.HostEntries;
import dev.conclave.kit.hosts.HostRule;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.http.JsonResponses;
import dev.conclave.runapi.profiles.Profile;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.scheduler.plan.RunAccess;
import java.util.List;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The configuration in force. A runner sees its own profiles, and nothing else. */
@RestController
final class ConfigRoutes {
    private final Configuration configuration;
    private final Profiles profiles;

    ConfigRoutes(Platform platform, Profiles profiles) {
        this.configuration = platform.configuration();
        this.profiles = profiles;
    }

    @GetMapping("/api/v1/config")
    ResponseEntity<byte[]> config(Caller caller) {
        var reply = (ObjectNode) ConfigMask.of(configuration.reloader().inForce());
        narrow(reply, caller);
        return JsonResponses.ok(reply);
    }

    @GetMapping("/api/v1/config/domains")
    ResponseEntity<byte[]> domains(Caller caller) {
        ObjectNode reply = Json.MAPPER.createObjectNode();
        ObjectNode byName = reply.putObject("profiles");
        profiles.byName().forEach((name, profile) -> byName.set(name, Json.MAPPER.valueToTree(Domains.of(profile))));
        narrow(reply, caller);
        return JsonResponses.ok(reply);
    }

    static void narrow(ObjectNode reply, Caller caller) {
        if (caller.isConfined() && reply.retain("profiles").path("profiles") instanceof ObjectNode byName) {
            byName.retain(caller.profiles());
        }
    }

    /** What a profile lets agents reach. {@code hosts} is {@code allow} with the presets spelled out. */
    record Domains(
            String mode,
            List<String> allow,
            List<String> hosts,
            List<String> mayAllow,
            List<String> allowPrivate,
            Map<String, List<String>> tools) {
        static Domains of(Profile profile) {
            RunAccess access = profile.access();
            List<String> hosts = access.allow().stream()
                    .flatMap(entry -> HostEntries.rulesOf(entry).stream())
                    .map(HostRule::toString)
                    .distinct()
                    .toList();
            return new Domains(
                    access.networkMode(),
                    access.allow(),
                    hosts,
                    profile.mayAllow(),
                    access.allowPrivate(),
                    access.toolAllow());
        }
    }
}
