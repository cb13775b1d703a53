package dev.conclave.runapi.calls;

import dev.conclave.kit.calls.CallRequest;
import dev.conclave.kit.calls.PacketConnection;
import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.events.Attempt;
import dev.conclave.kit.text.Texts;
import dev.conclave.runapi.http.RunLookup;
import dev.conclave.scheduler.cluster.UnavailableException;
import dev.conclave.scheduler.state.AgentProgress;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** Reaches the sandbox of an agent, and waits a while for one that is only starting. */
final class SandboxConnector {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(10);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final RunLookup known;
    private final BridgeFinder bridges;

    SandboxConnector(RunLookup known, BridgeFinder bridges) {
        this.known = known;
        this.bridges = bridges;
    }

    PacketConnection call(String runId, String name, Function<Attempt, CallRequest> request)
            throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (long pause = FIRST_PAUSE.toMillis(); ; pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis())) {
            AgentState agent = reachable(known.get(runId).state(), name);
            Optional<String> node = agent.progress() instanceof AgentProgress.Live live && live.startedAt() != null
                    ? Optional.of(live.node())
                    : Optional.empty();
            Optional<PacketConnection> call =
                    node.flatMap(at -> bridges.call(request.apply(new Attempt(runId, name, agent.attempt())), at));
            if (call.isPresent()) {
                return call.get();
            }
            if (System.nanoTime() - deadline > 0) {
                throw new UnavailableException(
                        node.isEmpty()
                                ? "The agent " + name + " has no sandbox yet. Try again once it is running."
                                : "No bridge that answers has the sandbox of " + name + ". Try again.");
            }
            Thread.sleep(pause);
        }
    }

    private static AgentState reachable(RunState run, String name) {
        AgentState agent = run.agent(name)
                .orElseThrow(() -> new ResponseStatusException(
                        HttpStatus.NOT_FOUND,
                        "The run has no agent '" + Texts.shorten(name, 80) + "'. "
                                + Suggestions.among(
                                        name,
                                        run.agents().stream()
                                                .map(AgentState::name)
                                                .toList())));
        if (agent.done()) {
            throw conflict("The agent " + name + " has ended (" + agent.status() + "), and has no sandbox any more.");
        }
        if (agent.progress() instanceof AgentProgress.Live live && live.stop() != null) {
            throw conflict("The agent " + name + " is being stopped (" + live.stop() + ").");
        }
        if (run.holds(agent)) {
            throw conflict("The agent " + name + " is paused, and so is its sandbox. "
                    + (run.frozen() ? "Lift the freeze first." : "Resume it first."));
        }
        return agent;
    }

    private static ResponseStatusException conflict(String detail) {
        return new ResponseStatusException(HttpStatus.CONFLICT, detail);
    }
}
