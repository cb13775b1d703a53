package dev.conclave.sandbox.docker;

import dev.conclave.kit.text.Json;
import dev.conclave.sandbox.backend.SandboxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Whether an engine can run sandboxes under the runtime that a profile names. */
public final class EngineRuntime {
    /** Without the first, gVisor starts nothing in a container with no network. Without the second, it lets no worker connect. */
    private static final List<String> FOR_GVISOR = List.of("--network=none", "--host-uds=open");

    private EngineRuntime() {}

    /**
     * What is in the way on the engine that the environment names, and the fix.
     *
     * @throws SandboxException if no engine answers
     */
    public static Optional<String> obstacleTo(String runtime, Map<String, String> environment) {
        var engine = new Engine(environment);
        try (engine) {
            return obstacleTo(
                    runtime,
                    Json.MAPPER
                            .<JsonNode>valueToTree(
                                    engine.client().infoCmd().exec().getRawValues())
                            .path("Runtimes"));
        } catch (RuntimeException e) {
            throw new SandboxException(engine.unreachable(e), e);
        }
    }

    private static Optional<String> obstacleTo(String runtime, JsonNode runtimes) {
        boolean isGvisor = runtimes.path(runtime).path("path").asString(runtime).endsWith("runsc");
        String fix =
                " in the engine's daemon.json, and restart it: \"runtimes\": {\"%s\": {\"path\": \"runsc\", \"runtimeArgs\": %s}}"
                        .formatted(runtime, Json.MAPPER.writeValueAsString(FOR_GVISOR));
        if (!runtimes.has(runtime)) {
            return Optional.of("The engine has no runtime " + runtime
                    + (isGvisor ? ". Install gVisor, put this" + fix : ". It has " + runtimes.propertyNames() + "."));
        }
        List<String> given = runtimes.path(runtime)
                .path("runtimeArgs")
                .valueStream()
                .map(flag -> flag.asString().replace("uds=all", "uds=open"))
                .toList();
        List<String> lacking = FOR_GVISOR.stream()
                .filter(flag -> isGvisor && !given.contains(flag))
                .toList();
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "The runtime " + runtime + " lacks " + String.join(" and ", lacking) + ". Put this" + fix);
    }
}
