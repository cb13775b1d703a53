package dev.conclave.scheduler.effects;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.scheduler.plan.PanelPlan;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.results.RunResults;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.PanelState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.RunFacts;
import dev.conclave.schemas.SynthesisRequested;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that synthesis needs for one round, since it remembers nothing. */
record SynthesisRequestBuilder(String runId, RunPlan plan, RunState run, RunResults results) {
    SynthesisRequested build(int round) {
        PanelState panel = run.panel();
        List<AgentState> seated =
                run.candidates().stream().filter(panel::takesPart).toList();
        List<Candidate> candidates = results.candidates(
                runId, seated.stream().filter(AgentState::done).toList());
        hideUnchangedForks(plan, candidates);
        for (Candidate candidate : candidates) {
            describe(candidate);
            candidate.setOpenPullRequest(run.terms().opensPullRequest() ? true : null);
            if (panel.unneeded().contains(candidate.getAgent())
                    && !candidate.getStatus().equals(Status.SUCCEEDED)) {
                candidate.setUnneeded(true);
            }
        }
        PanelPlan rules = plan.panel();
        return SynthesisRequested.newBuilder()
                .setRound(round)
                .setStrategy(plan.strategy())
                .setTask(plan.task())
                .setCandidates(candidates)
                .setJudgeAvailable(plan.judge() != null)
                .setJudges(results.candidates(
                        runId, run.judges().stream().filter(AgentState::done).toList()))
                .setPending(Stream.concat(seated.stream(), run.judges().stream())
                        .filter(agent -> !agent.done())
                        .map(this::unfinished)
                        .toList())
                .setReserves(run.candidates().stream()
                        .filter(panel::isReserve)
                        .map(this::unfinished)
                        .toList())
                .setStopEarly(rules.stopEarly())
                .setWeights(rules.weights().isEmpty() ? null : rules.weights())
                .setReliabilities(rules.learns() ? rules.reliabilities() : null)
                .setFacts(run.terms().opensPullRequest() ? facts() : null)
                .build();
    }

    private Candidate unfinished(AgentState agent) {
        Candidate candidate = Candidate.newBuilder()
                .setAgent(agent.name())
                .setStatus(agent.status())
                .build();
        AgentState.Origin origin = agent.origin();
        if (origin == null) {
            describe(candidate);
        } else {
            candidate.setJob(origin.job());
            candidate.setSubject(origin.subject());
        }
        return candidate;
    }

    private void describe(Candidate candidate) {
        PanelPlan rules = plan.panel();
        candidate.setTier(rules.tiers().get(candidate.getAgent()));
        candidate.setModel(rules.learns() ? rules.modelOf(candidate.getAgent()) : null);
    }

    private RunFacts facts() {
        List<String> check = requireNonNull(plan.workspace()).check();
        boolean isScript = check.size() == 3 && check.subList(0, 2).equals(List.of("sh", "-c"));
        String command = isScript ? check.getLast() : String.join(" ", check);
        return new RunFacts(
                check.isEmpty() ? null : Texts.shorten(command, 2000),
                run.costUsd().toPlainString(),
                run.reachedHosts());
    }

    /** A fork that did nothing would otherwise pass with what it started with, and win as the smallest. */
    private static void hideUnchangedForks(RunPlan plan, List<Candidate> candidates) {
        Map<Boolean, List<Candidate>> byUnchanged = candidates.stream()
                .filter(candidate -> candidate.getPatch() != null)
                .collect(Collectors.partitioningBy(candidate -> plan.isInherited(
                        candidate.getAgent(),
                        requireNonNull(candidate.getPatch()).getSha256())));
        if (!byUnchanged.getOrDefault(false, List.of()).isEmpty()) {
            byUnchanged.getOrDefault(true, List.of()).forEach(candidate -> candidate.setPatch(null));
        }
    }
}
