package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.json.JsonFields;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies one candidate's patch without its changes to protected paths, and runs the check. */
final class CheckJob implements Job {
    private final JobContext context;
    private final CheckoutSpec checkout;
    private @Nullable JsonFields measured;

    CheckJob(JobContext context) {
        this.context = context;
        checkout = context.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        context.restore();
        PatchRepository patches = context.openLedger(checkout.baseCommit());
        PathPatterns protect = checkout.protect();
        Predicate<Change> withheld = change -> protect.match(change.name()) || patches.isLeftover(change.path());
        List<Change> changes;
        try {
            changes = patches.apply(context.fetch(requireNonNull(checkout.patch())), withheld);
        } catch (Program.FailedException e) {
            return Outcome.failed(FailureKind.BAD_OUTPUT, "The patch does not apply to the base:\n" + e.getMessage());
        }
        Set<String> named = pathsIn(checkout.check());
        // All is measured before any of the candidate's code runs.
        measured = ChangesJson.of(checkout.baseCommit(), changes)
                .with(
                        "lines_outside_tests",
                        BigDecimal.valueOf(changes.stream()
                                .filter(withheld.negate())
                                .filter(change -> !PathPatterns.TESTS.match(change.name()))
                                .mapToLong(change -> change.added() + change.removed())
                                .sum()))
                .with(
                        "protected_files",
                        ChangesJson.firstFew(changes.stream()
                                .filter(withheld)
                                .filter(change -> !change.isNew() || patches.isLeftover(change.path()))))
                .with(
                        "build_files",
                        ChangesJson.firstFew(changes.stream()
                                .filter(withheld.negate())
                                .filter(change -> PathPatterns.BUILD_FILES.match(change.name())
                                        || named.contains(change.name()))));
        return UserCommand.run(context.session(), "The check", checkout.check()).outcome();
    }

    @Override
    public Product product() {
        return new Product(measured, List.of());
    }

    /** The scripts that the check runs itself, such as {@code ./ci.sh}, are as much the build as a Makefile is. */
    private static Set<String> pathsIn(List<String> command) {
        return Pattern.compile("(?:^|[;&|(]|\\b(?:ba)?sh(?: -\\w+)*\\s)\\s*(?:\\./)?([\\w./-]+)")
                .matcher(String.join(" ", command).replace("sh -c ", ";"))
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
    }
}
