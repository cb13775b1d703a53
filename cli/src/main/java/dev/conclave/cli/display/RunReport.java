package dev.conclave.cli.display;

import dev.conclave.client.Agent;
import dev.conclave.client.Result;
import dev.conclave.client.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run: its answer, how far the agents agreed, what became of each, and the hosts that they were refused. */
public final class RunReport {
    private static final int MAX_HOSTS = 20;
    private static final int MAX_TASK = 400;
    private static final int MAX_ANSWER_CELL = 48;

    private final Run run;
    private final Style style;
    private final List<String> lines = new ArrayList<>();

    private RunReport(Run run, Style style) {
        this.run = run;
        this.style = style;
    }

    /** For someone who has just watched the run. */
    public static List<String> result(Run run, Style style) {
        return new RunReport(run, style).outcome();
    }

    /** For someone who comes to it later: with its task, its origin, and the runs that go on from it. */
    public static List<String> whole(Run run, List<Run> children, Style style) {
        var report = new RunReport(run, style);
        report.origin();
        report.section("Lineage", LineageText.of(run, children));
        return report.outcome();
    }

    /** For someone who has just left a shell, and has seen all that it printed. */
    public static List<String> afterShell(Run run, Style style) {
        var report = new RunReport(run, style);
        report.section("Standings", ChangesReport.standings(run, style));
        return report.aftermath();
    }

    /** One line with the status, the time and the cost. */
    public static String headline(Run run, Style style) {
        String time = elapsed(run)
                .map(elapsed -> (run.succeeded() ? " in " : " after ") + Figures.duration(elapsed))
                .orElse("");
        String unpriced = run.costComplete() ? "" : " (a model has no price)";
        return "Run " + style.bold(SafeText.line(run.id())) + " " + style.status(run.status()) + time + " · "
                + Figures.money(run.costUsd(), run.costComplete()) + unpriced;
    }

    static Optional<Duration> elapsed(Run run) {
        Instant start = run.createdAt();
        Instant end = run.finishedAt();
        return start == null || end == null ? Optional.empty() : Optional.of(Duration.between(start, end));
    }

    private void origin() {
        section("Task", List.of(SafeText.line(run.task(), MAX_TASK)));
        var facts = new ArrayList<String>();
        facts.add("by " + run.startedBy() + (run.createdAt() == null ? "" : " at " + run.createdAt()));
        run.metadata().forEach((key, value) -> facts.add(key + "=" + value));
        section("Submitted", facts.stream().map(SafeText::line).toList());
    }

    private List<String> outcome() {
        Result result = run.result();
        if (result != null) {
            verdict(result);
        }
        if (run.hasEnded()
                && (result == null
                        || (result.finalAnswer() == null && result.standings().isEmpty()))) {
            run.agents().forEach(agent -> markdown("Answer of " + SafeText.line(agent.name()), agent.answer()));
        }
        section("Standings", ChangesReport.standings(run, style));
        section("Agents", agentTable());
        return aftermath();
    }

    private List<String> aftermath() {
        section("Failures", failures());
        section("Denied hosts", deniedHosts());
        section("Pull requests", ChangesReport.pullRequests(run));
        section("Changes", ChangesReport.nextSteps(run));
        lines.add(headline(run, style));
        return lines;
    }

    private void verdict(Result result) {
        markdown("Answer", result.finalAnswer());
        if (result.consensusLevel().equals("none")) {
            text("Summary", result.summary());
        } else {
            section(
                    "Consensus",
                    Stream.concat(Stream.of(consensus(result)), linesOf(result.summary()))
                            .toList());
        }
        bullets("Insights", result.keyInsights());
        bullets("Dissent", result.dissentingViews());
        markdown("Recommendation", result.recommendation());
        bullets("Open questions", result.followUpQuestions());
    }

    private String consensus(Result result) {
        String level = SafeText.line(result.consensusLevel());
        var parts = new StringJoiner(" · ");
        parts.add(level.equals("strong") || level.equals("moderate") ? style.good(level) : style.caution(level));
        if (result.confidence() != null) {
            parts.add("confidence " + result.confidence() + "%");
        }
        result.json()
                .decimal("probability")
                .ifPresent(chance -> parts.add(Math.round(100 * chance.doubleValue()) + "% likely to be right"));
        parts.add(result.answered() + " of " + result.agentCount() + " answered");
        String winner = result.winner();
        parts.add(SafeText.line(result.strategy() + (winner == null ? "" : ", won by " + winner)));
        return parts.toString();
    }

    private List<String> agentTable() {
        var table = new Table("AGENT", "STATUS", "BACKEND", "MODEL", "TIME", "TOKENS", "COST", "CHANGES", "ANSWER");
        for (Agent agent : run.allAgents()) {
            Duration duration = agent.duration();
            table.add(
                    SafeText.line(agent.name()),
                    style.status(agent.paused() ? "paused" : agent.status())
                            + (agent.attempt() > 1 ? " (attempt " + agent.attempt() + ")" : ""),
                    SafeText.line(Objects.requireNonNullElse(agent.backend(), "")),
                    SafeText.line(Objects.requireNonNullElse(agent.model(), "")),
                    duration == null ? "" : Figures.duration(duration),
                    agent.tokens() == 0 ? "" : Figures.grouped(agent.tokens()),
                    agent.costUsd().signum() == 0 ? "" : Figures.money(agent.costUsd()),
                    ChangesReport.sizeUnlessRanked(run, agent),
                    SafeText.line(Objects.requireNonNullElse(agent.answer(), ""), MAX_ANSWER_CELL));
        }
        return table.lines(style);
    }

    /** Replicas tend to fail alike, so a reason is given once, with all who share it. */
    private List<String> failures() {
        var names = new LinkedHashMap<Agent.Failure, List<String>>();
        for (Agent agent : run.allAgents()) {
            Agent.Failure failure = agent.failure();
            if (failure != null && !isExplained(agent, failure)) {
                names.computeIfAbsent(failure, _ -> new ArrayList<>()).add(agent.name());
            }
        }
        var failures = new ArrayList<String>();
        names.forEach((failure, agents) -> {
            failures.add(SafeText.line(String.join(", ", agents)) + ": " + style.bad(SafeText.line(failure.kind())));
            linesOf(failure.message()).forEach(line -> failures.add("  " + line));
        });
        return failures;
    }

    /** The standings say what became of a check, and the summary has what stopped the whole run. */
    private boolean isExplained(Agent agent, Agent.Failure failure) {
        Result result = run.result();
        return result != null
                && run.synthesisAgents().contains(agent)
                && (result.standings().stream()
                                .anyMatch(standing -> agent.name().equals(standing.check()))
                        || result.summary().endsWith("\n" + failure.message()));
    }

    private List<String> deniedHosts() {
        var hosts = new ArrayList<String>();
        run.deniedHosts().stream().limit(MAX_HOSTS).forEach(host -> hosts.add(style.caution(SafeText.line(host))));
        if (run.deniedHosts().size() > MAX_HOSTS) {
            hosts.add("and " + (run.deniedHosts().size() - MAX_HOSTS) + " more; --json lists them all");
        }
        return hosts;
    }

    private void text(String heading, @Nullable String text) {
        section(heading, text == null ? List.of() : linesOf(text).toList());
    }

    private void markdown(String heading, @Nullable String text) {
        section(heading, text == null ? List.of() : MarkdownText.lines(text, style));
    }

    private void bullets(String heading, List<String> items) {
        section(
                heading,
                items.stream()
                        .flatMap(item -> ("• " + linesOf(item).collect(Collectors.joining("\n  "))).lines())
                        .toList());
    }

    /** The body is indented, so that no agent's text can pass for a heading or for the headline. */
    private void section(String heading, List<String> body) {
        if (!body.isEmpty()) {
            lines.add(style.bold(heading));
            body.forEach(line -> lines.add(line.isEmpty() ? "" : "  " + line));
            lines.add("");
        }
    }

    private static Stream<String> linesOf(String text) {
        return SafeText.block(text).stripTrailing().lines();
    }
}
