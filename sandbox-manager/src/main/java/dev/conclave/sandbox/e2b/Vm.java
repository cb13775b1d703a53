package dev.conclave.sandbox.e2b;

import dev.conclave.kit.hosts.HostName;
import dev.conclave.sandbox.backend.SandboxException;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What E2B's API says of one sandbox. What a reply does not have is empty.
 *
 * @param token what its daemon demands
 * @param node from its metadata: the node that made it
 * @param name from its metadata: what that node called it before it had an id
 */
record Vm(String id, String template, @Nullable String domain, String token, boolean paused, String node, String name) {
    static final String NODE = "conclave_node";
    static final String NAME = "conclave_name";

    static Vm of(JsonNode sandbox) {
        String id = sandbox.path("sandboxID").asString("");
        if (!isId(id)) {
            throw new SandboxException("E2B's reply names no sandbox. Check e2b.api_url.");
        }
        String domain = sandbox.path("domain").stringValue("");
        return new Vm(
                id,
                sandbox.path("templateID").asString(""),
                domain.isEmpty() ? null : HostName.parse(domain).value(),
                sandbox.path("envdAccessToken").stringValue(""),
                sandbox.path("state").asString("").equals("paused"),
                sandbox.path("metadata").path(NODE).asString(""),
                sandbox.path("metadata").path(NAME).asString(""));
    }

    /** An id becomes part of a path and of a host name. */
    static boolean isId(String text) {
        return text.matches("[A-Za-z0-9-]{1,56}");
    }

    @Override
    public String toString() {
        return "E2B's sandbox " + id;
    }
}
