package dev.conclave.runapi.batches;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.config.Limits;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.text.Json;
import dev.conclave.kit.tokens.Tokens;
import dev.conclave.protocol.Status;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.intake.RunIntake;
import dev.conclave.runapi.intake.Submitter;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.plan.RunPlan;
import java.math.BigDecimal;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Takes a batch in once its template and all its tasks are sound, and makes the run of a task. */
final class BatchIntake {
    /** What a caller asks for. */
    record Order(String template, String tasks, @Nullable BigDecimal maxCostUsd, int maxConcurrent) {}

    private static final int ID_LENGTH = 12;

    /** Room for what the batch adds to each run file: its labels and its budget. */
    private static final int ADDED_BYTES = 1024;

    private final Limits limits;
    private final RunIntake intake;
    private final Database database;
    private final BatchStore store;
    private final Clock clock;

    BatchIntake(Platform platform, RunIntake intake, Database database, BatchStore store, Clock clock) {
        this.limits = platform.limits();
        this.intake = intake;
        this.database = database;
        this.store = store;
        this.clock = clock;
    }

    /** Gives the batch's id once it is durable. It throws what {@link RunIntake#check} and {@link TaskFile#read} do. */
    String accept(Order order, Caller owner) {
        RunFile template = parse(order.template());
        ObjectNode sample = Json.MAPPER.createObjectNode().put("task", "A task of the batch");
        RunFile first = template.filledWith(sample.toString());
        RunPlan plan = intake.check(first, owner);
        BigDecimal runCostUsd = plan.maxCostUsd();
        if (runCostUsd == null && order.maxCostUsd() != null) {
            // Each run will have a budget, under which more is refused.
            var _ = intake.check(
                    template.filledWith(
                            sample.put("max_cost_usd", order.maxCostUsd()).toString()),
                    owner);
        }
        int room = limits.requestBytes() - first.text().getBytes(UTF_8).length - ADDED_BYTES;
        List<BatchTask> tasks = TaskFile.read(order.tasks(), room, limits.requestDepth());
        var batch = new Batch(
                Tokens.random().substring(0, ID_LENGTH),
                owner,
                runCostUsd,
                order.maxCostUsd(),
                order.maxConcurrent(),
                false,
                BigDecimal.ZERO,
                Status.RUNNING,
                null,
                null,
                null,
                clock.instant(),
                null);
        database.transactions().executeWithoutResult(_ -> store.insert(batch, template.text(), plan.webhooks(), tasks));
        return batch.id();
    }

    /** Starts the task's run in the caller's transaction, and gives its id. It throws what {@link RunIntake#accept} does. */
    String startRun(Batch batch, BatchTask task, @Nullable BigDecimal maxCostUsd) {
        var keys = (ObjectNode) Json.MAPPER.readTree(task.keys());
        keys.withObjectProperty("metadata").put("batch", batch.id()).put("batch_task", task.name());
        if (maxCostUsd != null) {
            keys.put("max_cost_usd", maxCostUsd);
        }
        String runId = Tokens.random().substring(0, ID_LENGTH);
        intake.accept(
                runId, parse(store.template(batch.id())).filledWith(keys.toString()), Submitter.of(batch.owner()));
        return runId;
    }

    private RunFile parse(String template) {
        return RunFile.parse(template.getBytes(UTF_8), limits);
    }
}
