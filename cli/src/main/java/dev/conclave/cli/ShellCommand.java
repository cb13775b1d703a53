package dev.conclave.cli;

import dev.conclave.cli.display.RunReport;
import dev.conclave.cli.display.SafeText;
import dev.conclave.client.CallEnd;
import dev.conclave.client.ConclaveClient;
import dev.conclave.client.JsonObject;
import dev.conclave.client.ProblemException;
import dev.conclave.client.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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
            "  conclave shell --detach --timeout 2h"
        })
final class ShellCommand implements Callable<Integer> {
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
        Surroundings surroundings = locations.surroundings();
        var connection = new Connection(locations);
        Submission submission = submission().withRepository(locations, connection);
        connection.client();
        return Interruption.guard(surroundings, interrupted -> {
            try {
                Run run = submission.send(connection);
                return attend(connection.client(), run, interrupted, surroundings);
            } catch (RuntimeException e) {
                return new Failures(surroundings).report(e);
            }
        });
    }

    private Submission submission() {
        if (detach && task.check != null) {
            throw new CommandFailure(
                    CommandFailure.INVALID, "--check runs when the shell exits, which it does not with --detach.");
        }
        JsonObject agent = JsonObject.empty()
                .with("name", AGENT)
                .with("driver", "shell")
                .withOptional("command", command.isEmpty() ? null : command)
                .withOptional("options", detach ? JsonObject.empty().with("detach", true) : null);
        String what = command.isEmpty() ? "A shell" : "A shell: " + SafeText.line(String.join(" ", command), MAX_TASK);
        return task.submission(
                agent,
                JsonObject.empty()
                        .with("task", what)
                        .with("synthesis", JsonObject.empty().with("strategy", "none")));
    }

    private int attend(ConclaveClient client, Run run, CompletableFuture<?> interrupted, Surroundings surroundings) {
        var watch = new Watch(client, run, surroundings);
        CallEnd end = new CallEnd("sandbox_ended", null);
        if (watch.untilRunning(AGENT, interrupted, !json)) {
            if (detach) {
                printDetached(client.run(run.id()), surroundings);
                return 0;
            }
            try {
                end = new Attachment(client, run.id(), AGENT, surroundings).attend(interrupted);
            } catch (RuntimeException e) {
                if (!(e instanceof ProblemException problem && problem.status() == 409)) {
                    surroundings.note(waysBack(run.id()));
                    throw e;
                }
            }
            if (!interrupted.isDone() && end.exitCode() == null && stillRuns(client, run, end)) {
                surroundings.note(AttachCommand.describe(end) + " " + waysBack(run.id()));
                return end.equals(Attachment.LEFT) ? 0 : CommandFailure.FAILED;
            }
        }
        Run ended = watch.quietly(interrupted);
        if (json) {
            surroundings.printJson(ended.json());
        } else {
            RunReport.afterShell(ended, surroundings.errStyle()).forEach(surroundings.err()::println);
        }
        int status = Objects.requireNonNullElse(end.exitCode(), 0);
        return status == 0 && !ended.succeeded() ? CommandFailure.FAILED : status;
    }

    private static boolean stillRuns(ConclaveClient client, Run run, CallEnd end) {
        return end.equals(Attachment.LEFT)
                || end.ending().equals("replaced")
                || client.run(run.id()).agents().getFirst().paused();
    }

    private static String waysBack(String id) {
        return "The shell runs on: go back with 'conclave attach " + id + "', or end it with 'conclave cancel " + id
                + "'.";
    }

    private void printDetached(Run run, Surroundings surroundings) {
        if (json) {
            surroundings.printJson(run.json());
        } else {
            surroundings.print(List.of(SafeText.line(run.id())));
            surroundings.note("Use it with: conclave exec " + run.id() + " " + AGENT + " -- CMD");
            surroundings.note("End it with: conclave cancel " + run.id());
        }
    }
}
