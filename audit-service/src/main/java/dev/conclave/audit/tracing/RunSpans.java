package dev.conclave.audit.tracing;

import dev.conclave.kit.text.Json;
import dev.conclave.protocol.Decision;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.EventTypes;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Turns the rows of one run, in order, into spans by OpenTelemetry's conventions for generative AI. */
final class RunSpans {
    static final List<String> TYPES = List.of(
            EventTypes.RUN_ACCEPTED,
            EventTypes.RUN_REJECTED,
            EventTypes.RUN_FINISHED,
            EventTypes.AGENT_STARTED,
            EventTypes.AGENT_FINISHED,
            EventTypes.MODEL_REQUESTED,
            EventTypes.MODEL_COMPLETED,
            EventTypes.TOOL);

    private static final String ROOT = "run";

    /** An agent can report any number of tool calls that never end. */
    private static final int MAX_OPEN = 2000;

    private final String runId;
    private final boolean prompts;
    private final Map<String, SpanDraft> open = new LinkedHashMap<>();
    private final List<Span> ended = new ArrayList<>();

    RunSpans(String runId, boolean prompts) {
        this.runId = runId;
        this.prompts = prompts;
    }

    /** The spans that end with this row. */
    List<Span> onRow(JsonNode row) {
        ended.clear();
        switch (row.path("type").asString()) {
            case EventTypes.RUN_ACCEPTED, EventTypes.RUN_REJECTED -> onRunStart(row);
            case EventTypes.AGENT_STARTED -> onAgentStart(row);
            case EventTypes.AGENT_FINISHED -> onAgentEnd(row);
            case EventTypes.MODEL_REQUESTED, EventTypes.MODEL_COMPLETED -> onModelCall(row);
            case EventTypes.TOOL -> onGatewayTool(row);
            case EventTypes.RUN_FINISHED -> onRunEnd(row);
            default -> onReportedTool(row);
        }
        return List.copyOf(ended);
    }

    private void onRunStart(JsonNode row) {
        JsonNode run = row.path("run_accepted");
        var root = new SpanDraft(runId, ROOT, null, "invoke_workflow", "conclave", row)
                .with("conclave.run.id", runId)
                .with("conclave.profile", run.path("profile"))
                .with("conclave.owner", run.path("owner"));
        run.path("metadata").forEachEntry((key, value) -> root.with("conclave.metadata." + key, value));
        open.put(ROOT, root);
    }

    private void onRunEnd(JsonNode row) {
        JsonNode end = row.path("run_finished");
        end(ROOT, row, root -> {
            root.with("conclave.status", end.path("status"))
                    .with("conclave.winner", end.at("/result/winner"))
                    .withCost(end.path("cost_usd"));
            if (!end.path("status").asString().equals(Status.SUCCEEDED)) {
                root.failedWith(end.path("status").asString());
            }
            addMessage(root, "gen_ai.output.messages", "assistant", end.at("/result/final_answer"));
        });
        open.values().forEach(unfinished -> ended.add(unfinished.endAt(row)));
        open.clear();
    }

    private void onAgentStart(JsonNode row) {
        JsonNode start = row.path("agent_started");
        SpanDraft agent = new SpanDraft(
                        runId,
                        attemptOf(row),
                        ROOT,
                        "invoke_agent",
                        row.path("agent").asString(""),
                        row)
                .with("gen_ai.agent.name", row.path("agent"))
                .with("gen_ai.request.model", start.path("model"))
                .with("conclave.attempt", row.path("attempt").asLong(0))
                .with("conclave.driver", start.path("driver"))
                .with("conclave.backend", start.path("backend"));
        addMessage(agent, "gen_ai.input.messages", "user", start.path("prompt"));
        open.putIfAbsent(attemptOf(row), agent);
    }

    private void onAgentEnd(JsonNode row) {
        JsonNode end = row.path("agent_finished");
        end(attemptOf(row), row, agent -> {
            agent.with("conclave.status", end.path("status"));
            if (end.has("failure")) {
                agent.failedWith(end.at("/failure/kind").asString());
            }
            addMessage(agent, "gen_ai.output.messages", "assistant", end.path("answer"));
        });
    }

    private void onModelCall(JsonNode row) {
        JsonNode call = row.path("model");
        String key = "model/" + call.path("request_id").asString();
        boolean denied = call.path("decision").asString().equals(Decision.DENIED);
        if (row.path("type").asString().equals(EventTypes.MODEL_REQUESTED)) {
            open.put(
                    key,
                    new SpanDraft(
                                    runId,
                                    key,
                                    attemptOf(row),
                                    "chat",
                                    call.path("name").asString(),
                                    row)
                            .asClient()
                            .with("gen_ai.request.model", call.path("name"))
                            .with("gen_ai.provider.name", call.path("provider")));
            if (denied) {
                end(key, row, span -> span.failedWith(call.path("denial").asString(Decision.DENIED)));
            }
            return;
        }
        end(key, row, span -> {
            JsonNode tokens = call.path("tokens");
            long read = tokens.path("cache_read").asLong(0);
            long written = tokens.path("cache_write").asLong(0);
            span.with("gen_ai.usage.input_tokens", tokens.path("input").asLong(0) + read + written)
                    .with("gen_ai.usage.cache_read.input_tokens", read)
                    .with("gen_ai.usage.cache_creation.input_tokens", written)
                    .with("gen_ai.usage.output_tokens", tokens.path("output").asLong(0))
                    .withCost(call.path("cost_usd"));
            if (call.path("status").asInt(0) / 100 != 2) {
                span.failedWith(call.path("status").asString("_OTHER"));
            }
        });
    }

    private void onGatewayTool(JsonNode row) {
        JsonNode call = row.path("tool");
        String key = "tool/" + call.path("request_id").asString();
        if (call.path("phase").asString().equals("decision")) {
            open.put(key, tool(key, row).asClient().with("server.address", call.path("host")));
        }
        if (call.path("decision").asString().equals(Decision.DENIED)) {
            end(key, row, span -> span.failedWith(Decision.DENIED));
        } else if (call.path("phase").asString().equals("outcome")) {
            end(key, row, span -> addText(span, "gen_ai.tool.call.result", row.path("output_summary")));
        }
    }

    private void onReportedTool(JsonNode row) {
        JsonNode use = row.at("/message/tool");
        String key = attemptOf(row) + "/" + use.path("call_id").asString("");
        if (row.at("/message/kind").asString("").equals("tool_result")) {
            end(
                    key,
                    row,
                    span -> addText(
                            use.path("failed").asBoolean(false) ? span.failedWith("tool_error") : span,
                            "gen_ai.tool.call.result",
                            row.path("output_summary")));
            return;
        }
        end(key, row, _ -> {});
        open.put(key, tool("row/" + row.path("seq"), row).with("gen_ai.tool.call.id", use.path("call_id")));
        if (open.size() > MAX_OPEN) {
            end(key, row, _ -> {});
        }
    }

    private SpanDraft tool(String key, JsonNode row) {
        SpanDraft span = new SpanDraft(
                        runId,
                        key,
                        attemptOf(row),
                        "execute_tool",
                        row.path("tool_name").asString(""),
                        row)
                .with("gen_ai.tool.name", row.path("tool_name"))
                .with("conclave.witness", row.path("witness"));
        addText(span, "gen_ai.tool.call.arguments", row.path("input_summary"));
        return span;
    }

    private void end(String key, JsonNode row, Consumer<SpanDraft> lastWords) {
        SpanDraft span = open.remove(key);
        if (span != null) {
            lastWords.accept(span);
            ended.add(span.endAt(row));
        }
    }

    private void addText(SpanDraft span, String key, JsonNode text) {
        if (prompts) {
            span.with(key, text);
        }
    }

    private void addMessage(SpanDraft span, String key, String role, JsonNode text) {
        if (prompts && !text.isMissingNode()) {
            ArrayNode messages = Json.MAPPER.createArrayNode();
            ObjectNode message = messages.addObject().put("role", role);
            message.putArray("parts").addObject().put("type", "text").put("content", SpanDraft.textOf(text));
            if (role.equals("assistant")) {
                message.put("finish_reason", "stop");
            }
            span.with(key, messages.toString());
        }
    }

    private static String attemptOf(JsonNode row) {
        return "agent/" + row.path("agent").asString("") + "/"
                + row.path("attempt").asInt(0);
    }
}
