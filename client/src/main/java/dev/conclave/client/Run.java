package dev.conclave.client;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run as it stood when it was fetched.
 *
 * @param status queued, running, paused, synthesizing, succeeded, failed, cancelled or rejected
 * @param costComplete false when a model that the run called has no price
 * @param synthesisAgents the agents that synthesis asked for, such as a chairman
 * @param json the run object as the server sent it, with any field that this record lacks
 */
public record Run(
        String id,
        String status,
        String task,
        Map<String, String> metadata,
        String startedBy,
        @Nullable Instant createdAt,
        @Nullable Instant finishedAt,
        BigDecimal costUsd,
        boolean costComplete,
        List<String> deniedHosts,
        List<Agent> agents,
        List<Agent> synthesisAgents,
        @Nullable Result result,
        JsonObject json) {
    private static final Set<String> ENDED = Set.of("succeeded", "failed", "cancelled", "rejected");

    public static Run from(JsonObject json) {
        return new Run(
                json.text("id").orElse(""),
                json.text("status").orElse(""),
                json.text("task").orElse(""),
                json.object("metadata").map(JsonObject::textFields).orElse(Map.of()),
                json.text("started_by").orElse(""),
                json.time("created_at").orElse(null),
                json.time("finished_at").orElse(null),
                json.decimal("cost_usd").orElse(BigDecimal.ZERO),
                json.flag("cost_complete").orElse(true),
                json.texts("denied_hosts"),
                json.objects("agents").stream().map(Agent::from).toList(),
                json.objects("synthesis_agents").stream().map(Agent::from).toList(),
                json.object("result").map(Result::from).orElse(null),
                json);
    }

    /** The run that it follows up, retries or checks again. */
    public Optional<String> parent() {
        return json.text("parent");
    }

    public boolean hasEnded() {
        return ENDED.contains(status);
    }

    public boolean succeeded() {
        return status.equals("succeeded");
    }

    /** Its agents, then those of synthesis. */
    public List<Agent> allAgents() {
        return Stream.concat(agents.stream(), synthesisAgents.stream()).toList();
    }
}
