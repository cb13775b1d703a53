package dev.conclave.sandbox.docker;

import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * Finds the engine that the user's own {@code docker} or {@code podman} would use.
 *
 * @param usualSocket where an engine that runs as root listens
 */
record EngineLocator(Map<String, String> environment, Path usualSocket) {
    static final String UNIX = "unix://";

    EngineLocator(Map<String, String> environment) {
        this(environment, Path.of("/var/run/docker.sock"));
    }

    /** {@code DOCKER_HOST}, or else the first of the sockets that this user may open. */
    String address() {
        return variable("DOCKER_HOST")
                .orElseGet(() -> UNIX
                        + sockets().stream()
                                .filter(Files::isWritable)
                                .findFirst()
                                .orElse(usualSocket));
    }

    /** Every socket at which an engine may listen, the preferred ones first. */
    List<Path> sockets() {
        return Stream.of(
                        variable("DOCKER_HOST").flatMap(EngineLocator::socketOf).stream(),
                        socketOfContext().stream(),
                        Stream.of(usualSocket),
                        variable("XDG_RUNTIME_DIR").stream()
                                .flatMap(folder -> Stream.of(
                                        Path.of(folder, "docker.sock"), Path.of(folder, "podman/podman.sock"))))
                .flatMap(sockets -> sockets)
                .distinct()
                .toList();
    }

    /** Where {@code docker} keeps its contexts, and the logins that a pull from a private registry needs. */
    Optional<String> clientFolder() {
        return variable("DOCKER_CONFIG").or(() -> variable("HOME").map(home -> home + "/.docker"));
    }

    static Optional<Path> socketOf(String address) {
        return address.startsWith(UNIX) ? Optional.of(Path.of(address.substring(UNIX.length()))) : Optional.empty();
    }

    /** A sandbox must reach sockets of this machine, which rules out a remote engine and Docker Desktop's machine. */
    private Optional<Path> socketOfContext() {
        return clientFolder().map(Path::of).flatMap(folder -> {
            String name = variable("DOCKER_CONTEXT")
                    .orElseGet(() -> read(folder.resolve("config.json"))
                            .path("currentContext")
                            .asString(""));
            JsonNode context = read(folder.resolve("contexts/meta/" + Tokens.sha256(name) + "/meta.json"));
            return name.equals("desktop-linux")
                    ? Optional.empty()
                    : socketOf(context.at("/Endpoints/docker/Host").asString(""));
        });
    }

    private static JsonNode read(Path file) {
        try {
            return Json.MAPPER.readTree(file);
        } catch (JacksonException missingOrBroken) {
            return MissingNode.getInstance();
        }
    }

    private Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
    }
}
