package dev.conclave.audit.rows;

import dev.conclave.kit.text.Json;
import dev.conclave.schemas.EventTypes;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** What the trail keeps of an erased run: whose it was and what it spent. Any field that is not named here goes. */
public final class ErasedRows {
    public static final List<String> TYPES = List.of(
            EventTypes.RUN_ACCEPTED, EventTypes.RUN_REJECTED, EventTypes.MODEL_COMPLETED, EventTypes.SANDBOX_CHARGED);

    private static final List<String> FIELDS =
            List.of("id", "run_id", "time", "source", "type", "agent", "attempt", "witness");
    private static final List<String> DETAILS = List.of("run_accepted", "run_rejected", "model", "sandbox");
    private static final List<String> FIELDS_OF_DETAILS = List.of(
            "owner",
            "started_by",
            "profile",
            "name",
            "provider",
            "decision",
            "tokens",
            "estimated",
            "backend",
            "cost_usd");

    private ErasedRows() {}

    static ObjectNode remainsOf(JsonNode row, long seq) {
        ObjectNode remains = copy(row, FIELDS, Json.MAPPER.createObjectNode().put("seq", seq));
        DETAILS.stream()
                .filter(row::has)
                .forEach(detail -> copy(row.get(detail), FIELDS_OF_DETAILS, remains.putObject(detail)));
        return remains.put("erased", true);
    }

    private static ObjectNode copy(JsonNode from, List<String> fields, ObjectNode to) {
        fields.stream().filter(from::has).forEach(field -> to.set(field, from.get(field)));
        return to;
    }
}
