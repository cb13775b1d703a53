package dev.conclave.scheduler.state;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Something that must happen, in the transaction that stores the state that it came with. */
public sealed interface Command {
    /** A record that stands on a compacted topic for as long as the run's state calls for it. */
    sealed interface Order extends Command {
        Withdrawal withdrawal();
    }

    /** Takes an {@link Order} off its topic. */
    sealed interface Withdrawal extends Command {}

    /** Tells a manager the state that the agent's latest attempt should be in. */
    record WriteTask(
            String agent,
            int attempt,
            String node,
            String desired,
            @Nullable String stopReason,
            boolean started) implements Order {
        @Override
        public Withdrawal withdrawal() {
            return new RemoveTask(agent, attempt);
        }
    }

    record RemoveTask(String agent, int attempt) implements Withdrawal {}

    record WriteGrant(
            String agent, String tokenSha256, @Nullable Instant expiresAt, boolean reportsOnly) implements Order {
        @Override
        public Withdrawal withdrawal() {
            return new RemoveGrant(tokenSha256);
        }
    }

    record RemoveGrant(String tokenSha256) implements Withdrawal {}

    /** Tells the gateways how long a sandbox that costs money has run. */
    record WriteMeter(BilledTime meter) implements Order {
        @Override
        public Withdrawal withdrawal() {
            return new RemoveMeter(meter.agent(), meter.attempt());
        }
    }

    record RemoveMeter(String agent, int attempt) implements Withdrawal {}

    /** Stores how the agent ended for good. */
    record KeepOutcome(String agent, AgentFinished outcome) implements Command {}

    /** Stores what a worker saved as it was stopped, to join the outcome of that attempt. */
    record KeepSalvage(String agent, int attempt, AgentSalvaged saved) implements Command {}

    /** Publishes the end of an agent that has no attempt to report it. */
    record AnnounceEnd(String agent, AgentFinished outcome) implements Command {}

    /**
     * Publishes that an attempt is lost. The scheduler acts only when it reads that back, so that a verdict which is
     * ahead of it on the topic wins, as it does in the audit trail.
     */
    record ReportLost(String agent, int attempt, AgentFinished outcome) implements Command {}

    /** Remembers that the model call has been counted. */
    record SettleCall(String requestId) implements Command {}

    record RequestSynthesis(int round) implements Command {}

    /** Stores an answer of synthesis: the result, or the requests that judges are run from. */
    record KeepSynthesis(SynthesisCompleted answer) implements Command {}

    record AnnounceSwitch(
            String action, String actor, @Nullable String agent) implements Command {}

    /** Stores a message's text for the grants, and publishes it. */
    record KeepMessage(Input.Tell message) implements Command {}

    record AnnounceQuestion(HostQuestion question) implements Command {}

    record AnnounceRuling(HostRuling ruling, String actor) implements Command {}

    record AnnounceLowBudget() implements Command {}

    record PublishResult() implements Command {}
}
