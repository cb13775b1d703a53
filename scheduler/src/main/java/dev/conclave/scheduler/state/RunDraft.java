package dev.conclave.scheduler.state;

import dev.conclave.schemas.AgentFinished;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The next state of a run while it is being worked out. It never leaves {@link RunStateMachine#next}. */
final class RunDraft {
    final RunState.Terms terms;
    final Instant now;
    final Set<String> openCalls;
    final Set<String> deniedHosts;
    final Set<String> deniedToPreparation;
    final List<BilledTime> meters;
    final List<SentMessage> messages;
    final List<HostQuestion> questions;
    final List<HostRuling> rulings;
    final List<Command> commands = new ArrayList<>();
    final Set<String> reachedHosts;
    RunPhase phase;
    PanelState panel;
    boolean paused;
    boolean frozen;

    private final Map<String, AgentState> agents = new LinkedHashMap<>();

    RunDraft(RunState run, Instant now) {
        this.now = now;
        terms = run.terms();
        phase = run.phase();
        panel = run.panel();
        reachedHosts = new LinkedHashSet<>(run.reachedHosts());
        paused = run.paused();
        frozen = run.frozen();
        openCalls = new LinkedHashSet<>(run.openCalls());
        deniedHosts = new LinkedHashSet<>(run.deniedHosts());
        deniedToPreparation = new LinkedHashSet<>(run.deniedToPreparation());
        meters = new ArrayList<>(run.meters());
        messages = new ArrayList<>(run.messages());
        questions = new ArrayList<>(run.questions());
        rulings = new ArrayList<>(run.rulings());
        run.agents().forEach(agent -> agents.put(agent.name(), agent));
    }

    Optional<AgentState> agent(String name) {
        return Optional.ofNullable(agents.get(name));
    }

    List<AgentState> agents() {
        return List.copyOf(agents.values());
    }

    void put(AgentState agent) {
        agents.put(agent.name(), agent);
    }

    /** Acts only if that attempt is the agent's live one, which is what makes late and repeated reports harmless. */
    void ifLive(String name, int attempt, BiConsumer<AgentState, AgentProgress.Live> action) {
        AgentState agent = agents.get(name);
        if (agent != null && agent.attempt() == attempt && agent.progress() instanceof AgentProgress.Live live) {
            action.accept(agent, live);
        }
    }

    void end(AgentState agent, AgentFinished outcome, @Nullable Long durationMs) {
        put(agent.with(new AgentProgress.Done(outcome.getStatus(), durationMs)));
        commands.add(new Command.KeepOutcome(agent.name(), outcome));
    }

    void endWithoutAttempt(AgentState agent, AgentFinished outcome) {
        end(agent, outcome, null);
        commands.add(new Command.AnnounceEnd(agent.name(), outcome));
    }

    RunState toRun() {
        return new RunState(
                terms,
                phase,
                paused,
                frozen,
                agents(),
                List.copyOf(openCalls),
                List.copyOf(deniedHosts),
                List.copyOf(deniedToPreparation),
                List.copyOf(meters),
                List.copyOf(messages),
                List.copyOf(questions),
                List.copyOf(rulings),
                panel,
                List.copyOf(reachedHosts));
    }
}
