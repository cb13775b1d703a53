package dev.conclave.scheduler.state;

import java.util.Map;

/**
 * A message to agents. Its text is stored beside the state.
 *
 * @param recipients for each agent, the attempt that was at work then, or 0. Any other attempt gets it with its task
 */
public record SentMessage(String id, Map<String, Integer> recipients) {}
