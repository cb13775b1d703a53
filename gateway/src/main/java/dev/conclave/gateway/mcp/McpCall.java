package dev.conclave.gateway.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.gateway.http.ConnectionScope;
import dev.conclave.gateway.http.Exchange;
import dev.conclave.gateway.http.HeaderFilter;
import dev.conclave.gateway.policy.McpMethodPolicy;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.tools.ToolRecord;
import dev.conclave.gateway.upstream.SseSplitter;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.gateway.upstream.UpstreamReply;
import dev.conclave.gateway.upstream.UpstreamRequest;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.text.Texts;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hc.core5.http.Header;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One allowed message on its way to a server, and what comes back. A request always gets an answer under its id. */
final class McpCall {
    private static final int MAX_REPLY_BYTES = 8 << 20;
    private static final int NO_SUCH_METHOD = -32601;
    private static final int SERVER_FAULT = -32603;
    private static final Set<String> PASSED_HEADERS = Set.of("mcp-session-id", "mcp-protocol-version");

    private final Exchange exchange;
    private final RemoteMcpServer server;
    private final McpMethodPolicy policy;
    private final UpstreamClient upstreams;
    private final Scrubber scrubber;
    private final ToolRecord record;
    private final List<Header> replyHeaders = new ArrayList<>();
    private @Nullable OutputStream events;

    McpCall(
            Exchange exchange,
            RemoteMcpServer server,
            McpMethodPolicy policy,
            UpstreamClient upstreams,
            Scrubber scrubber,
            ToolRecord record) {
        this.exchange = exchange;
        this.server = server;
        this.policy = policy;
        this.upstreams = upstreams;
        this.scrubber = scrubber;
        this.record = record;
    }

    /** Null ends the session. */
    void relay(@Nullable McpMessage message, ConnectionScope scope) throws IOException {
        JsonNode id = message != null && message.wantsAnswer() ? message.id() : null;
        int status = 200;
        JsonNode answer;
        try (UpstreamReply reply = send(message == null ? null : message.forServer(policy.rules()), scope)) {
            record.answered(reply.status());
            replyHeaders.addAll(reply.headers(scrubber, "mcp-session-id"::equals));
            if (id == null && (reply.status() / 100 == 2 || reply.status() == 405)) {
                record.succeeded("accepted", null);
                exchange.respond(message == null ? reply.status() : 202, replyHeaders, new byte[0]);
                return;
            }
            if (id == null || reply.status() != 200) {
                // By a 404, a client knows to start a new session.
                status = reply.status() == 404
                                && !exchange.header("Mcp-Session-Id").isEmpty()
                        ? 404
                        : status;
                throw new IOException(faultOf(reply));
            }
            answer = narrowed(answerIn(reply, id, scope));
            note(answer);
        } catch (IOException | JacksonException e) {
            String fault = scrubber.scrub("The MCP server '" + policy.server() + "' failed: "
                    + (e instanceof JacksonException ? "its reply is not JSON" : scope.explain(e)));
            record.endedWith(fault);
            status = id == null && status == 200 ? 502 : status;
            answer = McpMessage.error(id == null ? Json.MAPPER.nullNode() : id, SERVER_FAULT, fault);
        }
        finish(status, answer);
    }

    private UpstreamReply send(byte @Nullable [] body, ConnectionScope scope) throws IOException {
        var headers = new ArrayList<>(exchange.headers(PASSED_HEADERS::contains));
        server.headers().byName().forEach((name, value) -> headers.add(HeaderFilter.of(name, value.value())));
        headers.add(HeaderFilter.of("Accept", "application/json, text/event-stream"));
        headers.add(HeaderFilter.of("Content-Type", "application/json"));
        if (!server.headers().byName().containsKey("user-agent")) {
            headers.add(HeaderFilter.of("User-Agent", "Conclave"));
        }
        return upstreams.sendToConfigured(
                UpstreamRequest.of(
                        body == null ? "DELETE" : "POST", server.url(), headers, body == null ? new byte[0] : body),
                scope);
    }

    /** A 401 is never passed on, since the agent's client would then try to log in. */
    private String faultOf(UpstreamReply reply) throws IOException {
        String setting = "mcp_servers." + policy.server();
        return switch (reply.status()) {
            case 401, 403 ->
                "it refused the gateway's credentials (" + reply.status() + "). Check " + setting + ".headers";
            case 301, 302, 307, 308 -> "it redirects. Write its new address in " + setting + ".url";
            default ->
                "it answered " + reply.status() + ": "
                        + Texts.shorten(
                                scrubber.scrub(new String(reply.decodedBody().readNBytes(16 * 1024), UTF_8)), 300);
        };
    }

    private JsonNode answerIn(UpstreamReply reply, JsonNode id, ConnectionScope scope) throws IOException {
        if (!reply.header("Content-Type").toLowerCase(Locale.ROOT).startsWith("text/event-stream")) {
            JsonNode answer = Json.MAPPER.readTree(reply.readAll(MAX_REPLY_BYTES));
            if (!answers(answer, id)) {
                throw new IOException("its reply is no answer to the request");
            }
            return answer;
        }
        var stream = new SseSplitter(reply.decodedBody(), MAX_REPLY_BYTES);
        long bytes = 0;
        for (byte[] event = stream.next(); event.length > 0; event = stream.next()) {
            bytes += event.length;
            if (bytes > MAX_REPLY_BYTES) {
                throw new IOException("the reply has more than " + MAX_REPLY_BYTES + " bytes");
            }
            JsonNode message = Json.MAPPER.readTree(SseSplitter.dataOf(event));
            if (answers(message, id)) {
                return message;
            }
            meanwhile(message, scope);
        }
        throw new IOException("its reply ended before the answer");
    }

    /** What a server says before its answer. A request that the agent may not get is refused in its place. */
    private void meanwhile(JsonNode message, ConnectionScope scope) throws IOException {
        String method = message.path("method").stringValueOpt().orElse("");
        if (method.isEmpty()) {
            return;
        }
        if (!message.has("id")) {
            if (method.matches("notifications/(progress|message|cancelled|tools/list_changed)")) {
                stream(message);
            }
        } else if (method.equals("ping") || policy.rules().getServerRequests()) {
            stream(message);
        } else {
            JsonNode refusal = McpMessage.error(message.get("id"), NO_SUCH_METHOD, "This client takes no requests.");
            send(Json.MAPPER.writeValueAsBytes(refusal), scope).close();
        }
    }

    /** It goes by the answer's shape, whatever was asked, so that no request can get round it. */
    private JsonNode narrowed(JsonNode answer) {
        if (answer.at("/result/tools") instanceof ArrayNode tools) {
            tools.removeIf(tool ->
                    !policy.allowsTool(tool.path("name").stringValueOpt().orElse("")));
        }
        if (answer.at("/result/capabilities") instanceof ObjectNode offered) {
            offered.retain("tools", "logging", "resources", "prompts");
            if (!policy.rules().getResources()) {
                offered.remove("resources");
            } else if (offered.path("resources") instanceof ObjectNode resources) {
                resources.remove("subscribe");
            }
            if (!policy.rules().getPrompts()) {
                offered.remove("prompts");
            }
        }
        return answer;
    }

    private void note(JsonNode answer) {
        JsonNode content = answer.at("/result/content/0/text");
        String summary =
                content.stringValueOpt().orElseGet(() -> answer.path("result").toString());
        record.succeeded(Texts.shorten(scrubber.scrub(summary), 500), null);
        if (answer.has("error")) {
            record.endedWith("the server answered with an error: " + answer.get("error"));
        } else if (answer.at("/result/isError").asBoolean(false)) {
            record.endedWith("the tool failed");
        }
    }

    /** Events get no id, so that a client never asks to resume a stream. */
    private void stream(JsonNode message) throws IOException {
        OutputStream out = events;
        if (out == null) {
            replyHeaders.add(HeaderFilter.of("Content-Type", "text/event-stream"));
            out = exchange.begin(200, replyHeaders, -1);
            events = out;
        }
        out.write(("event: message\ndata: " + scrubber.scrub(message.toString()) + "\n\n").getBytes(UTF_8));
        out.flush();
    }

    private void finish(int status, JsonNode answer) throws IOException {
        if (events == null) {
            replyHeaders.add(HeaderFilter.of("Content-Type", "application/json"));
            exchange.respond(
                    status, replyHeaders, scrubber.scrub(answer.toString()).getBytes(UTF_8));
        } else {
            stream(answer);
            exchange.end();
        }
    }

    private static boolean answers(JsonNode message, JsonNode id) {
        return !message.has("method") && message.path("id").toString().equals(id.toString());
    }
}
