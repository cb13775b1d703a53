package dev.conclave.cli.run;

import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.runfile.InputFile;
import dev.conclave.cli.runfile.RunFileDraft;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        customSynopsis = {"conclave run [OPTIONS] FILE", "       conclave run [OPTIONS] --task TEXT"},
        description = {
            "Run a panel of agents on a task, and print their answer.",
            "Beside a run file, an option overrides the file's value.",
            "Progress goes to standard error. Ctrl-C cancels the run."
        },
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  conclave run examples/hello.yaml",
            "  conclave run --task \"Is 2^61 - 1 prime?\" --agents 5 --max-cost 0.50",
            "  conclave run --repo . --task \"Fix the failing test\" --check \"make test\"",
            "  conclave run --repo . --dir api --check \"make test\" --dry-run",
            "  conclave run team.yaml --task-file TASK.md --attach bug.png",
            "  conclave run team.yaml --agent claude-code --agent codex",
            "  conclave run --from nightly-42 --task \"Now document it\"",
            "  conclave run review.yaml --json | jq -r .result.final_answer"
        })
public final class RunCommand implements Callable<Integer> {
    @Mixin
    final Locations locations = new Locations();

    @Mixin
    final TaskOptions task = new TaskOptions();

    @Mixin
    final PanelOptions panel = new PanelOptions();

    @Parameters(paramLabel = "FILE", arity = "0..1", description = "A run file in YAML or JSON; - is standard input.")
    @Nullable
    String file;

    @Mixin
    final Attendance attendance = new Attendance();

    @Option(
            names = "--dry-run",
            order = 3,
            description = "Prepare, run the check on the untouched base, print its output, and start no agent.")
    boolean dryRun;

    @Option(names = "--task-file", paramLabel = "FILE", order = 5, description = "The task; - is standard input.")
    @Nullable
    String taskFile;

    @Override
    public Integer call() throws IOException {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Submission submission = Submission.prepare(draft(process), locations, connection);
        return attendance.start(() -> submission.send(connection), connection, process);
    }

    private RunFileDraft draft(ProcessEnvironment process) {
        if (file == null && task.task == null && taskFile == null && !dryRun) {
            throw new CommandFailure(
                    CommandFailure.INVALID,
                    (task.from == null
                                    ? "Name a run file, or give a task with --task."
                                    : "Say with --task what comes next.")
                            + "\nSee: conclave run --help");
        }
        if (taskFile != null && task.task != null) {
            throw new CommandFailure(CommandFailure.INVALID, "Choose one of --task and --task-file.");
        }
        if (InputFile.STANDARD_INPUT.equals(file) && InputFile.STANDARD_INPUT.equals(taskFile)) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "Standard input can hold the run file or the task, but not both.");
        }
        RunFileDraft draft = file == null
                ? RunFileDraft.empty()
                : RunFileDraft.of(InputFile.read(file, process.in(), "Name a run file, or give a task with --task."));
        if (task.task != null) {
            TaskText.checkLiteral(task.task, process);
        }
        draft.override("--task-file", "task", taskFile == null ? null : TaskText.read(taskFile, process));
        task.applyOriginTo(draft);
        panel.applyTo(draft, task.model != null);
        task.applyTo(draft);
        if (dryRun) {
            draft.override("--dry-run", "dry_run", true);
            // The id is kept for the real run, which could not take it a second time.
            draft.remove("id");
            if (!draft.has("task")) {
                draft.set("task", "A dry run");
            }
        }
        return draft;
    }
}
