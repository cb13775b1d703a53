package dev.conclave.scheduler.lineage;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.document.Suggestions;
import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.results.PatchArtifacts;
import dev.conclave.scheduler.setups.SnapshotArtifacts;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Result;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run that has ended, as a later one sees it.
 *
 * @param outcomes how each of its agents and jobs ended, by name
 * @param expired whether retention has taken its snapshot or its uploads
 */
public record ParentRun(
        String id,
        RunPlan plan,
        RunState state,
        Map<String, AgentFinished> outcomes,
        @Nullable Result result,
        boolean expired) {

    public boolean hasRepository() {
        return state.terms().source() != null;
    }

    /** @throws UnfitParentException unless the run file named such an agent */
    void requireAgent(String name) {
        if (!plan.agentNames().contains(name)) {
            throw new UnfitParentException(
                    UnfitParentException.Reason.UNKNOWN,
                    "The run '" + id + "' has no agent '" + Texts.shorten(name, 80) + "'. "
                            + Suggestions.among(name, plan.agentNames()));
        }
    }

    /** @throws UnfitParentException if its agents never had a workspace, or it has none any more */
    void requireWorkspace() {
        if (plan.agents().isEmpty()) {
            throw unfit("was a dry run, and has no agents. Start a run of its own.");
        }
        if (plan.workspace() != null && base().isEmpty()) {
            throw unfit("ended before its workspace was ready. Mend the cause, and use 'conclave retry " + id
                    + "' or start a new run.");
        }
    }

    UnfitParentException unfit(String why) {
        return new UnfitParentException(UnfitParentException.Reason.WRONG_STATE, "The run '" + id + "' " + why);
    }

    AgentFinished outcomeOf(String agent) {
        return requireNonNull(outcomes.get(agent));
    }

    /** What a new run takes, whatever its relation. */
    Inheritance inheritance(ParentLink link, List<Inheritance.Fork> forks) {
        return new Inheritance(link, base().orElse(null), forks, pullRequest().orElse(null));
    }

    /** Refuses a run whose workspace retention has removed. */
    public void requireUnexpired() {
        if (expired) {
            throw new UnfitParentException(
                    UnfitParentException.Reason.EXPIRED,
                    "The workspace of the run '" + id
                            + "' has expired (retention.workspaces_days). Its patches are kept:"
                            + " apply one to a checkout, and start a new run there.");
        }
    }

    private Optional<Inheritance.Base> base() {
        Optional<Inheritance.Base> prepared = state.preparation()
                .map(job -> outcomes.get(job.name()))
                .filter(job -> job.getStatus().equals(Status.SUCCEEDED))
                .flatMap(job -> PatchArtifacts.snapshotOf(job)
                        .map(snapshot -> new Inheritance.Base(
                                Optional.ofNullable(job.getChanges())
                                        .map(Changes::getBaseCommit)
                                        .orElse(null),
                                Inheritance.StoredFile.of(snapshot),
                                SnapshotArtifacts.setupLayerOf(job)
                                        .map(Inheritance.StoredFile::of)
                                        .orElse(null))));
        return prepared.or(() -> Optional.ofNullable(plan.inheritance()).map(Inheritance::base));
    }

    private Optional<Inheritance.PullRequest> pullRequest() {
        Optional<Inheritance.PullRequest> earlier =
                Optional.ofNullable(plan.inheritance()).map(Inheritance::pullRequest);
        for (AgentState job : state.judges()) {
            if (job.does(JobKind.PULL_REQUEST) && outcomeOf(job.name()).getAnswer() instanceof String url) {
                String winner = requireNonNull(requireNonNull(job.origin()).subject());
                String branch = earlier.filter(known -> known.url().equals(url))
                        .map(Inheritance.PullRequest::branch)
                        .or(() -> state.branchOf(id, job))
                        .orElseThrow();
                return PatchArtifacts.of(outcomeOf(winner))
                        .map(patch -> new Inheritance.PullRequest(url, branch, patch.getSha256()));
            }
        }
        return earlier;
    }
}
