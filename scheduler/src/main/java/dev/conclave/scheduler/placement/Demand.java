package dev.conclave.scheduler.placement;

import dev.conclave.scheduler.state.SlotNeeds;

/** An unfinished run, as those who share out slots see it. */
public record Demand(String runId, String owner, String profile, SlotNeeds needs) {}
