package dev.conclave.runapi.batches;

import dev.conclave.kit.text.Json;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * One row of a batch's report.
 *
 * @param scored on how many of its tasks something says what is right
 * @param alone on how many it was the only agent that passed; its other passes are ties
 */
record AgentTotals(
        String agent,
        @Nullable String model,
        int tasks,
        int scored,
        int passed,
        int alone,
        BigDecimal costUsd,
        long meanMs) {
    /** The normal quantile of a 95 % interval. */
    private static final double Z = 1.959964;

    ObjectNode toJson() {
        ObjectNode row = Json.MAPPER.createObjectNode();
        boolean isAgent = !agent.equals(TaskScore.PANEL);
        if (isAgent) {
            row.put("agent", agent);
        }
        if (model != null) {
            row.put("model", model);
        }
        row.put("tasks", tasks).put("scored", scored).put("passed", passed);
        if (scored > 0) {
            row.put("pass_rate", rounded((double) passed / scored))
                    .put("pass_rate_low", rounded(wilson(-1)))
                    .put("pass_rate_high", rounded(wilson(1)));
        }
        if (isAgent) {
            row.put("passed_alone", alone).put("tied", passed - alone);
        }
        return row.put("cost_usd", costUsd).put("mean_duration_ms", meanMs);
    }

    /** An end of Wilson's interval, which stays within 0 and 1 also for few tasks and for rates near either. */
    private double wilson(int side) {
        double spread = Z * Math.sqrt((double) passed * (scored - passed) / scored + Z * Z / 4);
        return (passed + Z * Z / 2 + side * spread) / (scored + Z * Z);
    }

    private static BigDecimal rounded(double rate) {
        return BigDecimal.valueOf(rate).setScale(4, RoundingMode.HALF_UP);
    }
}
