package dev.conclave.scheduler.state;

import dev.conclave.protocol.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the tasks and grants on Kafka in step with a run. Both follow from its state alone, so no transition can forget
 * to withdraw one.
 */
public final class DesiredRecords {
    /** How long a grant outlasts the time-out that the manager enforces, so that the last messages still get through. */
    static final Duration GRANT_MARGIN = Duration.ofMinutes(2);

    private DesiredRecords() {}

    static List<Command> between(RunState before, RunState after, Instant now) {
        var commands = new ArrayList<>(BillingTransitions.between(before, after));
        // Agents are only ever appended, and a new one has neither task nor grant.
        for (int i = 0; i < before.agents().size(); i++) {
            AgentState was = before.agents().get(i);
            AgentState is = after.agents().get(i);
            Optional<Command.WriteGrant> oldGrant = grant(before, was, now);
            Optional<Command.WriteGrant> newGrant = grant(after, is, now);
            Steering oldSteering = Steering.of(before, was);
            Steering newSteering = Steering.of(after, is);
            if (!newGrant.equals(oldGrant) || !newSteering.equals(oldSteering)) {
                oldGrant.map(Command.WriteGrant::tokenSha256)
                        .filter(token -> newGrant.filter(
                                        grant -> grant.tokenSha256().equals(token))
                                .isEmpty())
                        .ifPresent(token -> commands.add(new Command.RemoveGrant(token)));
                newGrant.ifPresent(commands::add);
            }
            Optional<Command.WriteTask> task = task(after, is);
            if (!task.equals(task(before, was))
                    || (task.isPresent() && newSteering.waitedSeconds() != oldSteering.waitedSeconds())) {
                commands.add(task.isPresent() ? task.get() : new Command.RemoveTask(was.name(), was.attempt()));
            }
        }
        return commands;
    }

    /**
     * What puts right topics that may have missed changes of the run, or have seen changes that its state has not.
     *
     * @param onTopics the run's records there, each as the command that would withdraw it
     */
    public static List<Command> toMatch(RunState run, Set<Command.Withdrawal> onTopics, Instant now) {
        var standing = new ArrayList<Command.Order>();
        BillingTransitions.standing(run).forEach(meter -> standing.add(new Command.WriteMeter(meter)));
        for (AgentState agent : run.agents()) {
            grant(run, agent, now).ifPresent(standing::add);
            task(run, agent).ifPresent(standing::add);
        }
        var commands = new ArrayList<Command>(onTopics);
        for (Command.Order order : standing) {
            if (!commands.remove(order.withdrawal())) {
                commands.add(order);
            }
        }
        return commands;
    }

    private static Optional<Command.WriteTask> task(RunState run, AgentState agent) {
        if (!(agent.progress() instanceof AgentProgress.Live live)) {
            return Optional.empty();
        }
        String going = run.holds(agent) ? Status.PAUSED : Status.RUNNING;
        String desired = live.stop() == null ? going : Status.STOPPED;
        return Optional.of(new Command.WriteTask(
                agent.name(),
                agent.attempt(),
                live.node(),
                desired,
                live.stop(),
                !live.tokens().isEmpty()));
    }

    /**
     * An attempt that ran out of money keeps its grant: it can spend nothing, and its last messages belong in the trail.
     * A cancel is the usual end of a shell, so its grant is only narrowed, to handing over its patch.
     */
    private static Optional<Command.WriteGrant> grant(RunState run, AgentState agent, Instant now) {
        if (!(agent.progress() instanceof AgentProgress.Live live)
                || live.tokens().isEmpty()) {
            return Optional.empty();
        }
        boolean reportsOnly = agent.outline().shell() && Status.CANCELLED.equals(live.stop());
        if (live.stop() != null && !Status.BUDGET.equals(live.stop()) && !reportsOnly) {
            return Optional.empty();
        }
        Instant expiry = now.plusSeconds(agent.outline().timeoutSeconds())
                .plusSeconds(Steering.of(run, agent).waitedSeconds())
                .plus(GRANT_MARGIN);
        return Optional.of(new Command.WriteGrant(
                agent.name(), live.tokens().getLast(), run.holds(agent) ? null : expiry, reportsOnly));
    }
}
