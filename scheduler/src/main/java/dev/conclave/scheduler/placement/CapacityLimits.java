package dev.conclave.scheduler.placement;

import java.util.Map;
import java.util.Set;

/**
 * What the settings take away from the slots that the managers offer.
 *
 * @param drained the nodes that get no new attempt
 * @param inactive the backends that get none
 * @param limits the most live attempts over all runs, for each backend that has such a limit
 */
public record CapacityLimits(Set<String> drained, Set<String> inactive, Map<String, Integer> limits) {}
