package dev.conclave.standalone.server;

import dev.conclave.audit.AuditApplication;
import dev.conclave.bridge.BridgeApplication;
import dev.conclave.gateway.GatewayApplication;
import dev.conclave.kit.document.InvalidDocumentException;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.service.Service;
import dev.conclave.runapi.RunApiApplication;
import dev.conclave.sandbox.SandboxManagerApplication;
import dev.conclave.synthesis.SynthesisApplication;
import java.util.List;

/** All the services. */
final class Services {
    static final List<Service<?>> ALL = List.of(
            RunApiApplication.SERVICE,
            SandboxManagerApplication.SERVICE,
            BridgeApplication.SERVICE,
            GatewayApplication.SERVICE,
            AuditApplication.SERVICE,
            SynthesisApplication.SERVICE);

    private Services() {}

    /** Those that are named, or all when none is. */
    static List<Service<?>> named(List<String> names) {
        List<String> known = ALL.stream().map(Service::name).toList();
        for (String name : names) {
            if (!known.contains(name)) {
                throw new InvalidDocumentException(
                        "serve", 0, "'" + name + "' is not a service. " + Suggestions.among(name, known));
            }
        }
        return ALL.stream()
                .filter(service -> names.isEmpty() || names.contains(service.name()))
                .toList();
    }
}
