package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.JobKind;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.synthesis.strategies.PatchEvidence.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The checks of a round: one for each distinct patch, however many agents wrote it. */
final class CheckJobs {
    private static final int NAME_CHARACTERS = 57;

    /** What the findings of all checks may take together. */
    private static final int FINDINGS_BYTES = 32 << 20;

    /** A check that ended so would end the same way again, or is not wanted. */
    private static final Set<String> FINAL_FAILURES =
            Set.of(FailureKind.TIMEOUT.word(), FailureKind.BUDGET.word(), FailureKind.REVOKED.word());

    private final SynthesisRound panel;
    private final Map<String, String> patches = new HashMap<>();
    private final Map<String, Candidate> firstAuthors = new LinkedHashMap<>();
    private final Map<String, List<Candidate>> checksByPatch = new HashMap<>();

    CheckJobs(SynthesisRound panel) {
        this.panel = panel;

        for (Candidate agent : panel.candidates()) {
            if (CheckedCandidate.deservesCheck(agent)) {
                patches.put(agent.getAgent(), CheckedCandidate.patchOf(agent));
                firstAuthors.putIfAbsent(CheckedCandidate.patchOf(agent), agent);
            }
        }
        for (Candidate check : panel.jobs(JobKind.CHECK)) {
            checksByPatch
                    .computeIfAbsent(patches.getOrDefault(check.getSubject(), ""), _ -> new ArrayList<>())
                    .add(check);
        }
    }

    /** The checks that must still run. One whose sandbox died gets a second, which runs no rival's tests. */
    List<JudgeRequest> wanted() {
        Set<String> underWay = panel.request().getPending().stream()
                .map(job -> patches.getOrDefault(job.getSubject(), ""))
                .collect(Collectors.toSet());
        return firstAuthors.entrySet().stream()
                .filter(author -> !underWay.contains(author.getKey()))
                .filter(author -> {
                    List<Candidate> checks = checksByPatch.getOrDefault(author.getKey(), List.of());
                    return checks.isEmpty()
                            || (checks.size() == 1 && firstAuthors.size() > 1 && died(checks.getFirst()));
                })
                .map(author -> requestFor(author.getValue()))
                .toList();
    }

    /** Every candidate, in the order of the run file. */
    List<CheckedCandidate> results() {
        var evidence = new HashMap<String, PatchEvidence>();
        var fixedByAny = new HashSet<String>();
        checksByPatch.forEach((patch, checks) -> read(checks.getLast()).ifPresent(found -> {
            evidence.put(patch, found);
            Optional.ofNullable(found.report())
                    .ifPresent(report -> fixedByAny.addAll(report.fixed().first()));
        }));
        return panel.candidates().stream()
                .map(agent -> {
                    List<Candidate> checks = checksByPatch.get(CheckedCandidate.patchOf(agent));
                    if (checks == null || !CheckedCandidate.deservesCheck(agent)) {
                        return new CheckedCandidate(agent, null, null, false);
                    }
                    PatchEvidence found = evidence.get(CheckedCandidate.patchOf(agent));
                    return new CheckedCandidate(agent, checks.getLast(), found, isExcused(found, fixedByAny));
                })
                .toList();
    }

    /** Whether a patch that can win has not met all its rivals' tests. */
    boolean wereCutShort(List<CheckedCandidate> results) {
        return results.stream().filter(CheckedCandidate::canWin).anyMatch(entry -> {
            PatchEvidence found = entry.evidence();
            return found != null
                    && (!found.complete()
                            || checksByPatch
                                            .getOrDefault(entry.patch(), List.of())
                                            .size()
                                    > 1);
        });
    }

    private static boolean isExcused(@Nullable PatchEvidence found, Set<String> fixedByAny) {
        if (found == null || found.passed() || !found.improves()) {
            return false;
        }
        Report report = found.report();
        return report != null && report.failing().first().stream().noneMatch(fixedByAny::contains);
    }

    private Optional<PatchEvidence> read(Candidate check) {
        Artifact file = check.getFindings();
        return file == null || file.getBytes() > FINDINGS_BYTES / checksByPatch.size()
                ? Optional.empty()
                : PatchEvidence.parse(panel.text(new LargeValue("", file.getSha256(), file.getBytes())));
    }

    private static boolean died(Candidate check) {
        Failure failure = check.getFailure();
        return check.getChanges() == null && failure != null && !FINAL_FAILURES.contains(failure.getKind());
    }

    private static JudgeRequest requestFor(Candidate agent) {
        return JudgeRequest.newBuilder()
                .setName("check-" + Texts.head(agent.getAgent(), NAME_CHARACTERS))
                .setTask("Check the changes of " + agent.getAgent())
                .setJob(JobKind.CHECK)
                .setSubject(agent.getAgent())
                .build();
    }
}
