package dev.conclave.synthesis.strategies;

import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.Standing;
import dev.conclave.synthesis.strategies.CrossExamination.Tally;
import dev.conclave.synthesis.strategies.PatchEvidence.Report;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The result of the verified strategy in plain words: who won, why, and how much that proves. */
final class VerifiedReport {
    private final SynthesisRound panel;
    private final List<CheckedCandidate> ranked;
    private final CrossExamination examination;
    private final StandingWriter writer;

    VerifiedReport(SynthesisRound panel, List<CheckedCandidate> ranked, CrossExamination examination) {
        this.panel = panel;
        this.ranked = ranked;
        this.examination = examination;
        writer = new StandingWriter(ranked, examination);
    }

    Result.Builder withoutWinner() {
        return panel.result()
                .setSummary(sentences("No candidate passed the check.", nearest(), baseNote()) + outputs())
                .setStandings(ranked.stream()
                        .map(entry -> writer.standing(entry, "").build())
                        .toList());
    }

    /** @param remark a sentence on a chairman that gave no choice, or empty */
    Result.Builder withFirstAsWinner(String remark) {
        return withWinner(ranked.getFirst(), sentences(remark, whyAhead(ranked.getFirst())), false);
    }

    Result.Builder withChairmansWinner(CheckedCandidate winner, String reasons) {
        return withWinner(winner, sentences("No test told the best apart. The chairman chose it.", reasons), true);
    }

    private Result.Builder withWinner(CheckedCandidate winner, String why, boolean byChairman) {
        List<Candidate> twins = writer.twins(winner);
        var standings = new ArrayList<Standing>();
        standings.add(writer.standing(winner, twins.isEmpty() ? "" : "; tied with " + Wording.names(twins))
                .setOutcome("won")
                .build());
        // Those with the winner's patch come next, also where a chairman chose from further down.
        Stream.concat(
                        ranked.stream().filter(entry -> twins.contains(entry.agent())),
                        ranked.stream().filter(entry -> !twins.contains(entry.agent())))
                .filter(entry -> !entry.name().equals(winner.name()))
                .forEach(entry -> standings.add(writer.standing(entry, whyBehind(entry, winner, byChairman))
                        .build()));
        Object answer = SynthesisRound.answerOf(winner.agent());
        return panel.result()
                .setWinner(winner.name())
                .setFinalAnswer(answer.equals("") ? silentAnswer(winner) : answer)
                .setSummary(sentences(
                        ranked.stream().filter(CheckedCandidate::passedCheck).count() + " of "
                                + Wording.count(panel.size(), "candidate") + " passed the check.",
                        winner.name() + " won: it " + writer.fate(winner) + ".",
                        twins.isEmpty()
                                ? ""
                                : "It is a tie with " + Wording.names(twins) + ", whose patch is identical.",
                        why,
                        proof(winner),
                        setAside()))
                .setRecommendation(recommendation(winner).orElse(null))
                .setStandings(standings);
    }

    private static String silentAnswer(CheckedCandidate winner) {
        return "The changes of " + winner.name() + (winner.excused() ? " fix some tests." : " pass the check.");
    }

    /** What set it apart from the best other patch that could have won. */
    private String whyAhead(CheckedCandidate winner) {
        CheckedCandidate next = ranked.stream()
                .filter(entry -> entry.canWin() && !entry.patch().equals(winner.patch()))
                .findFirst()
                .orElse(null);
        if (next == null) {
            return "";
        }
        if (CheckedCandidate.BY_MERIT.compare(winner, next) != 0) {
            return "The next best, " + next.name() + ", " + writer.fate(next) + ".";
        }
        if (examination.order().compare(winner, next) == 0) {
            return (examination.behaveAlike(winner, next)
                            ? "No test told it from "
                            : "The tests were split between it and ")
                    + next.name() + ". No equal made a smaller change than its " + size(winner) + ".";
        }
        int alike = examination.behavingLike(winner);
        return "The candidates' tests decided: it passes " + examination.passed(winner) + " of the "
                + units(examination.total()) + " that count"
                + (alike > 1 ? ", with the same results as " + Wording.count(alike - 1, "other candidate") : "")
                + ", and " + next.name() + " passes " + examination.passed(next) + ".";
    }

    private String whyBehind(CheckedCandidate entry, CheckedCandidate winner, boolean byChairman) {
        if (entry.check() != null && entry.patch().equals(winner.patch())) {
            return "; tied with " + winner.name() + ", whose patch is identical";
        }
        if (CheckedCandidate.BY_MERIT.compare(entry, winner) != 0) {
            return "";
        }
        if (examination.order().compare(entry, winner) != 0) {
            return examination.tally(entry).failed().stream()
                    .findFirst()
                    .map(test -> "; it fails "
                            + (test.name().isEmpty() ? "the tests" : Wording.firstFew(List.of(test.name()), 1))
                            + " of " + test.author())
                    .orElse("; the candidates' tests favour another");
        }
        if (byChairman) {
            return "; the chairman preferred another";
        }
        return entry.linesOutsideTests() > winner.linesOutsideTests()
                ? "; its change is larger: " + size(entry)
                : "; its change is no smaller, and it comes later in the run file";
    }

    /** How much the win shows. */
    private String proof(CheckedCandidate winner) {
        if (winner.excused()) {
            return "The check still fails with it.";
        }
        Tally tally = examination.tally(winner);
        String rivals = tally.passed() == 0
                ? ""
                : "It passes tests that " + Wording.count(tally.authors(), "other agent")
                        + " wrote without seeing it, though agents can share a mistake.";
        if (baseExit().filter(code -> code != 0).isPresent()) {
            Report report = winner.report();
            return sentences(
                    "The check fails on the untouched base and passes with this patch"
                            + (report == null || report.fixed().isEmpty()
                                    ? "."
                                    : ", which fixes " + Wording.tests(report.fixed()) + "."),
                    rivals);
        }
        if (baseExit().isEmpty() || !rivals.isEmpty()) {
            return sentences(baseNote(), rivals);
        }
        return sentences(
                baseNote(),
                winner.hasTests() && !winner.failsOwnTests()
                        ? "Only its own tests speak for it."
                        : "No new test shows that either.");
    }

    private String setAside() {
        var parts = new ArrayList<String>();
        if (examination.passedByNone() > 0) {
            parts.add(units(examination.passedByNone()) + " that no candidate passes");
        }
        if (examination.needHelpers() > 0) {
            List<String> helpers = examination.helpers();
            parts.add(units(examination.needHelpers()) + " that only the author's own helpers fit ("
                    + Wording.firstFew(helpers, helpers.size()) + ")");
        }
        if (examination.wasCutShort()) {
            parts.add(
                    "the candidates' tests, since a check ran out of time or lost its sandbox before it had run them all");
        }
        return parts.isEmpty() ? "" : "Not counted: " + Wording.joined(parts) + ".";
    }

    private Optional<String> recommendation(CheckedCandidate winner) {
        if (winner.excused()) {
            return Optional.of(
                    "The check will still fail after you apply the winner: see the tests that nobody fixed.");
        }
        if (winner.failsOwnTests()) {
            return Optional.of("The check will fail after you apply the winner: its code or its own tests are wrong.");
        }
        if (winner.outcome() == CheckedCandidate.Outcome.FLAGGED) {
            return Optional.of("Read the winner's changes before you use them: they touch what the check relies on.");
        }
        return winner.own() == null || examination.tally(winner).failed().isEmpty()
                ? Optional.empty()
                : Optional.of("The agents disagree: the winner fails tests that a rival passes. See which is right.");
    }

    private String nearest() {
        if (ranked.isEmpty() || ranked.getFirst().outcome() != CheckedCandidate.Outcome.FAILED_CHECK) {
            return "";
        }
        CheckedCandidate first = ranked.getFirst();
        return NearestMiss.of(first)
                .map(miss -> first.name() + " came nearest: it " + miss.words() + ".")
                .orElse(first.name() + " is listed first, but no check counted its tests, so which came nearest is not"
                        + " known. A JUnit report (--report) would tell.");
    }

    private String units(int count) {
        return examination.knowsSingleTests()
                ? Wording.count(count, "test")
                : Wording.count(count, "set") + " of tests";
    }

    private Optional<Integer> baseExit() {
        return panel.preparation().map(Candidate::getExitCode);
    }

    private String baseNote() {
        return baseExit().equals(Optional.of(0))
                ? "The check already passed on the untouched base, so it does not show that the task was done."
                : "";
    }

    /** Indented, so that no output can pass itself off as another check's. */
    private String outputs() {
        var outputs = new StringBuilder();
        var shown = new HashSet<String>();
        for (CheckedCandidate entry : ranked) {
            Candidate check = entry.check();
            Failure failure = check == null ? null : check.getFailure();
            if (failure != null && shown.add(entry.patch())) {
                outputs.append("\n\n")
                        .append(entry.name())
                        .append(":\n")
                        .append(failure.getMessage().indent(2).stripTrailing());
            }
        }
        return outputs.toString();
    }

    private static String size(CheckedCandidate entry) {
        return Wording.count((int) Math.min(entry.linesOutsideTests(), Integer.MAX_VALUE), "line")
                + " outside the tests";
    }

    private static String sentences(String... each) {
        return Stream.of(each).filter(text -> !text.isEmpty()).collect(Collectors.joining(" "));
    }
}
