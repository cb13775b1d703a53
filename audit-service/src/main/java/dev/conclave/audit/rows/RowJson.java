package dev.conclave.audit.rows;

import dev.conclave.kit.blobs.BlobReferences;
import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import java.util.List;
import java.util.Set;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The JSON of a row: the event, and beside it what a reviewer looks for first. */
public final class RowJson {
    /** An agent's output may be nested as deeply as a parser allows, and then lies a few levels down in its event. */
    private static final int MAX_DEPTH = 2000;

    private static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxNumberLength(MAX_DEPTH)
                            .build())
                    .streamWriteConstraints(StreamWriteConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    private static final int SUMMARY_CHARACTERS = 500;

    private RowJson() {}

    public static ObjectNode of(Event event, long seq) {
        ObjectNode row = MAPPER.createObjectNode().put("seq", seq).setAll(PlainJson.of(event));
        row.put("witness", isReported(event) ? "reported" : "observed");
        JsonNode message = row.path("message");
        if (message.has("tool")) {
            addReportedTool(row, message);
        }
        JsonNode tool = row.path("tool");
        copy(row, "tool_name", tool.path("name"));
        summarise(row, "input_summary", tool.path("target"));
        summarise(row, "output_summary", tool.path("output_summary"));
        for (JsonNode detail : List.of(message.path("tool"), tool, row.path("egress"), row.path("model"))) {
            copy(row, "duration_ms", detail.path("duration_ms"));
        }
        for (JsonNode detail : List.of(message, row.path("agent_finished"))) {
            if (!detail.path("artifacts").isEmpty()) {
                row.set("artifacts", detail.path("artifacts"));
            }
        }
        Set<String> blobs = BlobReferences.in(event);
        if (!blobs.isEmpty()) {
            blobs.forEach(row.putArray("blobs")::add);
        }
        return row;
    }

    /** On one line, and with nothing that Postgres or UTF-8 would change. */
    public static String text(JsonNode row) {
        return Texts.clean(MAPPER.writeValueAsString(row));
    }

    public static JsonNode parse(String text) {
        return MAPPER.readTree(text);
    }

    /** The bridge only passes on what comes out of a sandbox, all of which the agent controls. */
    private static boolean isReported(Event event) {
        return event.getType().equals(EventTypes.MESSAGE)
                || (event.getControl() != null && event.getControl().getAction().equals("exec.finished"))
                || (event.getType().equals(EventTypes.AGENT_FINISHED)
                        && event.getSource().equals("worker-bridge"));
    }

    private static void addReportedTool(ObjectNode row, JsonNode message) {
        JsonNode tool = message.path("tool");
        JsonNode content = message.path("content");
        boolean isResult = message.path("kind").asString().equals("tool_result");
        copy(row, "tool_name", tool.path("name"));
        summarise(row, "input_summary", tool.path("input_summary"));
        summarise(row, "input_summary", tool.path("command"));
        summarise(row, "output_summary", tool.path("output_summary"));
        summarise(row, isResult ? "output_summary" : "input_summary", content);
        if (tool.path("name").asString().equals("shell")) {
            List.of("command", "directory", "exit_code").forEach(field -> copy(row, field, tool.path(field)));
            if (isResult) {
                row.set("output", content);
            }
        }
    }

    private static void copy(ObjectNode row, String field, JsonNode value) {
        if (!value.isMissingNode()) {
            row.set(field, value);
        }
    }

    /** The first text that is offered for a summary stays. */
    private static void summarise(ObjectNode row, String field, JsonNode value) {
        JsonNode text = value.isObject() ? value.path("preview") : value;
        if (text.isString() && !row.has(field)) {
            row.put(field, Texts.shorten(text.asString(), SUMMARY_CHARACTERS));
        }
    }
}
