package dev.conclave.runapi.batches;

import java.util.List;

/**
 * How one agent did on each of some tasks.
 *
 * @param checked whether a check judged them, and not an expected answer
 * @param sides in a vote, equal for agents that agreed; negative where it gave no answer
 */
record AgentRecord(String agent, boolean checked, List<Boolean> passed, List<Double> costsUsd, List<Integer> sides) {}
