package dev.conclave.scheduler.placement;

import java.util.Map;

/**
 * What decides between owners and between profiles.
 *
 * @param profileLimits the most live attempts over all its runs, for each profile that has such a limit
 * @param lastServed for each owner who has had a slot, a number that is higher the later that was
 */
public record Shares(Map<String, Integer> profileLimits, Map<String, Long> lastServed) {}
