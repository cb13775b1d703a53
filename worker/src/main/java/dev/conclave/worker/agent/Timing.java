package dev.conclave.worker.agent;

import java.time.Duration;

/**
 * How long the worker waits.
 *
 * @param linger for a process that has given its result to exit
 * @param stopGrace for a process to obey SIGTERM, and for the last messages to be sent
 * @param gatewayPatience for a gateway that is restarting
 */
public record Timing(Duration linger, Duration stopGrace, Duration gatewayPatience) {
    public static final Timing USUAL = new Timing(Duration.ofSeconds(5), Duration.ofSeconds(1), Duration.ofSeconds(60));
}
