package dev.conclave.scheduler.results;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.JobKind;
import dev.conclave.scheduler.plan.AgentSettings;
import dev.conclave.scheduler.plan.ParentLink;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.state.AgentProgress;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.AgentUsage;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.scheduler.store.RunSubmission;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.AgentResult;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunResult;
import dev.conclave.schemas.TokenCounts;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Joins the state of a run with what its agents and synthesis answered. */
public final class RunResults {
    /** What the lists of artifacts may take of a record, and likewise the messages of failures. */
    private static final int SHARE_BYTES = 200 * 1024;

    private static final int ARTIFACT_OVERHEAD_BYTES = 80;
    private static final int FILES_BYTES = 64 * 1024;

    private final OutcomeStore outcomes;

    public RunResults(OutcomeStore outcomes) {
        this.outcomes = outcomes;
    }

    /** The record for the results topic, cut where many agents would make it too large. */
    public RunResult result(RunSubmission submission, RunState run) {
        return fitted(report(submission, run));
    }

    /** The same without the agents' outcomes, which it does not read. */
    public RunResult bareResult(RunSubmission submission, RunState run) {
        return report(submission, run, Map.of());
    }

    private static RunResult fitted(RunResult result) {
        List<AgentResult> agents = Stream.concat(result.getAgents().stream(), result.getSynthesisAgents().stream())
                .toList();
        agents.forEach(agent -> agent.setFailure(fitted(agent.getFailure(), agents.size())));
        agents.forEach(agent -> agent.setFilesChanged(first(agent.getFilesChanged(), FILES_BYTES / agents.size())));
        long artifactBytes = agents.stream()
                .flatMap(agent -> agent.getArtifacts().stream())
                .mapToLong(artifact -> artifact.getName().getBytes(UTF_8).length + ARTIFACT_OVERHEAD_BYTES)
                .sum();
        if (artifactBytes > SHARE_BYTES) {
            agents.forEach(agent -> agent.setArtifacts(List.of()));
            result.setArtifactsOmitted(true);
        }
        return result;
    }

    /** How those agents of the run, which have all ended, did so. */
    public List<Candidate> candidates(String runId, List<AgentState> agents) {
        Map<String, AgentFinished> ended = agents.isEmpty() ? Map.of() : outcomes.agents(runId);
        return agents.stream()
                .map(agent -> {
                    AgentFinished outcome = requireNonNull(ended.get(agent.name()));
                    Changes changes = outcome.getChanges();
                    AgentState.Origin origin = agent.origin();
                    return Candidate.newBuilder()
                            .setAgent(agent.name())
                            .setRole(agent.outline().role())
                            .setStatus(outcome.getStatus())
                            .setFailure(fitted(outcome.getFailure(), agents.size()))
                            .setAnswer(outcome.getAnswer())
                            .setOutput(outcome.getOutput())
                            .setReasoning(outcome.getReasoning())
                            .setConfidence(outcome.getConfidence())
                            .setEvidence(outcome.getEvidence())
                            .setChanges(
                                    changes == null
                                            ? null
                                            : Changes.newBuilder(changes)
                                                    .setFiles(List.of())
                                                    .build())
                            .setPatch(PatchArtifacts.of(outcome).orElse(null))
                            .setFindings(
                                    agent.does(JobKind.CHECK)
                                            ? PatchArtifacts.findingsOf(outcome).orElse(null)
                                            : null)
                            .setJob(origin == null ? null : origin.job())
                            .setSubject(origin == null ? null : origin.subject())
                            .setExitCode(agent.does(JobKind.PREPARE) ? outcome.getExitCode() : null)
                            .build();
                })
                .toList();
    }

    /** With nothing left out. Until the run has ended, {@code finished_at} repeats {@code created_at}. */
    public RunResult report(RunSubmission submission, RunState run) {
        boolean anyEnded = run.agents().stream().anyMatch(AgentState::done);
        return report(submission, run, anyEnded ? outcomes.agents(submission.id()) : Map.of());
    }

    private RunResult report(RunSubmission submission, RunState run, Map<String, AgentFinished> ended) {
        Map<Boolean, List<AgentResult>> byOrigin = run.agents().stream()
                .collect(Collectors.partitioningBy(
                        agent -> agent.origin() == null,
                        Collectors.mapping(
                                agent -> resultOf(agent, agent.done() ? ended.get(agent.name()) : null)
                                        .setBranch(run.branchOf(submission.id(), agent)
                                                .orElse(null))
                                        .setTier(run.panel().tiers().get(agent.name()))
                                        .build(),
                                Collectors.toList())));
        Instant finishedAt = run.finishedAt().orElse(submission.createdAt());
        Result result =
                run.finishedAt().flatMap(_ -> outcomes.result(submission.id())).orElse(null);
        if (result != null) {
            result.setTotalCostUsd(money(run.costUsd()));
            result.setTotalTimeMs(Math.max(
                    0, Duration.between(submission.createdAt(), finishedAt).toMillis()));
        }
        RepositorySource source = run.terms().source();
        ParentLink parent = run.terms().parent();
        String baseCommit = run.preparation()
                .map(job -> ended.get(job.name()))
                .map(AgentFinished::getChanges)
                .map(Changes::getBaseCommit)
                .orElse(null);
        return RunResult.newBuilder()
                .setParent(parent == null ? null : parent.run())
                .setLineage(parent == null ? null : parent.toRecord())
                .setRepository(source == null ? null : source.pinnedAt(baseCommit))
                .setId(submission.id())
                .setStatus(run.status())
                .setTask(submission.task())
                .setMetadata(submission.metadata())
                .setStartedBy(submission.startedBy())
                .setCreatedAt(submission.createdAt())
                .setFinishedAt(finishedAt)
                .setCostUsd(money(run.costUsd()))
                .setMaxCostUsd(Optional.ofNullable(run.terms().maxCostUsd())
                        .map(RunResults::money)
                        .orElse(null))
                .setCostComplete(run.costComplete())
                .setDeniedHosts(run.deniedHosts())
                .setAgents(byOrigin.getOrDefault(true, List.of()))
                .setSynthesisAgents(byOrigin.getOrDefault(false, List.of()))
                .setResult(result)
                .build();
    }

    private static AgentResult.Builder resultOf(AgentState agent, @Nullable AgentFinished outcome) {
        AgentUsage usage = agent.usage();
        AgentResult.Builder result = AgentResult.newBuilder()
                .setName(agent.name())
                .setStatus(agent.status())
                .setAttempt(agent.attempt())
                .setPullRequests(agent.pullRequests())
                .setRole(agent.outline().role())
                .setModel(agent.outline().model())
                .setProvider(usage.provider())
                .setEnvironment(agent.outline().backend() == null ? AgentSettings.LOCAL : AgentSettings.SANDBOX)
                .setTokens(TokenCounts.newBuilder()
                        .setInput(usage.input())
                        .setOutput(usage.output())
                        .setCacheRead(usage.cacheRead())
                        .setCacheWrite(usage.cacheWrite())
                        .build())
                .setCostUsd(money(usage.costUsd()))
                .setDurationMs(agent.progress() instanceof AgentProgress.Done done ? done.durationMs() : null);
        Optional.ofNullable(agent.site())
                .ifPresent(site -> result.setBackend(site.backend()).setSandboxId(site.sandboxId()));
        if (outcome != null) {
            result.setFailure(outcome.getFailure())
                    .setAnswer(outcome.getAnswer())
                    .setOutput(outcome.getOutput())
                    .setReasoning(outcome.getReasoning())
                    .setConfidence(outcome.getConfidence())
                    .setEvidence(outcome.getEvidence())
                    .setArtifacts(outcome.getArtifacts());
            Changes changes = outcome.getChanges();
            if (changes != null && agent.origin() == null) {
                result.setFilesChanged(changes.getFiles())
                        .setFileCount(changes.getFileCount())
                        .setLinesAdded(changes.getLinesAdded())
                        .setLinesRemoved(changes.getLinesRemoved());
            }
        }
        return result;
    }

    private static List<String> first(List<String> paths, int bytes) {
        int count = 0;
        for (int left = bytes; count < paths.size(); count++) {
            left -= paths.get(count).getBytes(UTF_8).length;
            if (left < 0) {
                break;
            }
        }
        return paths.subList(0, count);
    }

    /** A failure's message cannot move to the blob store, so each of many gets only its share of the record. */
    private static @Nullable Failure fitted(@Nullable Failure failure, int agents) {
        return failure == null
                ? null
                : Failure.newBuilder(failure)
                        .setMessage(Texts.shorten(failure.getMessage(), SHARE_BYTES / 3 / agents))
                        .build();
    }

    private static String money(BigDecimal amount) {
        return amount.stripTrailingZeros().toPlainString();
    }
}
