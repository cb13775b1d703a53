package dev.conclave.scheduler.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run with a repository, a setup or a start command does around its agents.
 *
 * @param source null for a run that has no repository
 * @param directory where commands run and agents start, relative to the repository's root; null for the root
 * @param ignore lines as in a {@code .gitignore}, for new files that stay out of every patch
 * @param setup empty where there is none, and likewise the start command and the check
 * @param setupCache patterns for the files on which the setup depends; empty where it is never reused
 * @param protect a JSON array; null for the usual test paths
 * @param report a pattern for the JUnit XML files that the check leaves, relative to the directory
 * @param retries how many further tries a failed check gets
 * @param crossCheck whether each candidate's new tests run against the code of its rivals
 * @param draft whether the pull request is one
 * @param jobs the pattern for the attempts that prepare, check and open the pull request
 */
public record WorkspacePlan(
        @Nullable RepositorySource source,
        @Nullable String directory,
        List<String> ignore,
        List<String> setup,
        List<String> setupCache,
        List<String> start,
        List<String> check,
        @Nullable String protect,
        @Nullable String report,
        int retries,
        boolean crossCheck,
        boolean openPullRequest,
        boolean draft,
        List<String> labels,
        AgentPlan jobs) {}
