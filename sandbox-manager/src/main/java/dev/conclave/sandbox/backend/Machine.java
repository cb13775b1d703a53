package dev.conclave.sandbox.backend;

import dev.conclave.kit.tokens.Tokens;
import java.nio.file.Path;
import java.util.Map;

/**
 * What the backends know of the node that they serve.
 *
 * @param environment the server's variables, none of which may reach a sandbox
 * @param server whom the server runs as
 * @param runtime the worker's runtime, which stays as it is while sandboxes use it
 * @param sockets the folder with the sockets of the bridge and the gateway
 * @param scratch a private folder for the files of sandboxes
 */
public record Machine(
        String node,
        Map<String, String> environment,
        Account server,
        Path runtime,
        Path sockets,
        Path scratch,
        OffLimits offLimits) {
    public SearchPath searchPath() {
        return SearchPath.of(environment.getOrDefault("PATH", SearchPath.USUAL));
    }

    /** A name that no other sandbox has. */
    public static String newSandboxName() {
        return "conclave-" + Tokens.random().substring(0, 16);
    }

    @Override
    public String toString() {
        return "Machine of node " + node;
    }
}
