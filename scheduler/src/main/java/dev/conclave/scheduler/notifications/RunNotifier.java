package dev.conclave.scheduler.notifications;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.text.Json;
import dev.conclave.scheduler.state.HostQuestion;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunResult;
import java.math.BigDecimal;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** Says what a run's webhooks are told. No task or answer is in it: a receiver asks the API for those. */
public final class RunNotifier {
    private final WebhookQueue queue;

    public RunNotifier(WebhookQueue queue) {
        this.queue = queue;
    }

    public void finished(RunState run, RunResult result) {
        ObjectNode data = about(result.getId())
                .put("status", result.getStatus())
                .put("cost_usd", new BigDecimal(result.getCostUsd()));
        Optional.ofNullable(result.getResult()).map(Result::getWinner).ifPresent(winner -> data.put("winner", winner));
        data.putPOJO("metadata", result.getMetadata())
                .putPOJO(
                        "pull_requests",
                        run.agents().stream()
                                .flatMap(agent -> agent.pullRequests().stream())
                                .toList());
        queue.add(run.terms().webhooks(), WebhookQueue.RUN_FINISHED, result.getId(), result.getId(), data);
    }

    public void asked(String runId, RunState run, HostQuestion question) {
        ObjectNode data = about(runId)
                .put("agent", question.waits().getFirst().agent())
                .put("host", question.host())
                .put("port", question.port())
                .put("expires_at", PlainJson.time(question.expiresAt()));
        queue.add(
                run.terms().webhooks(),
                WebhookQueue.APPROVAL_REQUESTED,
                runId + "/" + run.questions().indexOf(question),
                runId,
                data);
    }

    public void lowOnMoney(String runId, RunState run) {
        ObjectNode data = about(runId)
                .put("spent_usd", run.costUsd().stripTrailingZeros())
                .put("max_cost_usd", run.terms().maxCostUsd());
        queue.add(run.terms().webhooks(), WebhookQueue.BUDGET_LOW, runId, runId, data);
    }

    private static ObjectNode about(String runId) {
        return Json.MAPPER.createObjectNode().put("run_id", runId);
    }
}
