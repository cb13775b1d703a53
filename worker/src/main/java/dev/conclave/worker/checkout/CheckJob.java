package dev.conclave.worker.checkout;

import static java.util.Objects.requireNonNull;

import dev.conclave.protocol.CheckArtifacts;
import dev.conclave.protocol.FailureKind;
import dev.conclave.worker.agent.Outcome;
import dev.conclave.worker.agent.OutputFile;
import dev.conclave.worker.evidence.TestResults;
import dev.conclave.worker.json.JsonFields;
import dev.conclave.worker.json.WorkerJson;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Judges one candidate's patch, all in one sandbox. The check runs with the protected paths as in the base, which gives
 * the verdict. If the patch can still win, the check runs again with its own tests, and then with each rival's.
 */
final class CheckJob implements Job {
    /** A further run gets this time, and a multiple of the first one's, so that a test that hangs costs only itself. */
    private static final Duration TRIAL_TIME = Duration.ofSeconds(60);

    private static final int TRIAL_FACTOR = 5;

    private final JobContext context;
    private final CheckoutSpec checkout;
    private final Map<Map<String, String>, CheckRun> runsByFiles = new HashMap<>();
    private Duration trialLimit = TRIAL_TIME;
    private @Nullable JsonFields measured;
    private @Nullable CheckFindings findings;

    CheckJob(JobContext context) {
        this.context = context;
        checkout = context.checkout();
    }

    @Override
    public Outcome run() throws IOException, InterruptedException {
        context.restore();
        PatchRepository patches = context.openLedger(checkout.baseCommit());
        CandidatePatch patch;
        List<Change> checked;
        try {
            patch = CandidatePatch.read(patches, context.fetch(requireNonNull(checkout.patch())), checkout.protect());
            checked = patch.withoutProtected();
            patches.show(checked);
        } catch (Program.FailedException e) {
            return Outcome.failed(FailureKind.BAD_OUTPUT, "The patch does not apply to the base:\n" + e.getMessage());
        }
        // All is measured before any of the candidate's code runs.
        measured = measure(patch);
        List<String> weakened = ChangesJson.firstFew(patch.alteredInlineTests().stream());
        TestResults base = BaseCheck.results(context);
        if (!checkout.start().isEmpty()) {
            patches.disregard(context::start);
        }
        var workspace = new TrialWorkspace(context, patches, checked);
        CheckRun check = CheckRun.of(context, "The check", CheckRun.retriesIn(checkout), context::session);
        var found = new CheckFindings(base, check, patch, CheckRun.expectsReport(checkout), weakened);
        findings = found;
        if (found.isContender()) {
            runsByFiles.put(TrialWorkspace.versionsIn(checked), check);
            trialLimit = TRIAL_TIME.plus(check.longest().multipliedBy(TRIAL_FACTOR));
            found.beginOwn();
            found.own(trial(workspace, patch.changes(), "The check with its own tests"), patch);
            meetRivals(patches, patch, workspace, found);
        }
        found.complete();
        return check.ending().outcome();
    }

    @Override
    public Product product() throws IOException {
        if (findings == null) {
            return new Product(measured, List.of());
        }
        Path file = Files.writeString(context.file(CheckArtifacts.FINDINGS), WorkerJson.write(findings.toJson()));
        return new Product(measured, List.of(new OutputFile(CheckArtifacts.FINDINGS, file, Files.size(file))));
    }

    /** A verdict stands even if the time runs out in the trials after it. */
    @Override
    public Product salvage() throws IOException {
        return findings == null ? Product.NONE : product();
    }

    private void meetRivals(PatchRepository patches, CandidatePatch own, TrialWorkspace workspace, CheckFindings found)
            throws IOException, InterruptedException {
        for (String blob : checkout.texts("rivals")) {
            String title = "The check with the tests of the patch " + blob.substring(0, 12);
            try {
                CandidatePatch rival = CandidatePatch.read(patches, context.fetch(blob), checkout.protect());
                if (!rival.hasTests()) {
                    continue;
                }
                Optional<List<Change>> combined = own.withTestsOf(rival);
                if (combined.isEmpty()) {
                    found.rivalCannotRun(blob, rival.namesMissingFrom(own));
                    continue;
                }
                CheckRun run = trial(workspace, combined.get(), title);
                found.rival(blob, rival, run, run.ending().passed() ? Set.of() : rival.namesMissingFrom(own));
            } catch (Program.FailedException e) {
                context.say(title + " is left out: " + e.getMessage());
            }
        }
    }

    /** The same files are never checked twice. */
    private CheckRun trial(TrialWorkspace workspace, List<Change> changes, String title)
            throws IOException, InterruptedException {
        Map<String, String> files = TrialWorkspace.versionsIn(changes);
        CheckRun run = runsByFiles.get(files);
        if (run == null) {
            workspace.show(changes);
            run = CheckRun.of(
                    context,
                    title,
                    CheckRun.retriesIn(checkout),
                    () -> TrialTranscript.limiting(context.session(), trialLimit));
            runsByFiles.put(files, run);
        }
        return run;
    }

    private JsonFields measure(CandidatePatch patch) throws IOException, InterruptedException {
        Set<String> named = pathsIn(checkout.check());
        String folder = checkout.fields().text("directory", "") + "/";
        return ChangesJson.of(checkout.baseCommit(), patch.changes())
                .with("lines_outside_tests", BigDecimal.valueOf(patch.linesOutsideTests()))
                .with("protected_files", ChangesJson.firstFew(patch.alteredProtected().stream()))
                .with(
                        "build_files",
                        ChangesJson.firstFew(patch.changes().stream()
                                .filter(change -> !patch.withholds(change))
                                .filter(change -> PathPatterns.BUILD_FILES.match(change.name())
                                        || named.contains(change.name())
                                        || named.stream()
                                                .anyMatch(name -> change.name().equals(folder + name)))));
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
