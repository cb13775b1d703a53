package dev.conclave.cli.audit;

import dev.conclave.cli.process.OptionTypes;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A mixin with the filters that the audit trail's queries share. The server checks their values. */
final class AuditFilters {
    @Option(
            names = {"--run", "--run-id"},
            paramLabel = "RUN",
            description = "Only this run's.")
    @Nullable
    String run;

    @Option(names = "--agent", paramLabel = "NAME", description = "Only this agent's.")
    @Nullable
    String agent;

    @Option(names = "--attempt", paramLabel = "N", description = "Only this attempt's.")
    @Nullable
    String attempt;

    @Option(names = "--type", paramLabel = "TYPE", description = "Only this type of event, or several with commas.")
    @Nullable
    String type;

    @Option(names = "--tool", paramLabel = "NAME", description = "Only this tool's, such as shell.")
    @Nullable
    String tool;

    @Option(names = "--host", paramLabel = "HOST", description = "Only for this host.")
    @Nullable
    String host;

    @Option(names = "--decision", paramLabel = "WORD", description = "Only allowed, or only denied.")
    @Nullable
    String decision;

    @Option(names = "--owner", paramLabel = "NAME", description = "Only of this owner's runs.")
    @Nullable
    String owner;

    @Option(names = "--profile", paramLabel = "NAME", description = "Only of runs on this profile.")
    @Nullable
    String profile;

    @Option(
            names = "--metadata",
            paramLabel = "KEY=VALUE",
            description = "Only of runs with this metadata. Repeatable.")
    Map<String, String> metadata = new LinkedHashMap<>();

    @Option(names = "--month", paramLabel = "MONTH", description = "Only in this month of UTC, such as 2026-01.")
    @Nullable
    String month;

    @Option(names = "--since", paramLabel = "TIME", description = "Only from then on: 2h, 7d, a date or a time.")
    @Nullable
    String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Only before then.")
    @Nullable
    String until;

    @Option(
            names = {"-q", "--q"},
            paramLabel = "TEXT",
            description = "Only rows with this text anywhere.")
    @Nullable
    String text;

    /** The parameters of a request, in a map that the caller may add to. */
    Map<String, String> parameters(Instant now) {
        var parameters = new LinkedHashMap<String, String>();
        BiConsumer<String, @Nullable String> add = (name, value) -> {
            if (value != null) {
                parameters.put(name, value);
            }
        };
        add.accept("run_id", run);
        add.accept("agent", agent);
        add.accept("attempt", attempt);
        add.accept("type", type);
        add.accept("tool", tool);
        add.accept("host", host);
        add.accept("decision", decision);
        add.accept("owner", owner);
        add.accept("profile", profile);
        metadata.forEach((key, value) -> add.accept("metadata." + key, value));
        add.accept("month", month);
        add.accept(
                "since",
                since == null ? null : OptionTypes.time("--since", since, now).toString());
        add.accept(
                "until",
                until == null ? null : OptionTypes.time("--until", until, now).toString());
        add.accept("q", text);
        return parameters;
    }
}
