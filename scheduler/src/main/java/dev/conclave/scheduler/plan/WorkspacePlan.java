package dev.conclave.scheduler.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run with a repository or a setup does around its agents.
 *
 * @param source null for a run that has only a setup
 * @param setup empty where there is none, and likewise the check
 * @param protect a JSON array; null for the usual test paths
 * @param jobs the pattern for the attempts that prepare, check and open the pull request
 */
public record WorkspacePlan(
        @Nullable RepositorySource source,
        List<String> setup,
        List<String> check,
        @Nullable String protect,
        boolean openPullRequest,
        AgentPlan jobs) {}
