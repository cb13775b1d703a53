package dev.conclave.scheduler.plan;

import dev.conclave.schemas.Lineage;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a run goes on from an earlier one.
 *
 * @param agent the agent that a follow-up forks; null for a council, and for the other relations
 * @param kept the status of each agent that does not run again, by name
 * @param note what could not be carried over
 */
public record ParentLink(
        String run,
        String relation,
        @Nullable String agent,
        Map<String, String> kept,
        @Nullable String note) {
    public static final String FOLLOW_UP = "follow_up";
    public static final String RETRY = "retry";
    public static final String RECHECK = "recheck";

    public Lineage toRecord() {
        return new Lineage(relation, agent, kept.keySet().stream().sorted().toList(), note);
    }
}
