package dev.conclave.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Starts and follows batches: one template, many tasks, one budget. {@link ConclaveClient#batches} gives one. */
public final class BatchClient {
    private final Http http;

    BatchClient(Http http) {
        this.http = http;
    }

    /**
     * Starts a batch, and returns once it is durable.
     *
     * @param template the text of a run file
     * @param tasks the text of a JSON Lines or CSV file
     * @param maxCostUsd null for no budget
     * @param maxConcurrent how many of its runs may be under way; null for the server's default
     */
    public JsonObject submit(
            String template, String tasks, @Nullable BigDecimal maxCostUsd, @Nullable Integer maxConcurrent) {
        return post(
                "/batches",
                JsonObject.empty()
                        .with("run_file", template)
                        .with("tasks", tasks)
                        .withOptional("max_cost_usd", maxCostUsd)
                        .withOptional("max_concurrent", maxConcurrent));
    }

    /** The batch, with the run of each task. */
    public JsonObject get(String id) {
        return http.get(pathOf(id), Http.PATIENCE);
    }

    /** The batch without its runs, as soon as it has ended, or as it stands after {@code wait}, in whole seconds. */
    public JsonObject progress(String id, Duration wait) {
        return http.get(pathOf(id) + "?runs=false&wait=" + wait.toSeconds(), wait.plus(Http.PATIENCE));
    }

    /** Each agent's pass rate, cost and time over the tasks that have finished. */
    public JsonObject report(String id) {
        return http.get(pathOf(id) + "/report", Http.PATIENCE);
    }

    /** The same as CSV in UTF-8, which the caller closes. */
    public InputStream reportAsCsv(String id) {
        return http.open(pathOf(id) + "/report?format=csv", Map.of("Accept", "*/*"), Http.PATIENCE);
    }

    /** Starts no more runs, and cancels those under way. The batch ends when they have. */
    public JsonObject cancel(String id) {
        return post(pathOf(id) + "/cancel", JsonObject.empty());
    }

    /** Runs the tasks of an ended batch that have not finished. A budget that is given replaces the batch's. */
    public JsonObject resume(String id, @Nullable BigDecimal maxCostUsd) {
        return post(pathOf(id) + "/resume", JsonObject.empty().withOptional("max_cost_usd", maxCostUsd));
    }

    private static String pathOf(String id) {
        return "/batches/" + Http.encode(id);
    }

    private JsonObject post(String path, JsonObject body) {
        return http.post(path, "application/json", body.toString().getBytes(UTF_8));
    }
}
