package dev.conclave.worker.acp;

import static java.util.Objects.requireNonNull;

import dev.conclave.worker.agent.Session;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.builtin.gateway.GatewayClient;
import dev.conclave.worker.builtin.gateway.Response;
import java.io.IOException;

/**
 * The agent's model as the gateway serves it, for an agent that speaks several APIs and must be told which.
 *
 * @param endpoint messages, responses or chat
 */
record ServedModel(String name, String endpoint) {
    static ServedModel of(Session session) throws IOException, InterruptedException {
        String name = requireNonNull(session.assignment().model());
        Response route = new GatewayClient(session.gateway()).routeOf(name);
        if (!route.isOk()) {
            throw new SetupException(route.reason());
        }
        return new ServedModel(name, route.json().text("endpoint", "chat"));
    }
}
