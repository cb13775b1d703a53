package dev.conclave.scheduler.plan;

import java.util.List;

/**
 * Which hosts a run's owner is asked for, and how long a request waits for the answer.
 *
 * @param hosts host entries, where {@code *} stands for any
 */
public record AskRules(List<String> hosts, int seconds) {}
