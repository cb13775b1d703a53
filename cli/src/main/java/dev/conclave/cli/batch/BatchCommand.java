package dev.conclave.cli.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.BatchReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.OptionTypes;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.run.Submission;
import dev.conclave.cli.runfile.InputFile;
import dev.conclave.cli.runfile.RunFileDraft;
import dev.conclave.client.BatchClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ProblemException;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "batch",
        description = "Run many tasks under one budget, and compare the agents.",
        subcommands = {
            BatchCommand.Start.class,
            BatchCommand.Show.class,
            BatchCommand.Report.class,
            BatchCommand.Cancel.class,
            BatchCommand.Resume.class
        },
        footerHeading = "%nExamples:%n",
        footer = {"  conclave batch run panel.yaml tasks.csv --max-cost 20", "  conclave batch report 3f9a1c"})
public final class BatchCommand {
    private BatchCommand() {}

    abstract static class Request implements Callable<Integer> {
        @Mixin
        final Locations locations = new Locations();

        @Option(names = "--json", description = "Print only JSON, with no progress.")
        boolean json;

        void print(JsonObject batch) {
            ProcessEnvironment process = locations.process();
            if (json) {
                process.printJson(batch);
            } else {
                process.print(BatchReport.state(batch, process.outStyle()));
            }
        }
    }

    abstract static class Starting extends Request {
        @Option(
                names = "--max-cost",
                paramLabel = "USD",
                converter = OptionTypes.Dollars.class,
                description = "The budget of the whole batch, in US dollars.")
        @Nullable
        BigDecimal maxCost;

        @Option(names = "--detach", description = "Print the batch's id, and do not wait.")
        boolean detach;

        int attend(BatchClient batches, JsonObject started) {
            ProcessEnvironment process = locations.process();
            String id = started.text("id").orElse("");
            if (detach) {
                process.print(List.of(json ? SafeText.json(started.toPrettyString()) : SafeText.line(id)));
                return 0;
            }
            process.note("Batch " + id + " goes on without this command. To end it: conclave batch cancel " + id);
            JsonObject ended = new BatchWatcher(batches, id, process).awaitEnd(!json);
            if (!json) {
                process.print(BatchReport.comparison(batches.report(id), process.outStyle()));
            }
            print(ended);
            return ended.text("status").orElse("").equals("succeeded") ? 0 : CommandFailure.FAILED;
        }
    }

    static final class Named {
        @Parameters(paramLabel = "BATCH", converter = OptionTypes.Name.class, description = "The batch's id.")
        String id = "";
    }

    @Command(
            name = "run",
            description = "Start one run for each task of a JSON Lines or CSV file, and wait for them.",
            footerHeading = "%nExample:%n",
            footer = "  conclave batch run panel.yaml tasks.csv --max-cost 20")
    static final class Start extends Starting {
        @Parameters(index = "0", paramLabel = "TEMPLATE", description = "A run file. It needs no task.")
        String template = "";

        @Parameters(index = "1", paramLabel = "TASKS", description = "The tasks; - is standard input.")
        String tasks = "";

        @Option(
                names = "--max-concurrent",
                paramLabel = "N",
                converter = OptionTypes.Count.class,
                description = "How many of its runs may be under way. Default: 4.")
        @Nullable
        Integer maxConcurrent;

        @Override
        public Integer call() throws IOException {
            ProcessEnvironment process = locations.process();
            RunFileDraft draft = RunFileDraft.of(InputFile.read(template, process.in(), "Name a run file."));
            InputFile file = InputFile.read(tasks, process.in(), "Name a JSON Lines or CSV file.");
            String lines = file.text();
            var connection = new ServerConnection(locations);
            Submission submission = Submission.prepare(draft, locations, connection);
            JsonObject started;
            try {
                started = connection.first(
                        client -> client.batches().submit(submission.text(), lines, maxCost, maxConcurrent));
            } catch (ProblemException e) {
                throw FailureHandler.of(e, fault -> describe(fault, file, submission));
            }
            return attend(connection.client().batches(), started);
        }

        private static String describe(ProblemException.Fault fault, InputFile tasks, Submission template) {
            String field = fault.field();
            if (!field.equals("tasks") && !field.startsWith("tasks.")) {
                return template.describe(fault);
            }
            return tasks.name() + (fault.line() == null ? "" : ":" + fault.line()) + ": "
                    + (field.equals("tasks") ? "" : field.substring("tasks.".length()) + ": ") + fault.message();
        }
    }

    @Command(
            name = "show",
            description = "Show how far a batch has come, and its runs that failed.",
            footerHeading = "%nExample:%n",
            footer = "  conclave batch show 3f9a1c --json")
    static final class Show extends Request {
        @Mixin
        final Named batch = new Named();

        @Override
        public Integer call() {
            print(new ServerConnection(locations)
                    .first(client -> client.batches().get(batch.id)));
            return 0;
        }
    }

    @Command(
            name = "report",
            description = "Compare a batch's agents: pass rate, cost and time.",
            footerHeading = "%nExample:%n",
            footer = "  conclave batch report 3f9a1c --csv > agents.csv")
    static final class Report extends Request {
        @Mixin
        final Named batch = new Named();

        @Option(names = "--csv", description = "Print CSV, for a spreadsheet.")
        boolean csv;

        @Override
        public Integer call() throws IOException {
            if (csv && json) {
                throw new CommandFailure(CommandFailure.INVALID, "Choose one of --csv and --json.");
            }
            ProcessEnvironment process = locations.process();
            var connection = new ServerConnection(locations);
            if (csv) {
                try (InputStream table =
                        connection.first(client -> client.batches().reportAsCsv(batch.id))) {
                    process.print(SafeText.block(new String(table.readAllBytes(), UTF_8))
                            .lines()
                            .toList());
                }
                return 0;
            }
            JsonObject report = connection.first(client -> client.batches().report(batch.id));
            if (json) {
                process.printJson(report);
            } else {
                process.print(BatchReport.comparison(report, process.outStyle()));
            }
            return 0;
        }
    }

    @Command(
            name = "cancel",
            description = "Cancel a batch's runs, start no more, and wait until they have ended.",
            footerHeading = "%nExample:%n",
            footer = "  conclave batch cancel 3f9a1c")
    static final class Cancel extends Request {
        @Mixin
        final Named batch = new Named();

        @Override
        public Integer call() {
            var connection = new ServerConnection(locations);
            var _ = connection.first(client -> client.batches().cancel(batch.id));
            print(new BatchWatcher(connection.client().batches(), batch.id, locations.process()).awaitEnd(false));
            return 0;
        }
    }

    @Command(
            name = "resume",
            description = "Run the tasks of an ended batch that have not finished.",
            footerHeading = "%nExample:%n",
            footer = "  conclave batch resume 3f9a1c --max-cost 30")
    static final class Resume extends Starting {
        @Mixin
        final Named batch = new Named();

        @Override
        public Integer call() {
            var connection = new ServerConnection(locations);
            JsonObject resumed = connection.first(client -> client.batches().resume(batch.id, maxCost));
            return attend(connection.client().batches(), resumed);
        }
    }
}
