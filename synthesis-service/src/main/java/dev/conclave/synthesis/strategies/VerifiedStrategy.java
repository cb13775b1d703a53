package dev.conclave.synthesis.strategies;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.JobKind;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.JudgeRequest;
import dev.conclave.schemas.LargeValue;
import dev.conclave.schemas.Standing;
import dev.conclave.schemas.SynthesisCompleted;
import dev.conclave.synthesis.strategies.VerdictForm.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Each patch is checked in a fresh sandbox, and the best of those that pass wins. */
final class VerifiedStrategy {
    private static final int CHECK_ROUND = 1;
    private static final int CHAIRMAN_ROUND = 2;
    private static final int NAME_CHARACTERS = 57;
    private static final int REASON_CHARACTERS = 500;
    private static final VerdictForm FORM =
            new VerdictForm(List.of(Field.WINNER, Field.SUMMARY), List.of(Field.WINNER));
    private static final String BRIEF = """
            You review patches that several engineers wrote alone for the same task. Each answer is a patch, and its \
            reasoning is what its author said of it. All of them pass the project's check. Choose the one that you \
            would merge: it mends the cause, not only what the tests see, and it changes no more than it must.""";

    /** The winner, and the sentence that says how it was chosen from its equals. */
    private record Choice(CheckedCandidate winner, String explanation, boolean byChairman) {}

    private VerifiedStrategy() {}

    static SynthesisCompleted decide(SynthesisRound panel) {
        List<JudgeRequest> checks = panel.candidates().stream()
                .filter(CheckedCandidate::deservesCheck)
                .map(VerifiedStrategy::checkOf)
                .toList();
        if (panel.request().getRound() == CHECK_ROUND && !checks.isEmpty()) {
            return panel.ask(checks);
        }
        List<CheckedCandidate> ranked = ranked(panel);
        if (ranked.stream().noneMatch(CheckedCandidate::passed)) {
            return panel.fail(panel.result()
                    .setSummary("No candidate passed the check." + baseNote(panel) + outputs(ranked))
                    .setStandings(
                            ranked.stream().map(entry -> standing(entry, "")).toList()));
        }
        List<CheckedCandidate> finalists = ranked.stream()
                .filter(entry -> CheckedCandidate.BY_MERIT.compare(entry, ranked.getFirst()) == 0)
                .toList();
        if (finalists.size() == 1) {
            return crown(panel, ranked, new Choice(finalists.getFirst(), "", false));
        }
        if (!panel.request().getJudgeAvailable()) {
            return crown(panel, ranked, smallest(finalists, ""));
        }
        var dossier = new AnswerBriefing(
                panel.among(finalists.stream().map(VerifiedStrategy::asAnswer).toList()));
        return panel.request().getRound() == CHAIRMAN_ROUND
                ? panel.ask(dossier.request("chairman", BRIEF, FORM))
                : crown(panel, ranked, chairmansChoice(panel, dossier, finalists));
    }

    private static JudgeRequest checkOf(Candidate agent) {
        return JudgeRequest.newBuilder()
                .setName("check-" + Texts.head(agent.getAgent(), NAME_CHARACTERS))
                .setTask("Check the changes of " + agent.getAgent())
                .setJob(JobKind.CHECK)
                .setSubject(agent.getAgent())
                .build();
    }

    /** The sort keeps the order of the run file, which is the last tie-break. */
    private static List<CheckedCandidate> ranked(SynthesisRound panel) {
        var checks = new HashMap<String, Candidate>();
        panel.jobs(JobKind.CHECK).forEach(check -> checks.put(requireNonNull(check.getSubject()), check));
        return panel.candidates().stream()
                .map(agent -> new CheckedCandidate(agent, checks.get(agent.getAgent())))
                .sorted(CheckedCandidate.BY_MERIT.thenComparingLong(
                        entry -> entry.passed() ? entry.linesOutsideTests() : 0))
                .toList();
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

    private static Choice chairmansChoice(
            SynthesisRound panel, AnswerBriefing dossier, List<CheckedCandidate> finalists) {
        try {
            JudgeVerdict verdict = JudgeVerdict.of(panel, FORM);
            String label = verdict.text(Field.WINNER).orElseThrow();
            CheckedCandidate winner = dossier.agentOf(label)
                    .flatMap(chosen -> finalists.stream()
                            .filter(entry -> entry.agent().getAgent().equals(chosen.getAgent()))
                            .findFirst())
                    .orElseThrow(() -> new JudgeVerdict.UnusableException(
                            "chose " + JudgeVerdict.quote(label) + ", which is no label"));
            String why = verdict.text(Field.SUMMARY)
                    .map(dossier::withNames)
                    .map(text -> " " + text)
                    .orElse("");
            return new Choice(winner, " The chairman chose it." + why, true);
        } catch (JudgeVerdict.UnusableException e) {
            return smallest(finalists, " The chairman " + e.getMessage() + ".");
        }
    }

    private static Choice smallest(List<CheckedCandidate> finalists, String preface) {
        CheckedCandidate winner = finalists.getFirst();
        return new Choice(winner, preface + " No equal made a smaller change than its " + winner.size() + ".", false);
    }

    private static SynthesisCompleted crown(SynthesisRound panel, List<CheckedCandidate> ranked, Choice choice) {
        CheckedCandidate winner = choice.winner();
        String name = winner.agent().getAgent();
        var standings = new ArrayList<Standing>();
        standings.add(
                Standing.newBuilder(standing(winner, "")).setOutcome("won").build());
        ranked.stream()
                .filter(entry -> !entry.equals(winner))
                .forEach(entry -> standings.add(standing(entry, whyBehind(entry, choice))));
        Object answer = SynthesisRound.answerOf(winner.agent());
        return panel.succeed(panel.result()
                .setWinner(name)
                .setFinalAnswer(answer.equals("") ? "The changes of " + name + " pass the check." : answer)
                .setSummary(ranked.stream().filter(CheckedCandidate::passed).count() + " of "
                        + Wording.count(panel.size(), "candidate") + " passed the check. " + name + " won: it "
                        + winner.fate() + "." + choice.explanation() + baseNote(panel))
                .setRecommendation(
                        winner.outcome() == CheckedCandidate.Outcome.FLAGGED
                                ? "Read the winner's changes before you use them: they touch what the check relies on."
                                : null)
                .setStandings(standings));
    }

    private static String whyBehind(CheckedCandidate entry, Choice choice) {
        if (CheckedCandidate.BY_MERIT.compare(entry, choice.winner()) != 0) {
            return "";
        }
        if (choice.byChairman()) {
            return "; the chairman preferred another";
        }
        return entry.linesOutsideTests() > choice.winner().linesOutsideTests()
                ? "; its change is larger: " + entry.size()
                : "; its change is no smaller, and it comes later in the run file";
    }

    private static Standing standing(CheckedCandidate entry, String more) {
        Candidate check = entry.check();
        return Standing.newBuilder()
                .setAgent(entry.agent().getAgent())
                .setOutcome(entry.outcome().name().toLowerCase(Locale.ROOT))
                .setReason(Texts.shorten(entry.fate() + more, REASON_CHARACTERS))
                .setCheck(check == null ? null : check.getAgent())
                .build();
    }

    private static String baseNote(SynthesisRound panel) {
        return panel.preparation().map(Candidate::getExitCode).equals(Optional.of(0))
                ? " The check already passed on the untouched base, so it does not show that the task was done."
                : "";
    }

    /** Indented, so that no output can pass itself off as another check's. */
    private static String outputs(List<CheckedCandidate> ranked) {
        var outputs = new StringBuilder();
        for (CheckedCandidate entry : ranked) {
            Candidate check = entry.check();
            Failure failure = check == null ? null : check.getFailure();
            if (failure != null) {
                outputs.append("\n\n")
                        .append(entry.agent().getAgent())
                        .append(":\n")
                        .append(failure.getMessage().indent(2).stripTrailing());
            }
        }
        return outputs.toString();
    }
}
