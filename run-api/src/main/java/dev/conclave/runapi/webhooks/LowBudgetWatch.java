package dev.conclave.runapi.webhooks;

import dev.conclave.kit.blobs.PlainJson;
import dev.conclave.kit.budgets.Spender;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.notifications.WebhookQueue;
import dev.conclave.schemas.BudgetState;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.ObjectNode;

/** Tells the webhooks of the runs that draw on a named budget when it runs low, once in each period. */
public final class LowBudgetWatch extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(LowBudgetWatch.class);

    private final ClusterView cluster;
    private final WebhookQueue queue;

    LowBudgetWatch(ClusterView cluster, WebhookQueue queue) {
        super("low-budgets", Duration.ofSeconds(3), Duration.ofSeconds(2));
        this.cluster = cluster;
        this.queue = queue;
    }

    @Override
    protected void pass() {
        for (BudgetState budget : cluster.budgets()) {
            if (budget.getExhausted()
                    || Spender.isLow(new BigDecimal(budget.getSpentUsd()), new BigDecimal(budget.getMaxCostUsd()))) {
                List<String> webhooks = queue.subscribers().stream()
                        .filter(subscriber -> subscriber.spender().isAmong(budget.getProfiles(), budget.getOwners()))
                        .map(WebhookQueue.Subscriber::webhook)
                        .distinct()
                        .toList();
                ObjectNode data = PlainJson.of(budget)
                        .retain("spent_usd", "max_cost_usd", "resets_at")
                        .put("budget", budget.getName());
                String subject = budget.getName() + "/" + budget.getResetsAt() + "/" + budget.getMaxCostUsd();
                queue.add(webhooks, WebhookQueue.BUDGET_LOW, subject, null, data);
            }
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.toString()).log("Could not announce a budget that runs low");
    }
}
