package dev.conclave.cli.display;

import dev.conclave.client.Agent;
import dev.conclave.client.Result;
import dev.conclave.client.Run;
import java.util.List;
import java.util.Optional;

/** What the agents of a run did to its repository, and under the verified strategy why each won or lost. */
final class ChangesReport {
    private static final int MAX_REASON = 300;

    private ChangesReport() {}

    static List<String> standings(Run run, Style style) {
        var table = new Table("AGENT", "OUTCOME", "CHANGES", "WHY");
        for (Result.Standing standing :
                run.result() == null ? List.<Result.Standing>of() : run.result().standings()) {
            String outcome = SafeText.line(standing.outcome().replace('_', ' '));
            table.add(
                    SafeText.line(standing.agent()),
                    switch (standing.outcome()) {
                        case "won", "passed" -> style.good(outcome);
                        case "failed_check" -> style.bad(outcome);
                        default -> style.caution(outcome);
                    },
                    run.agents().stream()
                            .filter(agent -> agent.name().equals(standing.agent()))
                            .map(ChangesReport::size)
                            .findFirst()
                            .orElse(""),
                    SafeText.line(standing.reason(), MAX_REASON));
        }
        return table.lines(style);
    }

    /** The standings have it where there are any. */
    static String sizeUnlessRanked(Run run, Agent agent) {
        return run.result() == null || run.result().standings().isEmpty() ? size(agent) : "";
    }

    static List<String> pullRequests(Run run) {
        return run.allAgents().stream()
                .flatMap(agent -> agent.pullRequests().stream().map(url -> SafeText.line(agent.name() + ": " + url)))
                .toList();
    }

    static List<String> nextSteps(Run run) {
        Optional<String> winner = Optional.ofNullable(run.result()).map(Result::winner);
        List<Agent> changed =
                run.agents().stream().filter(agent -> agent.patch().isPresent()).toList();
        String other = changed.size() == 1 ? " " + changed.getFirst().name() : " AGENT";
        String target = SafeText.line(run.id()
                + (changed.stream().anyMatch(agent -> winner.equals(Optional.of(agent.name()))) ? "" : other));
        return changed.isEmpty() ? List.of() : List.of("conclave diff " + target, "conclave apply " + target);
    }

    private static String size(Agent agent) {
        return agent.patch().isEmpty()
                ? ""
                : Figures.count(agent.json().whole("file_count").orElse(0L), "file") + " +"
                        + agent.json().whole("lines_added").orElse(0L) + " -"
                        + agent.json().whole("lines_removed").orElse(0L);
    }
}
