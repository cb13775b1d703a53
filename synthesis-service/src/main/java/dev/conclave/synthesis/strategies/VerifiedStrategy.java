package dev.conclave.synthesis.strategies;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Each patch is checked in a fresh sandbox, and the best of those that pass wins: by its own merit, then by the candidates'
 * tests, then by a chairman's taste or by size.
 */
final class VerifiedStrategy {
    private static final VerdictForm FORM =
            new VerdictForm(List.of(Field.WINNER, Field.SUMMARY), List.of(Field.WINNER));
    private static final String BRIEF = """
            You review patches that several engineers wrote alone for the same task. Each answer is a patch, and its \
            reasoning is what its author said of it. All of them pass the project's check. Choose the one that you \
            would merge: it mends the cause, not only what the tests see, and it changes no more than it must.""";

    private VerifiedStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        var checks = new CheckJobs(panel);
        List<JudgeRequest> wanted = checks.wanted();
        if (!wanted.isEmpty()) {
            return panel.ask(wanted);
        }
        List<CheckedCandidate> candidates = checks.results();
        String task = panel.task();
        var examination =
                new CrossExamination(candidates, name -> mentions(task, name), checks.wereCutShort(candidates));
        Comparator<CheckedCandidate> byEvidence =
                CheckedCandidate.BY_MERIT.thenComparing(examination.order()).thenComparing(NearestMiss.ORDER);
        // The sort keeps the order of the run file, which is the last tie-break.
        List<CheckedCandidate> ranked = candidates.stream()
                .sorted(byEvidence.thenComparingLong(entry -> entry.canWin() ? entry.linesOutsideTests() : 0))
                .toList();
        var report = new VerifiedReport(panel, ranked, examination);
        if (ranked.stream().noneMatch(CheckedCandidate::canWin)) {
            return panel.fail(report.withoutWinner());
        }
        var patches = new HashSet<String>();
        List<CheckedCandidate> finalists = ranked.stream()
                .filter(entry -> byEvidence.compare(entry, ranked.getFirst()) == 0 && patches.add(entry.patch()))
                .toList();
        if (finalists.size() == 1 || !panel.request().getJudgeAvailable()) {
            return panel.succeed(report.withFirstAsWinner(""));
        }
        var dossier = new AnswerBriefing(
                panel.among(finalists.stream().map(VerifiedStrategy::asAnswer).toList()));
        return panel.judges().isEmpty() && panel.jobs(JobKind.PULL_REQUEST).isEmpty()
                ? panel.ask(dossier.request("chairman", BRIEF, FORM))
                : chairmansChoice(panel, dossier, finalists, report);
    }

    private static boolean mentions(String task, String name) {
        return task.contains(name)
                && Pattern.compile("(?<!\\w)" + Pattern.quote(name) + "(?!\\w)")
                        .matcher(task)
                        .find();
    }

    private static Candidate asAnswer(CheckedCandidate entry) {
        Artifact patch = requireNonNull(entry.agent().getPatch());
        return Candidate.newBuilder()
                .setAgent(entry.agent().getAgent())
                .setStatus(Status.SUCCEEDED)
                .setAnswer(new LargeValue("", patch.getSha256(), patch.getBytes()))
                .setReasoning(entry.agent().getAnswer())
                .build();
    }

    private static SynthesisCompleted chairmansChoice(
            SynthesisRound panel, AnswerBriefing dossier, List<CheckedCandidate> finalists, VerifiedReport report) {
        try {
            JudgeVerdict verdict = JudgeVerdict.of(panel, FORM);
            String label = verdict.text(Field.WINNER).orElseThrow();
            CheckedCandidate winner = dossier.agentOf(label)
                    .flatMap(chosen -> finalists.stream()
                            .filter(entry -> entry.name().equals(chosen.getAgent()))
                            .findFirst())
                    .orElseThrow(() -> new JudgeVerdict.UnusableException(
                            "chose " + JudgeVerdict.quote(label) + ", which is no label"));
            String why = verdict.text(Field.SUMMARY).map(dossier::withNames).orElse("");
            return panel.succeed(report.withChairmansWinner(winner, why));
        } catch (JudgeVerdict.UnusableException e) {
            return panel.succeed(report.withFirstAsWinner("The chairman " + e.getMessage() + "."));
        }
    }
}
