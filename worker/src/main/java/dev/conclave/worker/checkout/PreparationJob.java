package dev.conclave.worker.checkout;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.conclave.worker.agent.Answer;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.agent.SetupException;
import dev.conclave.worker.workspace.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Once for a run: pins the base, runs {@code setup}, packs what that leaves, and tries the check. Where it succeeds, its
 * exit code is that of the check.
 */
final class PreparationJob implements Job {
    private static final String SNAPSHOT = "snapshot.zip";

    private final JobContext context;
    private final CheckoutSpec checkout;
    private @Nullable String base;
    private List<OutputFile> artifacts = List.of();

    PreparationJob(JobContext context) {
        this.context = context;
        checkout = context.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        boolean filesAreTheBase = checkout.name() == null && checkout.bundle() == null;
        if (filesAreTheBase) {
            Workspace.writeFiles(context.workspace(), context.session().assignment());
        }
        if (checkout.hasRepository()) {
            base = BaseCheckout.checkOut(context);
        }
        if (!filesAreTheBase) {
            Workspace.writeFiles(context.workspace(), context.session().assignment());
        }
        if (!checkout.setup().isEmpty()) {
            UserCommand.Ending setup = UserCommand.run(context.session(), "The setup", checkout.setup());
            if (!setup.passed()) {
                return advised(setup, "Name an image that has it with --image (sandbox.image).");
            }
        }
        if (base != null
                && !(checkout.setup().isEmpty()
                        && context.session().assignment().files().isEmpty())) {
            hideFromGit(context.openLedger(base).leftovers());
        }
        pack();
        return checkout.check().isEmpty()
                ? new Outcome.Succeeded(Answer.plain("The workspace is ready."), null)
                : tryCheck();
    }

    @Override
    public Product product() {
        return new Product(base == null ? null : ChangesJson.of(base, List.of()), artifacts);
    }

    private Outcome tryCheck() throws IOException, InterruptedException {
        UserCommand.Ending check = UserCommand.run(context.session(), "The check", checkout.check());
        if (check.code() == null || check.lacksProgram()) {
            artifacts = List.of();
            return advised(
                    check,
                    "Install it with --setup (setup), or name an image that has it with --image (sandbox.image).");
        }
        String finding = check.passed()
                ? "The check already passes on the untouched base, so it cannot show that the task is done."
                : "The check fails on the untouched base, with status " + check.code() + ".";
        context.say(check.passed() ? "Warning: " + finding : finding);
        return new Outcome.Succeeded(Answer.plain((finding + "\n" + check.output()).strip()), check.code());
    }

    private static Outcome advised(UserCommand.Ending ending, String advice) {
        return ending.lacksProgram() && ending.outcome() instanceof Outcome.Failed failed
                ? new Outcome.Failed(
                        failed.kind(), "A program is missing. " + advice + "\n" + failed.message(), failed.exitCode())
                : ending.outcome();
    }

    /** So that an agent's {@code git add -A} does not commit and push them. */
    private void hideFromGit(Set<String> leftovers) throws IOException {
        String rules = leftovers.stream()
                .filter(path -> path.indexOf('\n') < 0)
                .sorted()
                .map(path -> "/" + path.replaceAll("[\\\\*?\\[ ]", "\\\\$0") + "\n")
                .collect(Collectors.joining());
        Files.writeString(
                context.workspace().resolve(".git/info/exclude"),
                rules,
                ISO_8859_1,
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private void pack() throws IOException, InterruptedException {
        Path file = context.file(SNAPSHOT);
        Snapshot.pack(context.roots(), file);
        long bytes = Files.size(file);
        if (bytes > context.session().assignment().limits().artifactBytes()) {
            throw new SetupException(
                    "After setup, the workspace and the home take " + bytes + " bytes when packed, which is"
                            + " more than four times limits.repository_bytes. Raise that, or put the tools into an image.");
        }
        artifacts = List.of(new OutputFile(SNAPSHOT, file, bytes));
    }
}
