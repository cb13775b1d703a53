package dev.conclave.scheduler.effects;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.text.Json;
import dev.conclave.protocol.FailureKind;
import dev.conclave.protocol.JobKind;
import dev.conclave.scheduler.plan.GitRules;
import dev.conclave.scheduler.plan.Inheritance;
import dev.conclave.scheduler.plan.RepositorySource;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.plan.WorkspacePlan;
import dev.conclave.scheduler.results.PatchArtifacts;
import dev.conclave.scheduler.setups.SnapshotArtifacts;
import dev.conclave.scheduler.state.AgentState;
import dev.conclave.scheduler.state.RunState;
import dev.conclave.schemas.AgentFinished;
import dev.conclave.schemas.Artifact;
import dev.conclave.schemas.CachedSetup;
import dev.conclave.schemas.Changes;
import dev.conclave.schemas.Checkout;
import dev.conclave.schemas.Failure;
import dev.conclave.schemas.OpenPullRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** How an attempt gets its workspace, and what an agent is told about it. */
final class CheckoutBuilder {
    /** Each patch meets the tests of this many at most, so that the runs of the check grow only with the panel. */
    private static final int MAX_EXAMINERS = 16;

    private CheckoutBuilder() {}

    /** {@code ended} has the outcome of each agent of the run that has ended, by name. */
    static Checkout of(String runId, RunPlan whole, RunState run, AgentState agent, Map<String, AgentFinished> ended) {
        WorkspacePlan plan = requireNonNull(whole.workspace());
        Optional<AgentFinished> prepared = run.preparation().map(preparation -> ended.get(preparation.name()));
        RepositorySource source = plan.source();
        AgentState.Origin origin = agent.origin();
        boolean checks = agent.does(JobKind.PREPARE) || agent.does(JobKind.CHECK);
        Optional<String> predecessor = inherited(run, agent);
        String patch = predecessor.isPresent()
                ? predecessor
                        .map(ended::get)
                        .flatMap(PatchArtifacts::of)
                        .map(Artifact::getSha256)
                        .orElse(null)
                : whole.forkOf(agent.name()).map(Inheritance.Fork::patch).orElse(null);
        Checkout checkout = Checkout.newBuilder()
                .setJob(origin == null ? null : origin.job())
                .setRepository(
                        source == null
                                ? null
                                : source.pinnedAt(prepared.map(AgentFinished::getChanges)
                                        .map(Changes::getBaseCommit)
                                        .orElse(null)))
                .setBranch(run.branchOf(runId, agent).orElse(null))
                .setSnapshot(prepared.flatMap(PatchArtifacts::snapshotOf)
                        .map(Artifact::getSha256)
                        .orElse(null))
                .setSetupLayer(prepared.flatMap(SnapshotArtifacts::setupLayerOf)
                        .map(Artifact::getSha256)
                        .orElse(null))
                .setPatch(patch)
                .setSetup(agent.does(JobKind.PREPARE) ? json(plan.setup()) : null)
                .setCheck(checks ? json(plan.check()) : null)
                .setProtect(checks ? plan.protect() : null)
                .setDirectory(plan.directory())
                .setDraft(plan.draft())
                .setLabels(plan.labels())
                .setSetupCache(agent.does(JobKind.PREPARE) ? json(plan.setupCache()) : null)
                .setStart(agent.does(JobKind.PULL_REQUEST) ? null : json(plan.start()))
                .setIgnore(json(plan.ignore()))
                .setReport(checks ? plan.report() : null)
                .setRetries(checks ? plan.retries() : 0)
                .setBaseTests(prepared.filter(_ -> agent.does(JobKind.CHECK))
                        .flatMap(PatchArtifacts::baseTestsOf)
                        .map(Artifact::getSha256)
                        .orElse(null))
                .setRivals(plan.crossCheck() && isFirstCheck(run, agent) ? rivals(whole, run, patch, ended) : List.of())
                .build();
        Optional.ofNullable(whole.inheritance()).ifPresent(taken -> addInheritance(checkout, taken, agent));
        return checkout;
    }

    private static void addInheritance(Checkout checkout, Inheritance taken, AgentState agent) {
        Inheritance.Base base = taken.base();
        if (base != null && agent.does(JobKind.PREPARE)) {
            Artifact layer =
                    base.setupLayer() == null ? null : base.setupLayer().toRecord();
            checkout.setSnapshot(base.snapshot().sha256());
            checkout.setSetupLayer(layer == null ? null : layer.getSha256());
            Optional.ofNullable(checkout.getRepository())
                    .ifPresent(repository -> repository.setBaseCommit(base.commit()));
            // The bridge lets the job hand over only blobs that were offered to it.
            checkout.setCachedSetups(List.of(new CachedSetup(
                    "", "", null, false, base.commit(), base.snapshot().toRecord(), layer)));
        }
        Inheritance.PullRequest earlier = taken.pullRequest();
        if (earlier != null && agent.does(JobKind.PULL_REQUEST)) {
            checkout.setPullRequest(new OpenPullRequest(earlier.url(), earlier.branch(), earlier.patch()));
        }
    }

    /** A patch is checked a second time only if its sandbox died, which a rival's tests may have caused. */
    private static boolean isFirstCheck(RunState run, AgentState agent) {
        return run.judges().stream()
                .filter(job -> job.does(JobKind.CHECK) && inherited(run, job).equals(inherited(run, agent)))
                .findFirst()
                .filter(first -> first.name().equals(agent.name()))
                .isPresent();
    }

    /** The patch of an agent that someone revoked is not run anywhere. Every fork has the tests that it started with. */
    private static List<String> rivals(
            RunPlan plan, RunState run, @Nullable String own, Map<String, AgentFinished> ended) {
        return run.candidates().stream()
                .flatMap(candidate -> Optional.ofNullable(ended.get(candidate.name())).stream())
                .filter(outcome -> !wasRevoked(outcome))
                .flatMap(outcome -> PatchArtifacts.of(outcome).stream())
                .map(Artifact::getSha256)
                .filter(patch -> plan.agentNames().stream().noneMatch(name -> plan.isInherited(name, patch)))
                .distinct()
                .limit(MAX_EXAMINERS)
                .filter(patch -> !patch.equals(own))
                .toList();
    }

    private static boolean wasRevoked(AgentFinished outcome) {
        Failure failure = outcome.getFailure();
        return failure != null && failure.getKind().equals(FailureKind.REVOKED.word());
    }

    /** The rules up front, so that no turn is spent on finding them out. They are enforced elsewhere. */
    static String briefing(WorkspacePlan plan, Checkout checkout, @Nullable GitRules git) {
        RepositorySource source = requireNonNull(plan.source());
        var text = new StringJoiner(" ");
        text.add("The workspace is your own clone of " + Objects.requireNonNullElse(source.name(), "the project")
                + ", on the branch " + checkout.getBranch()
                + ". All that you change in it is collected as a patch when you end, committed or not;"
                + " new files that .gitignore names are left out.");
        if (checkout.getPatch() != null) {
            text.add("It already has the changes of the agent before you, uncommitted.");
        }
        if (!plan.setup().isEmpty()) {
            text.add("This setup has been run: " + json(plan.setup()) + ". The files that it made are not collected.");
        }
        if (plan.directory() != null) {
            text.add("The task's commands run in the folder " + plan.directory() + ".");
        }
        if (!plan.start().isEmpty()) {
            text.add("This has been run in your sandbox, and what it started is still running: " + json(plan.start())
                    + ".");
        }
        if (!plan.check().isEmpty()) {
            text.add("Your patch will be judged in a fresh sandbox by the command " + json(plan.check())
                    + ". Before that, "
                    + (plan.protect() == null ? "the tests" : "the paths " + plan.protect())
                    + " are put back as they were. Then it runs again with the tests that you add. Add tests of"
                    + " what you change, through its public names: they must pass"
                    + (plan.crossCheck() ? ", and they are also run against the other agents' patches." : ".")
                    + " A patch that weakens or removes a test, or alters a build file, ranks last.");
        }
        if (source.name() == null || git == null) {
            text.add("There is no upstream: a push reaches nobody, and you cannot open a pull request.");
        } else if (git.readOnly()) {
            text.add("The repository is read-only: every push is refused.");
        } else {
            text.add(
                    "Plain 'git push' pushes your branch. You may push only to branches of your own making that start with "
                            + git.branchPrefix() + ", with no tags" + (git.allowForcePush() ? "." : " and no force.")
                            + (plan.openPullRequest()
                                    ? " Open no pull request: the best patch gets one."
                                    : " You may open a pull request with gh, but never merge one."));
        }
        return text.toString();
    }

    /** The agent whose changes it starts from. One with no workspace hands on those of its own sole predecessor. */
    private static Optional<String> inherited(RunState run, AgentState agent) {
        AgentState.Origin origin = agent.origin();
        if (origin != null) {
            return Optional.ofNullable(origin.subject());
        }
        List<String> after = agent.outline().after();
        return after.size() != 1
                ? Optional.empty()
                : run.agent(after.getFirst())
                        .flatMap(earlier -> earlier.outline().backend() == null
                                ? inherited(run, earlier)
                                : Optional.of(earlier.name()));
    }

    private static @Nullable String json(List<String> words) {
        return words.isEmpty() ? null : Json.MAPPER.writeValueAsString(words);
    }
}
