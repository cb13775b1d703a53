package dev.conclave.gateway.mcp;

import dev.conclave.gateway.admission.Route;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.Refusal;
import dev.conclave.gateway.http.TimedScope;
import dev.conclave.gateway.policy.McpMethodPolicy;
import dev.conclave.gateway.policy.PolicyDecision;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.tools.ToolRecord;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.protocol.Denial;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.McpPolicy;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serves {@code /mcp/NAME}. It keeps no session of its own, so any gateway can serve any request. */
public final class McpBroker implements Route {
    private static final String TOOL = "mcp";
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    private static final int NO_SUCH_METHOD = -32601;
    private static final int BAD_PARAMETERS = -32602;

    private final Map<String, RemoteMcpServer> servers;
    private final UpstreamClient upstreams;
    private final AuditTrail trail;
    private final Scrubber scrubber;

    public McpBroker(
            Map<String, RemoteMcpServer> servers, UpstreamClient upstreams, AuditTrail trail, Scrubber scrubber) {
        this.servers = servers;
        this.upstreams = upstreams;
        this.trail = trail;
        this.scrubber = scrubber;
    }

    @Override
    public void serve(Exchange exchange, Grant grant) throws IOException, Refusal {
        String name = nameOf(exchange);
        McpMessage message = messageOf(exchange);
        RemoteMcpServer server = servers.get(name);
        McpPolicy rules = grant.getPolicy().getMcp().get(name);
        String target = name + " " + (message == null ? "end of session" : message.describe());
        if (server == null || rules == null) {
            throw new ToolRecord(trail, grant, TOOL, target, null).refused(notGranted(name, grant));
        }
        var policy = new McpMethodPolicy(name, rules);
        PolicyDecision verdict = message == null || message.method().isEmpty()
                ? new PolicyDecision.Allowed("the profile has mcp." + name)
                : policy.decide(message.method(), message.tool());
        boolean allowed = verdict instanceof PolicyDecision.Allowed;
        try (var record = new ToolRecord(
                trail, grant, TOOL, target, allowed ? server.url().destination() : null)) {
            if (!allowed && message != null && message.wantsAnswer()) {
                // As an answer, which a client shows to its model, where it takes a 403 for a broken server.
                record.record(verdict);
                int code = message.method().equals("tools/call") ? BAD_PARAMETERS : NO_SUCH_METHOD;
                exchange.respond(McpMessage.error(message.id(), code, verdict.reason()));
                return;
            }
            record.enforce(verdict);
            try (var timed =
                    new TimedScope(exchange.tether(), server.timeout(), "mcp_servers." + name + ".timeout_seconds")) {
                new McpCall(exchange, server, policy, upstreams, scrubber, record).relay(message, timed.scope());
            }
        }
    }

    @Override
    public void recordDenial(Exchange exchange, Grant grant, PolicyDecision.Denied denied) throws Refusal {
        new ToolRecord(trail, grant, TOOL, nameOf(exchange), null).record(denied);
    }

    /** Null for the end of a session. A client asks by GET for a standing stream, which a server need not offer. */
    private static @Nullable McpMessage messageOf(Exchange exchange) throws IOException, Refusal {
        return switch (exchange.method()) {
            case "POST" -> McpMessage.parse(exchange.readBody(MAX_REQUEST_BYTES));
            case "DELETE" -> null;
            default -> throw new Refusal(405, "invalid_request_error", "An MCP server here takes POST and DELETE.");
        };
    }

    private static Refusal notGranted(String name, Grant grant) {
        return new Refusal(
                403,
                Denial.POLICY,
                "The MCP server '%s' is not granted. It must be under mcp_servers in the configuration, in the mcp of the profile '%s', and in the agent's mcp if that is given."
                        .formatted(name, grant.getPolicy().getProfile()));
    }

    private static String nameOf(Exchange exchange) {
        return exchange.path().replaceAll("^/mcp/|/$", "");
    }
}
