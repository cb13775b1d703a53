package dev.conclave.scheduler.state;

import dev.conclave.kit.hosts.HostName;
import dev.conclave.kit.hosts.HostRule;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A host for which a run's owner has been asked.
 *
 * @param answeredAt null while it is open
 */
public record HostQuestion(
        String host, int port, Instant expiresAt, @Nullable Instant answeredAt, List<Wait> waits) {

    /** One attempt's wait, from its first request for the host. */
    public record Wait(String agent, int attempt, Instant since) {
        boolean isOf(AgentState state) {
            return agent.equals(state.name()) && attempt == state.attempt();
        }
    }

    public boolean isOpen() {
        return answeredAt == null;
    }

    /** What would allow just this host. */
    public String entry() {
        return new HostRule(new HostName(host), false, port == 80 || port == 443 ? null : port).toString();
    }

    /** When the waits ended, or will at the latest. */
    Instant end() {
        return answeredAt == null ? expiresAt : answeredAt;
    }

    HostQuestion with(Wait wait) {
        return new HostQuestion(
                host,
                port,
                expiresAt,
                answeredAt,
                Stream.concat(waits.stream(), Stream.of(wait)).toList());
    }

    HostQuestion answered(Instant now) {
        return new HostQuestion(host, port, expiresAt, now.isBefore(expiresAt) ? now : expiresAt, waits);
    }
}
