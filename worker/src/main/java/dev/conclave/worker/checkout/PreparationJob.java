package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Once for a run: builds the workspace, and tries {@code start} and the check in it. It fails where no patch could pass,
 * so that no agent is paid. Where it succeeds, its exit code is that of the check, and its answer is one line with the
 * finding and then the end of the check's output.
 */
final class PreparationJob implements Job {
    private final JobContext context;
    private final CheckoutSpec checkout;
    private final WorkspaceBuilder workspace;
    private boolean ready;

    PreparationJob(JobContext context) {
        this.context = context;
        checkout = context.checkout();
        workspace = new WorkspaceBuilder(context);
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        Optional<UserCommand.Ending> failedSetup = workspace.build();
        if (failedSetup.isPresent()) {
            return advised(failedSetup.get(), "Name an image that has it with --image (sandbox.image).");
        }
        context.start();
        Outcome outcome = checkout.check().isEmpty()
                ? new Outcome.Succeeded(answer("The workspace is ready."), null)
                : tryCheck();
        ready = outcome instanceof Outcome.Succeeded;
        return outcome;
    }

    @Override
    public Product product() {
        String base = workspace.base();
        return new Product(
                base == null ? null : ChangesJson.of(base, List.of()), ready ? workspace.artifacts() : List.of());
    }

    private Outcome tryCheck() throws IOException, InterruptedException {
        UserCommand.Ending check = BaseCheck.run(context);
        if (check.code() == null || check.lacksProgram()) {
            return advised(
                    check,
                    "Install it with --setup (setup), or name an image that has it with --image (sandbox.image).");
        }
        if (check.passed()) {
            String finding = "The check already passes on the untouched base, so it cannot show that the task is done.";
            context.say("Warning: " + finding);
            return new Outcome.Succeeded(answer(finding + "\n" + check.output()), check.code());
        }
        Optional<CheckDiagnosis> diagnosis = CheckDiagnosis.of(
                requireNonNull(check.code()),
                check.output(),
                checkout.protect().equals(PathPatterns.TESTS),
                new ManifestFinder(context.workspace(), context.session().directory()));
        String advice = diagnosis.map(found -> " " + found.advice()).orElse("");
        if (diagnosis.filter(CheckDiagnosis::hopeless).isPresent()) {
            return new Outcome.Failed(
                    FailureKind.EXIT_CODE, "The check ran no test." + advice + "\n" + check.output(), check.code());
        }
        String finding = "The check fails on the untouched base, with status " + check.code() + ".";
        context.say(finding);
        return new Outcome.Succeeded(answer(finding + advice + "\n" + check.output()), check.code());
    }

    private Answer answer(String text) {
        return Answer.plain(text.strip()).withOutput(workspace.description());
    }

    private static Outcome advised(UserCommand.Ending ending, String advice) {
        return ending.lacksProgram() && ending.outcome() instanceof Outcome.Failed failed
                ? new Outcome.Failed(
                        failed.kind(), "A program is missing. " + advice + "\n" + failed.message(), failed.exitCode())
                : ending.outcome();
    }
}
