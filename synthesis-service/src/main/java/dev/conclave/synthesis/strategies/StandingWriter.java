package dev.conclave.synthesis.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.kit.text.Texts;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Standing;
import dev.conclave.schemas.TestCount;
import dev.conclave.synthesis.strategies.CrossExamination.Tally;
import dev.conclave.synthesis.strategies.PatchEvidence.Report;
import dev.conclave.synthesis.strategies.PatchEvidence.Tests;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Says of one candidate what became of it, in words and in the fields of its standing. */
record StandingWriter(List<CheckedCandidate> ranked, CrossExamination examination) {
    private static final int REASON_CHARACTERS = 500;
    private static final int MAX_LISTED = 100;

    /** What all the lists of tests may take of the result's record. */
    private static final int LISTS_BYTES = 150 * 1024;

    /** @param more what follows its fate in the reason */
    Standing.Builder standing(CheckedCandidate entry, String more) {
        Candidate check = entry.check();
        Standing.Builder standing = Standing.newBuilder()
                .setAgent(entry.name())
                .setOutcome(entry.outcome().name().toLowerCase(Locale.ROOT))
                .setReason(Texts.shorten(fate(entry), REASON_CHARACTERS - more.length()) + more)
                .setCheck(check == null ? null : check.getAgent())
                .setOwnTests(ownTests(entry))
                .setSameAs(twins(entry).stream()
                        .findFirst()
                        .map(Candidate::getAgent)
                        .orElse(null));
        if (entry.own() != null) {
            Tally tally = examination.tally(entry);
            standing.setRivalTests(TestCount.newBuilder()
                    .setPassed(tally.passed())
                    .setTotal(tally.total())
                    .build());
        }
        Report report = entry.report();
        return report == null
                ? standing
                : standing.setFixed(listed(report.fixed()))
                        .setBroken(listed(report.broken()))
                        .setFlaky(listed(report.flaky()));
    }

    /** The other candidates that have the very same patch, best first. */
    List<Candidate> twins(CheckedCandidate entry) {
        return ranked.stream()
                .filter(other -> entry.check() != null && other.check() != null)
                .filter(other ->
                        other.patch().equals(entry.patch()) && !other.name().equals(entry.name()))
                .map(CheckedCandidate::agent)
                .toList();
    }

    /** What became of it, to follow its name. */
    String fate(CheckedCandidate entry) {
        boolean finished = SynthesisRound.succeeded(entry.agent());
        Candidate check = entry.check();
        String flags = String.join(" and ", entry.flags());
        String result = switch (entry.outcome()) {
            case PASSED, FLAGGED -> success(entry) + (flags.isEmpty() ? "" : ", but " + flags);
            case FAILED_CHECK -> failure(entry) + (flags.isEmpty() ? "" : ", and " + flags);
            case UNCHECKED -> check == null ? "was not checked" : "has no verdict: its check " + Wording.fate(check);
            case NO_CHANGES -> finished ? "changed nothing" : "left no changes";
        };
        return finished ? result : result + "; the agent " + Wording.fate(entry.agent());
    }

    private String success(CheckedCandidate entry) {
        Report report = entry.report();
        PatchEvidence evidence = entry.evidence();
        var passed = new ArrayList<String>();
        if (!entry.excused()) {
            passed.add("the check" + (evidence != null && evidence.tries() > 1 ? " on try " + evidence.tries() : ""));
        }
        if (entry.hasTests() && !entry.failsOwnTests()) {
            passed.add("its own tests");
        }
        Tally tally = examination.tally(entry);
        if (entry.own() != null && tally.total() > 0) {
            String share = tally.passed() + " of " + tally.total();
            passed.add(examination.knowsSingleTests() ? share + " rival tests" : "the tests of " + share + " rivals");
        }
        String words = passed.isEmpty() ? "" : "passed " + Wording.joined(passed);
        if (report != null && entry.excused()) {
            words = "fixed " + Wording.tests(report.fixed()) + ", broke none, and failed the check only in "
                    + Wording.tests(report.failing()) + " that the base and every candidate fail"
                    + (words.isEmpty() ? "" : "; " + words);
        }
        return report == null || report.flaky().isEmpty()
                ? words
                : words + " (flaky: "
                        + Wording.firstFew(
                                report.flaky().first(), report.flaky().count()) + ")";
    }

    private static String failure(CheckedCandidate entry) {
        Report report = entry.report();

        if (report == null || report.passed() + report.failing().count() == 0) {
            return "failed the check";
        }
        var parts = new ArrayList<String>();
        if (!report.fixed().isEmpty()) {
            parts.add("fixed " + Wording.tests(report.fixed()));
        }
        if (!report.broken().isEmpty()) {
            parts.add("broke " + Wording.tests(report.broken()));
        } else if (!report.failing().isEmpty()) {
            parts.add("still fails " + Wording.tests(report.failing()));
        }
        return "failed the check" + (parts.isEmpty() ? ", though no test failed" : ": " + Wording.joined(parts));
    }

    private static @Nullable String ownTests(CheckedCandidate entry) {
        if (entry.failsOwnTests()) {
            return "failed";
        }
        if (entry.evidence() != null && !entry.hasTests()) {
            return "none";
        }
        return entry.own() == null ? null : "passed";
    }

    private List<String> listed(Tests tests) {
        var names = new ArrayList<String>();
        int room = LISTS_BYTES / 3 / ranked.size();
        for (String name : tests.first()) {
            room -= name.getBytes(UTF_8).length;
            if (room < 0 || names.size() == MAX_LISTED) {
                break;
            }
            names.add(name);
        }
        return names;
    }
}
