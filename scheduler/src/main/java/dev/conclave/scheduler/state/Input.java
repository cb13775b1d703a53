package dev.conclave.scheduler.state;

import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentSalvaged;
import dev.conclave.schemas.AgentStarted;
import dev.conclave.schemas.ModelCall;
import dev.conclave.schemas.SandboxCharge;
import dev.conclave.schemas.SynthesisCompleted;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Something that happened to a run. One that does not fit the run's state changes nothing. */
public sealed interface Input {
    /**
     * A manager has a slot for the agent.
     *
     * @param narrowedTo the one backend that is left of {@code auto}, if the manager is not to choose
     */
    record Placed(String agent, String node, @Nullable String narrowedTo) implements Input {
        public Placed(String agent, String node) {
            this(agent, node, null);
        }
    }

    /** No live manager has the agent's backend. */
    record Unplaceable(String agent, String reasons) implements Input {}

    record ManagerSilent(String node) implements Input {}

    /** Time has passed. */
    record Tick() implements Input {}

    record Started(String agent, int attempt, Instant time, AgentStarted report) implements Input {}

    record Finished(String agent, int attempt, Instant time, AgentFinished outcome) implements Input {}

    record CallRequested(String agent, int attempt, ModelCall call) implements Input {}

    record CallCompleted(String agent, ModelCall call) implements Input {}

    record Charged(String agent, int attempt, SandboxCharge charge) implements Input {}

    record Salvaged(String agent, int attempt, AgentSalvaged saved) implements Input {}

    record PullRequestOpened(String agent, String url) implements Input {}

    record HostDenied(String host, int port) implements Input {

        /** What {@code network.allow} would need. */
        String entry() {
            return port == 80 || port == 443 ? host : host + ":" + port;
        }
    }

    record HostReached(String host) implements Input {}

    record Synthesized(SynthesisCompleted answer) implements Input {}

    record Cancel(String actor) implements Input {}

    /** Pauses or resumes one agent, or the run where that is null. */
    record Pause(@Nullable String agent, boolean paused, String actor) implements Input {}

    /** A freeze has begun or ceased to cover the run. */
    record Freeze(boolean frozen) implements Input {}

    record Revoke(String agent, String actor) implements Input {}

    /** A message to one agent, or to all where that is null. */
    record Tell(String id, @Nullable String agent, String text, String actor) implements Input {}

    /** The gateway holds a request of the attempt until its host is allowed or denied. */
    record HostHeld(String agent, int attempt, String host, int port) implements Input {}

    /** Whoever sends an allowance has checked it against the profile. */
    record RuleOnHost(HostRuling ruling, String actor) implements Input {}
}
