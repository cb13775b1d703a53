package dev.conclave.cli.audit;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.AuditReport;
import dev.conclave.cli.display.Style;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.client.Event;
import dev.conclave.client.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that ask the audit trail a question. */
final class AuditQueries {
    private AuditQueries() {}

    abstract static class Question implements Runnable {
        @Mixin
        final Locations locations = new Locations();

        @Mixin
        final AuditFilters filters = new AuditFilters();

        @Option(
                names = "--limit",
                paramLabel = "N",
                converter = OptionTypes.Count.class,
                description = "The most lines to show. Default: 100.")
        int limit = 100;

        @Option(names = "--json", description = "Print the answer as JSON.")
        boolean json;

        Map<String, String> parameters(int pageSize) {
            Map<String, String> parameters =
                    filters.parameters(locations.process().clock().instant());
            parameters.put("limit", Integer.toString(pageSize));
            return parameters;
        }

        void show(JsonObject answer, BiFunction<JsonObject, Style, List<String>> report) {
            ProcessEnvironment process = locations.process();
            if (json) {
                process.printJson(answer);
                return;
            }
            List<String> lines = report.apply(answer, process.outStyle());
            process.print(lines);
            if (lines.isEmpty()) {
                process.note("Nothing found.");
            } else if (answer.flag("truncated").orElse(false)) {
                process.note("These are the first " + limit + ". For more, raise --limit.");
            }
        }
    }

    @Command(
            name = "query",
            description = "List events, oldest first.",
            abbreviateSynopsis = true,
            footerHeading = "%nExample:%n",
            footer = "  conclave audit query --decision denied --since 2h")
    static final class Rows extends Question {
        private static final int PAGE = 1000;

        @Override
        public void run() {
            Map<String, String> parameters = parameters(Math.min(PAGE, limit + 1));
            List<JsonObject> rows = new ServerConnection(locations)
                    .first(client -> client.auditEvents(parameters)
                            .limit(limit + 1L)
                            .map(Event::json)
                            .toList());
            show(
                    JsonObject.empty()
                            .with("events", rows.stream().limit(limit).toList())
                            .with("truncated", rows.size() > limit),
                    AuditReport::events);
        }
    }

    @Command(
            name = "domains",
            description = "List the hosts that agents asked for, the busiest first.",
            abbreviateSynopsis = true,
            footerHeading = "%nExample:%n",
            footer = "  conclave audit domains --since 7d")
    static final class Domains extends Question {
        @Override
        public void run() {
            Map<String, String> parameters = parameters(limit);
            show(AuditCommand.ask(locations, audit -> audit.domains(parameters)), AuditReport::domains);
        }
    }

    @Command(
            name = "costs",
            description = "Sum what model calls cost.",
            abbreviateSynopsis = true,
            footerHeading = "%nExample:%n",
            footer = "  conclave audit costs --by day,model")
    static final class Costs extends Question {
        @Option(
                names = "--by",
                paramLabel = "GROUPS",
                description =
                        "Any of run, agent, model, day, month, owner, profile and metadata.KEY, with commas. Default: run.")
        String by = "run";

        @Override
        public void run() {
            Map<String, String> parameters = parameters(limit);
            parameters.put("by", by);
            show(AuditCommand.ask(locations, audit -> audit.costs(parameters)), AuditReport::costs);
        }
    }
}
