package dev.conclave.synthesis.strategies;

import dev.conclave.kit.text.Texts;
import dev.conclave.protocol.Status;
import dev.conclave.schemas.Candidate;
import dev.conclave.schemas.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The bounded sentences and lists of a result. */
final class Wording {
    static final int MAX_ITEMS = 20;
    static final int MAX_ITEM_CHARACTERS = 2000;

    private static final int MAX_NAMES = 5;
    private static final int FEW = 2;
    private static final int FEW_CHARACTERS = 60;

    private Wording() {}

    static String count(int number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    static String names(List<Candidate> agents) {
        String first = agents.stream().limit(MAX_NAMES).map(Candidate::getAgent).collect(Collectors.joining(", "));
        return agents.size() > MAX_NAMES ? first + " and " + (agents.size() - MAX_NAMES) + " more" : first;
    }

    /** As in "2 tests (a, b)". */
    static String tests(PatchEvidence.Tests tests) {
        return count(tests.count(), "test") + " (" + firstFew(tests.first(), tests.count()) + ")";
    }

    /** The first names of that many, short enough for a table. */
    static String firstFew(List<String> names, int total) {
        List<String> shown = names.stream()
                .limit(FEW)
                .map(name -> name.length() > FEW_CHARACTERS
                        ? "…" + name.substring(name.offsetByCodePoints(name.length() - FEW_CHARACTERS, 1))
                        : name)
                .toList();
        return String.join(", ", shown) + (total > shown.size() ? " and " + (total - shown.size()) + " more" : "");
    }

    /** As in "a, b and c". */
    static String joined(List<String> parts) {
        return parts.size() < 2
                ? String.join("", parts)
                : String.join(", ", parts.subList(0, parts.size() - 1)) + " and " + parts.getLast();
    }

    /** A list that ends by saying how much was left out of it. */
    static List<Object> list(List<String> items) {
        int kept = items.size() > MAX_ITEMS ? MAX_ITEMS - 1 : items.size();
        var list = new ArrayList<Object>();
        items.subList(0, kept).forEach(item -> list.add(Texts.shorten(item, MAX_ITEM_CHARACTERS)));
        if (kept < items.size()) {
            list.add("… and " + (items.size() - kept) + " more");
        }
        return list;
    }

    /** Why each of these agents gave no answer. Each sentence has a space before it. */
    static String absences(List<Candidate> agents) {
        String first = agents.stream()
                .limit(MAX_NAMES)
                .map(agent -> " " + agent.getAgent() + " " + fate(agent) + ".")
                .collect(Collectors.joining());
        return agents.size() > MAX_NAMES ? first + " " + (agents.size() - MAX_NAMES) + " more gave no answer." : first;
    }

    /** What became of an agent that gave no answer, to follow its name. */
    static String fate(Candidate agent) {
        if (Boolean.TRUE.equals(agent.getUnneeded())) {
            return "was not needed";
        }
        Failure failure = agent.getFailure();
        String cause = failure == null
                ? ""
                : " (" + failure.getKind() + ": "
                        + Texts.shorten(failure.getMessage().strip(), 300).replaceAll("\\s+", " ") + ")";
        return switch (agent.getStatus()) {
            case Status.SUCCEEDED -> "gave an empty answer";
            case Status.FAILED -> Status.FAILED + cause;
            default -> "was " + agent.getStatus() + cause;
        };
    }
}
