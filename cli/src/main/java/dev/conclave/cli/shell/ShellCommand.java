package dev.conclave.cli.shell;

import dev.conclave.cli.connection.FailureHandler;
import dev.conclave.cli.connection.Locations;
import dev.conclave.cli.connection.ServerConnection;
import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.cli.process.CommandFailure;
import dev.conclave.cli.process.Interruption;
import dev.conclave.cli.process.ProcessEnvironment;
import dev.conclave.cli.run.RunWatcher;
import dev.conclave.cli.run.Submission;
import dev.conclave.cli.run.TaskOptions;
import dev.conclave.cli.runfile.RunFileDraft;
import dev.conclave.client.CallEnd;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "shell",
        customSynopsis = "conclave shell [OPTIONS] [-- CMD...]",
        description = {
            "Open a terminal in a fresh sandbox, under the gateway.",
            "It is a run, with a budget, a transcript and a patch, and exits with its program's status."
                    + " Ctrl-] then d leaves it running."
        },
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  conclave shell --repo . --allow preset:npm",
            "  conclave shell --repo . --max-cost 5 -- claude",
            "  conclave shell --from nightly-42:agent-2",
            "  conclave shell --detach --timeout 2h"
        })
public final class ShellCommand implements Callable<Integer> {
    private static final String AGENT = "shell";
    private static final int MAX_TASK = 200;

    @Mixin
    final Locations locations = new Locations();

    @Mixin
    final TaskOptions task = new TaskOptions();

    @Parameters(paramLabel = "CMD", description = "The program and its arguments. Default: bash.")
    List<String> command = new ArrayList<>();

    @Option(names = "--json", order = 1, description = "Print the run object at the end, and no progress.")
    boolean json;

    @Option(
            names = "--detach",
            order = 2,
            description = "Print the run's id, and keep the sandbox for exec until it is cancelled or times out.")
    boolean detach;

    @Override
    public Integer call() throws IOException {
        ProcessEnvironment process = locations.process();
        var connection = new ServerConnection(locations);
        Submission submission = Submission.prepare(draft(), locations, connection);
        connection.client();
        return Interruption.guard(process, interrupted -> {
            try {
                Run run = submission.send(connection);
                return attend(connection.client(), run, interrupted, process);
            } catch (RuntimeException e) {
                return new FailureHandler(process).report(e);
            }
        });
    }

    private RunFileDraft draft() {
        if (detach && task.hasCheck()) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--check runs when the shell exits, which it does not with --detach.");
        }
        RunFileDraft draft = RunFileDraft.empty();
        draft.set(
                "task",
                command.isEmpty() ? "A shell" : "A shell: " + SafeText.line(String.join(" ", command), MAX_TASK));
        draft.set("synthesis.strategy", "none");
        draft.set("agents", List.of(Map.of("name", AGENT)));
        draft.set("agents[0].driver", "shell");
        if (!command.isEmpty()) {
            draft.set("agents[0].command", command);
        }
        if (detach) {
            draft.set("agents[0].options.detach", true);
        }
        task.applyOriginTo(draft);
        task.applyTo(draft);
        return draft;
    }

    private int attend(ConclaveClient client, Run run, CompletableFuture<?> interrupted, ProcessEnvironment process) {
        var watch = new RunWatcher(client, run, process);
        CallEnd end = new CallEnd("sandbox_ended", null);
        if (watch.untilRunning(AGENT, interrupted, !json)) {
            if (detach) {
                printDetached(client.run(run.id()), process);
                return 0;
            }
            try {
                end = new TerminalAttachment(client, run.id(), AGENT, process).attend(interrupted);
            } catch (RuntimeException e) {
                if (!(e instanceof ProblemException problem && problem.status() == 409)) {
                    process.note(waysBack(run.id()));
                    throw e;
                }
            }
            if (!interrupted.isDone() && end.exitCode() == null && stillRuns(client, run, end)) {
                process.note(AttachCommand.describe(end) + " " + waysBack(run.id()));
                return end.equals(TerminalAttachment.LEFT) ? 0 : CommandFailure.FAILED;
            }
        }
        Run ended = watch.quietly(interrupted);
        if (json) {
            process.printJson(ended.json());
        } else {
            RunReport.afterShell(ended, process.errStyle()).forEach(process.err()::println);
        }
        int status = Objects.requireNonNullElse(end.exitCode(), 0);
        return status == 0 && !ended.succeeded() ? CommandFailure.FAILED : status;
    }

    private static boolean stillRuns(ConclaveClient client, Run run, CallEnd end) {
        return end.equals(TerminalAttachment.LEFT)
                || end.ending().equals("replaced")
                || client.run(run.id()).agents().getFirst().paused();
    }

    private static String waysBack(String id) {
        return "The shell runs on: go back with 'conclave attach " + id + "', or end it with 'conclave cancel " + id
                + "'.";
    }

    private void printDetached(Run run, ProcessEnvironment process) {
        if (json) {
            process.printJson(run.json());
        } else {
            process.print(List.of(SafeText.line(run.id())));
            process.note("Use it with: conclave exec " + run.id() + " " + AGENT + " -- CMD");
            process.note("End it with: conclave cancel " + run.id());
        }
    }
}
