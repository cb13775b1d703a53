package dev.conclave.cli.display;

import dev.conclave.client.Agent;
import dev.conclave.client.Event;
import dev.conclave.client.Run;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a run's events into the few lines that someone who is watching wants, and keeps the running totals. */
final class RunProgress {
    private static final int MAX_SPEECH = 140;
    private static final int MAX_NEWS = 400;
    private static final int BASE_CHECK_LINES = 12;
    private static final int MAX_REMEMBERED = 1_000;

    /** An agent's talk has an allowance of its own, so that a flood of it hides no denial or warning. */
    private record Source(@Nullable String agent, boolean talk) {}

    private final String runId;
    private final Speakers speakers;
    private final Style style;
    private final Set<String> agents = new HashSet<>();
    private final Set<String> running = new HashSet<>();
    private final Set<String> ended = new HashSet<>();
    private final Set<String> saidOnce = new HashSet<>();
    private final Map<Source, LineAllowance> allowances = new HashMap<>();
    private final Map<String, BigDecimal> costs = new HashMap<>();
    private final Instant start;
    private final @Nullable String preparation;
    private boolean costComplete = true;

    RunProgress(Run run, Style style) {
        this.runId = SafeText.line(run.id());
        this.speakers = Speakers.of(run);
        this.style = style;
        this.start = Objects.requireNonNullElse(run.createdAt(), Instant.EPOCH);
        // A dry run has no agents, and the base check's output is its result.
        this.preparation = run.synthesisAgents().stream()
                .map(Agent::name)
                .findFirst()
                .filter(name -> name.matches("setup(-\\d+)?") && !run.agents().isEmpty())
                .orElse(null);
        run.allAgents().forEach(agent -> agents.add(agent.name()));
    }

    /** The lines that the event adds. Often there are none. */
    List<String> onEvent(Event event) {
        String agent = event.agent();
        if (agent != null) {
            count(agent, event);
        }
        Narration narration = Narration.of(event);
        if (agent != null && event.type().equals("agent.finished")) {
            return ending(agent, event, narration);
        }
        Optional<String> note = workersNote(event);
        if (note.isPresent()) {
            return isRepeat(note.get())
                            || !allowances
                                    .computeIfAbsent(new Source(agent, true), _ -> new LineAllowance())
                                    .admits(event.time())
                    ? List.of()
                    : List.of(line(event, Narration.Kind.SPEECH, SafeText.line(note.get(), MAX_NEWS)));
        }
        Narration.Kind kind = narration.kind();
        if (kind == Narration.Kind.DETAIL
                || narration.text().isBlank()
                || (kind == Narration.Kind.DENIAL && isRepeat(agent + " " + narration.text()))) {
            return List.of();
        }
        boolean talk = kind == Narration.Kind.SPEECH || kind == Narration.Kind.ACTION;
        var source = new Source(agent, talk);
        boolean exempt = event.type().equals("agent.started")
                || event.type().equals("control")
                || event.type().equals("approval.requested");
        if (!exempt
                && !allowances.computeIfAbsent(source, _ -> new LineAllowance()).admits(event.time())) {
            return List.of();
        }
        var lines = new ArrayList<>(withheld(source, event));
        lines.add(line(event, kind, SafeText.line(narration.text(), talk ? MAX_SPEECH : MAX_NEWS)));
        return lines;
    }

    /** The state of the whole run, for the last line of a terminal. */
    String summary() {
        BigDecimal cost = costs.values().stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        return running.size() + " running · " + ended.size() + " of " + agents.size() + " done · "
                + Figures.money(cost, costComplete);
    }

    /** Every replica's worker says the same, so it is shown once. An agent could print it too, so it gets an agent's mark. */
    private static Optional<String> workersNote(Event event) {
        return event.type().equals("message")
                        && event.detail().text("kind").orElse("").equals("stderr")
                ? event.detail().text("content").filter(text -> text.startsWith("conclave: "))
                : Optional.empty();
    }

    private void count(String agent, Event event) {
        switch (event.type()) {
            case "agent.started" -> {
                agents.add(agent);
                running.add(agent);
                ended.remove(agent);
            }
            case "agent.finished" -> {
                agents.add(agent);
                running.remove(agent);
                ended.add(agent);
            }
            case "model.completed", "sandbox.charged" ->
                event.detail()
                        .decimal("cost_usd")
                        .ifPresentOrElse(cost -> costs.merge(agent, cost, BigDecimal::add), () -> costComplete = false);
            default -> {}
        }
    }

    private List<String> ending(String agent, Event event, Narration narration) {
        var lines = new ArrayList<>(withheld(new Source(agent, true), event));
        lines.addAll(withheld(new Source(agent, false), event));
        if (agent.equals(preparation)) {
            lines.addAll(baseCheck(event));
        }
        BigDecimal cost = costs.get(agent);
        lines.add(line(
                event,
                narration.kind(),
                SafeText.line(narration.text(), MAX_SPEECH) + (cost == null ? "" : " · " + Figures.money(cost))));
        return lines;
    }

    /** The answer's first line is the finding, which has been said. The rest is the end of the check's output. */
    private List<String> baseCheck(Event finished) {
        List<String> output = finished.detail()
                .text("answer")
                .orElse("")
                .lines()
                .skip(1)
                .map(text -> SafeText.line(text, MAX_SPEECH))
                .filter(text -> !text.isBlank())
                .toList();
        return output.stream()
                .skip(Math.max(0, output.size() - BASE_CHECK_LINES))
                .map(text -> line(finished, Narration.Kind.DETAIL, text))
                .toList();
    }

    private boolean isRepeat(String text) {
        return saidOnce.size() < MAX_REMEMBERED ? !saidOnce.add(text) : saidOnce.contains(text);
    }

    private List<String> withheld(Source source, Event event) {
        LineAllowance allowance = allowances.get(source);
        long count = allowance == null ? 0 : allowance.takeWithheld();
        return count == 0
                ? List.of()
                : List.of(line(
                        event,
                        Narration.Kind.DETAIL,
                        Figures.count(count, "more line") + " in: conclave logs " + runId));
    }

    private String line(Event event, Narration.Kind kind, String safeText) {
        long seconds = Math.max(0, Duration.between(start, event.time()).toSeconds());
        String clock = String.format(Locale.ROOT, "%2d:%02d", seconds / 60, seconds % 60);
        return style.dim(clock) + " " + speakers.label(event.agent(), style) + " " + kind.paint(safeText, style);
    }
}
