package dev.conclave.cli.display;

import dev.conclave.client.Drain;
import dev.conclave.client.Freeze;
import dev.conclave.client.ServerStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A server's health, backends and live sandboxes. */
public final class StatusReport {
    private StatusReport() {}

    /** The status, under a line that says {@code where} the server is. */
    public static List<String> lines(ServerStatus status, String where, Style style) {
        var lines = new ArrayList<String>();
        lines.add("The server is " + (status.healthy() ? style.good("healthy") : style.bad("unhealthy")) + " at "
                + SafeText.line(where));
        status.problems().forEach(problem -> lines.add("  " + style.bad("✗") + " " + SafeText.line(problem)));
        status.frozen().forEach(freeze -> lines.add(frozen(freeze, style)));
        status.drained().forEach(drain -> lines.add(drained(drain, style)));
        int slots =
                status.managers().stream().mapToInt(ServerStatus.Manager::slots).sum();
        lines.add("");
        lines.add("Active runs  " + Objects.toString(status.activeRuns(), "unknown"));
        lines.add("Sandboxes    " + status.attempts().size() + " of " + Figures.count(slots, "slot"));
        lines.add("Managers     "
                + listed(status.managers().stream()
                        .map(ServerStatus.Manager::node)
                        .toList()));
        lines.add("Providers    " + listed(status.providers()));
        lines.add("Services     " + listed(status.services()));
        for (Table table : List.of(backends(status, style), attempts(status))) {
            List<String> rows = table.lines(style);
            if (!rows.isEmpty()) {
                lines.add("");
                lines.addAll(rows);
            }
        }
        return lines;
    }

    /** The freezes in force, one line each. */
    public static List<String> freezes(List<Freeze> frozen, Style style) {
        return frozen.isEmpty()
                ? List.of("Nothing is frozen.")
                : frozen.stream().map(freeze -> frozen(freeze, style)).toList();
    }

    /** The drains in force, one line each. */
    public static List<String> drains(List<Drain> drains, Style style) {
        return drains.isEmpty()
                ? List.of("No manager is drained.")
                : drains.stream().map(drain -> drained(drain, style)).toList();
    }

    private static String drained(Drain drain, Style style) {
        return style.caution("Manager " + SafeText.line(drain.node()) + " is drained")
                + SafeText.block(", by " + drain.actor() + (drain.time() == null ? "" : " since " + drain.time()))
                + (drain.attempts() == 0
                        ? ". It is empty."
                        : ". It has " + Figures.count(drain.attempts(), "attempt") + " left.");
    }

    private static String frozen(Freeze freeze, Style style) {
        String profile = freeze.profile();
        return style.caution(
                        profile == null ? "Everything is frozen" : "Profile " + SafeText.line(profile) + " is frozen")
                + SafeText.block(", by " + freeze.actor() + (freeze.time() == null ? "" : " since " + freeze.time()))
                + ".";
    }

    private static Table backends(ServerStatus status, Style style) {
        var table = new Table("NODE", "BACKEND", "STATE", "DETAIL");
        for (ServerStatus.Manager manager : status.managers()) {
            for (ServerStatus.Backend backend : manager.backends()) {
                String unenforced = backend.unenforced().isEmpty()
                        ? ""
                        : " (not strictly enforced: " + listed(backend.unenforced()) + ")";
                table.add(
                        status.managers().size() > 1 ? SafeText.line(manager.node()) : "",
                        SafeText.line(backend.alias()),
                        backend.ready() ? style.good("ready") : style.caution("unavailable"),
                        SafeText.line(backend.detail() + unenforced));
            }
        }
        return table;
    }

    private static Table attempts(ServerStatus status) {
        var table = new Table("RUN", "AGENT", "ATTEMPT", "BACKEND", "SANDBOX");
        for (ServerStatus.LiveAttempt attempt : status.attempts()) {
            table.add(
                    SafeText.line(attempt.runId()),
                    SafeText.line(attempt.agent()),
                    Integer.toString(attempt.attempt()),
                    SafeText.line(Objects.requireNonNullElse(attempt.backend(), "")),
                    SafeText.line(Objects.requireNonNullElse(attempt.sandboxId(), "")));
        }
        return table;
    }

    private static String listed(List<String> names) {
        return names.isEmpty() ? "none" : SafeText.line(String.join(", ", names));
    }
}
