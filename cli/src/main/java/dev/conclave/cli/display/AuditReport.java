package dev.conclave.cli.display;

import dev.conclave.client.Event;
import dev.conclave.client.JsonObject;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The answers of the audit trail, for a person to read. */
public final class AuditReport {
    private AuditReport() {}

    public static List<String> events(JsonObject answer, Style style) {
        return Listing.of(
                List.of("TIME", "RUN", "SEQ", "AGENT", "TYPE", "WITNESS", "WHAT"),
                answer.objects("events").stream()
                        .map(row -> List.of(
                                text(row, "time"),
                                text(row, "run_id"),
                                number(row, "seq"),
                                text(row, "agent"),
                                text(row, "type"),
                                text(row, "witness"),
                                SafeText.line(Narration.of(Event.from(row)).text(), 120))),
                style);
    }

    public static List<String> domains(JsonObject answer, Style style) {
        return Listing.of(
                List.of("HOST", "ALLOWED", "DENIED", "BYTES IN", "BYTES OUT", "RUNS", "LAST SEEN"),
                answer.objects("domains").stream()
                        .map(domain -> List.of(
                                text(domain, "host"),
                                number(domain, "allowed"),
                                number(domain, "denied"),
                                number(domain, "bytes_in"),
                                number(domain, "bytes_out"),
                                number(domain, "runs"),
                                text(domain, "last_seen"))),
                style);
    }

    public static List<String> costs(JsonObject answer, Style style) {
        var lines = new ArrayList<>(Listing.of(
                List.of(
                        "MONTH",
                        "DAY",
                        "OWNER",
                        "PROFILE",
                        "METADATA",
                        "RUN",
                        "AGENT",
                        "MODEL",
                        "CALLS",
                        "TOKENS IN",
                        "TOKENS OUT",
                        "COST"),
                answer.objects("costs").stream().map(AuditReport::cost),
                style));
        if (!lines.isEmpty()) {
            JsonObject total = answer.object("total").orElse(JsonObject.empty());
            lines.add(style.bold("Total: " + money(total) + " for " + count(total, "calls", "call")));
        }
        return lines;
    }

    public static List<String> verdict(JsonObject verdict, Style style) {
        var lines = new ArrayList<String>();
        verdict.objects("problems")
                .forEach(problem -> lines.add(style.bad("✗ " + SafeText.line(text(problem, "message")))));
        if (verdict.flag("ok").orElse(false)) {
            boolean removed = verdict.whole("removed_events").orElse(0L) > 0;
            lines.add(style.good("✓ Verified: ") + count(verdict, "events", "event") + " of "
                    + count(verdict, "runs", "run") + ", " + count(verdict, "blobs", "blob") + " and "
                    + count(verdict, "checkpoints", "checkpoint") + "."
                    + (removed ? " Retention has removed " + count(verdict, "removed_events", "event") + "." : ""));
        } else {
            lines.add("The record is not whole.");
        }
        return lines;
    }

    private static List<String> cost(JsonObject group) {
        JsonObject tokens = group.object("tokens").orElse(JsonObject.empty());
        long in = Stream.of("input", "cache_read", "cache_write")
                .mapToLong(kind -> tokens.whole(kind).orElse(0L))
                .sum();
        return List.of(
                text(group, "month"),
                text(group, "day"),
                text(group, "owner"),
                text(group, "profile"),
                group.object("metadata").orElse(JsonObject.empty()).textFields().entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(Collectors.joining(" ")),
                text(group, "run_id"),
                text(group, "agent"),
                text(group, "model"),
                number(group, "calls"),
                Figures.grouped(in),
                number(tokens, "output"),
                money(group));
    }

    private static String money(JsonObject group) {
        return Figures.money(
                group.decimal("cost_usd").orElse(BigDecimal.ZERO),
                group.flag("cost_complete").orElse(true));
    }

    private static String count(JsonObject json, String field, String noun) {
        return Figures.count(json.whole(field).orElse(0L), noun);
    }

    private static String number(JsonObject json, String field) {
        return Figures.grouped(json.whole(field).orElse(0L));
    }

    private static String text(JsonObject json, String field) {
        return json.text(field).orElse("");
    }
}
