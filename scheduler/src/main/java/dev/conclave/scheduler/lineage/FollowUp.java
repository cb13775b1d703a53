package dev.conclave.scheduler.lineage;

import static java.util.Objects.requireNonNullElse;

import dev.conclave.kit.text.Texts;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import dev.conclave.scheduler.results.PatchArtifacts;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Result;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A new task for the agents of an ended run.
 *
 * @param source the agent that every new one is a fork of. Null for a council, whose members each go on by themselves
 */
public record FollowUp(ParentRun parent, @Nullable String source) {
    private static final Set<String> COUNCILS = Set.of("chairman", "summary");
    private static final int PART_CHARACTERS = 8000;

    /**
     * Goes on from the named agent, or else from the winner.
     *
     * @throws UnfitParentException if there is neither
     */
    public static FollowUp of(ParentRun parent, @Nullable String named) {
        parent.requireWorkspace();
        if (named != null) {
            parent.requireAgent(named);
            return new FollowUp(parent, named);
        }
        List<AgentState> candidates = parent.state().candidates();
        if (candidates.size() == 1) {
            return new FollowUp(parent, candidates.getFirst().name());
        }
        String winner = Optional.ofNullable(parent.result())
                .map(Result::getWinner)
                .filter(parent.plan().agentNames()::contains)
                .orElse(null);
        if (!parent.hasRepository()) {
            return new FollowUp(parent, COUNCILS.contains(parent.plan().strategy()) ? null : winner);
        }
        if (winner == null) {
            throw parent.unfit("has no winner. Name one of its agents, as in --from " + parent.id() + ":"
                    + candidates.getFirst().name() + ".");
        }
        return new FollowUp(parent, winner);
    }

    /** The new run's plan, with what it takes from the parent. */
    public RunPlan complete(RunPlan plan) {
        WorkspacePlan workspace = plan.workspace();
        if (parent.plan().workspace() != null
                && !parent.hasRepository()
                && workspace != null
                && workspace.source() != null) {
            throw parent.unfit("has no repository, so a check would have no changes to judge. Remove the check.");
        }
        var alike = new LinkedHashMap<Inheritance.Fork, List<String>>();
        var summarised = new ArrayList<String>();
        for (String agent : plan.agentNames()) {
            AgentSettings settings = plan.agent(agent).settings();
            Inheritance.Fork fork = forkFor(agent, settings);
            alike.computeIfAbsent(fork, _ -> new ArrayList<>()).add(agent);
            if (fork.transcript() == null && !settings.opensShell()) {
                summarised.add(agent);
            }
        }
        List<Inheritance.Fork> forks = alike.entrySet().stream()
                .map(entry -> {
                    Inheritance.Fork fork = entry.getKey();
                    return new Inheritance.Fork(
                            entry.getValue(), fork.patch(), fork.transcript(), fork.summary(), fork.conclusion());
                })
                .toList();
        var link = new ParentLink(parent.id(), ParentLink.FOLLOW_UP, source, Map.of(), noteOn(summarised));
        return plan.with(parent.inheritance(link, forks));
    }

    private Inheritance.Fork forkFor(String agent, AgentSettings settings) {
        String from = source == null && parent.plan().agentNames().contains(agent) ? agent : source;
        String conclusion = source == null ? conclusion() : null;
        String task = "The task was:\n" + excerpt(parent.plan().task());
        if (from == null) {
            return new Inheritance.Fork(List.of(), null, null, task, conclusion);
        }
        AgentFinished outcome = parent.outcomeOf(from);
        Optional<Inheritance.Fork> start = parent.plan().forkOf(from);
        // An agent that handed nothing over, such as a cancelled one, stands where it began.
        String patch = outcome.getChanges() == null
                ? start.map(Inheritance.Fork::patch).orElse(null)
                : PatchArtifacts.of(outcome).map(Artifact::getSha256).orElse(null);
        AgentSettings earlier = parent.plan().agent(from).settings();
        boolean sameKind =
                Objects.equals(earlier.driver(), settings.driver()) && earlier.runsLocally() == settings.runsLocally();
        String history = start.map(fork -> excerpt(fork.summary()) + "\n\n").orElse("");
        return new Inheritance.Fork(
                List.of(),
                patch,
                sameKind ? transcriptOf(from).orElse(null) : null,
                history + task + "\n\n" + account(outcome),
                conclusion);
    }

    private Optional<String> transcriptOf(String agent) {
        return PatchArtifacts.transcriptOf(parent.outcomeOf(agent)).map(Artifact::getSha256);
    }

    private @Nullable String conclusion() {
        Result result = parent.result();
        return result == null ? null : excerpt(requireNonNullElse(result.getFinalAnswer(), result.getSummary()));
    }

    private @Nullable String noteOn(List<String> summarised) {
        var note = new StringJoiner(" ");
        if (!summarised.isEmpty()) {
            String gets = parent.hasRepository() ? "the files and a summary" : "a summary";
            note.add(
                    source != null && transcriptOf(source).isEmpty()
                            ? "No transcript is stored for " + source + " of run " + parent.id()
                                    + ", so the new agents get " + gets + ", but not its conversation."
                            : "There is no transcript of the same driver for "
                                    + Texts.shorten(String.join(", ", summarised), 200) + ". In its place comes " + gets
                                    + ".");
        }
        if (!parent.hasRepository()
                && (parent.plan().files() != null || parent.plan().workspace() != null)) {
            note.add("The run " + parent.id()
                    + " has no repository, so what its agents changed in its files is not carried over.");
        }
        return note.length() == 0 ? null : note.toString();
    }

    private static String account(AgentFinished outcome) {
        Failure failure = outcome.getFailure();
        if (outcome.getAnswer() != null) {
            return "The answer was:\n" + excerpt(outcome.getAnswer());
        }
        return "It was not finished: " + (failure == null ? outcome.getStatus() : excerpt(failure.getMessage()));
    }

    private static String excerpt(Object text) {
        return text instanceof LargeValue large
                ? large.getPreview() + "…"
                : Texts.shorten(text.toString(), PART_CHARACTERS);
    }
}
