package dev.conclave.runapi.intake;

import dev.conclave.kit.budgets.Spender;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.lineage.RunOrder;
import dev.conclave.runapi.lineage.RunOrders;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.store.StoredRun;
import dev.conclave.schemas.BudgetState;
import java.time.Clock;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Hands a new run to the scheduler. A known id with equal content and owner is passed over. */
public final class RunIntake {
    /** The ids of Kafka's requests that have none of their own. A runner who took one would turn a request away. */
    private static final Pattern BY_OFFSET = Pattern.compile("kafka-[0-9]+-[0-9]+");

    private final PlanResolver resolver;
    private final RunOrders orders;
    private final RunService runs;
    private final Profiles profiles;
    private final ClusterView cluster;
    private final Clock clock;

    RunIntake(
            PlanResolver resolver,
            RunOrders orders,
            RunService runs,
            Profiles profiles,
            ClusterView cluster,
            Clock clock) {
        this.orders = orders;
        this.cluster = cluster;
        this.clock = clock;
        this.profiles = profiles;
        this.resolver = resolver;
        this.runs = runs;
    }

    /**
     * Returns once the run is durable.
     *
     * @throws RefusedException if the file is at fault
     * @throws ForbiddenProfileException if its profile is not the submitter's
     * @throws ConflictException if the id is another run's
     * @throws OverLimitException if its profile's queue is full, or a budget that covers it is spent
     */
    public void accept(String id, RunFile given, Submitter submitter) {
        accept(
                id,
                given.contentSha256(),
                () -> orders.of(submitter.withOwnProfile(given), submitter.owner()),
                submitter);
    }

    /** The same for a request that is no run file. The content tells one that was sent twice from another with its id. */
    public void accept(String id, String content, Supplier<RunOrder> request, Submitter submitter) {
        // A twin is not checked again, since the configuration may have changed after the first was accepted.
        if (isTwin(id, content, submitter)) {
            return;
        }
        Caller owner = submitter.owner();
        if (owner.isConfined()
                && !submitter.usesKafka()
                && BY_OFFSET.matcher(id).matches()) {
            throw new ConflictException(id);
        }
        RunOrder order = request.get();
        RunFile file = order.file();
        RunPlan plan = planOf(order, owner);
        requireBudget(Spender.of(file.profile(), owner.id()));
        OptionalInt maxQueued = profiles.maxQueuedRunsOf(file.profile());
        RunService.Admission admission = runs.submit(submitter.request(id, content), plan, file.text(), maxQueued);
        if (admission != RunService.Admission.ACCEPTED && !isTwin(id, content, submitter)) {
            throw admission == RunService.Admission.QUEUE_FULL
                    ? OverLimitException.queueOf(file.profile(), maxQueued.orElseThrow())
                    : new ConflictException(id);
        }
    }

    /**
     * The plan that the file would get. Nothing is stored, and limits and budgets are not looked at.
     *
     * @throws RefusedException if the file is at fault
     * @throws ForbiddenProfileException if its profile is not the owner's
     */
    public RunPlan check(RunFile given, Caller owner) {
        return planOf(orders.of(Submitter.of(owner).withOwnProfile(given), owner), owner);
    }

    /** The profile that the run would get, which a follow-up may inherit. */
    String profileOf(RunFile file, Caller owner) {
        return orders.of(file, owner).file().profile();
    }

    private RunPlan planOf(RunOrder order, Caller owner) {
        RunFile file = order.file();
        // First, since the faults of a file tell what its profile holds.
        if (!owner.mayUse(file.profile())) {
            throw new ForbiddenProfileException(file.profile(), owner);
        }
        return order.completion().apply(resolver.resolve(file, owner));
    }

    /**
     * Records a refusal as a run that has ended, for a submitter who has no reply to read.
     *
     * @throws ConflictException if the id is another run's
     */
    void reject(
            String id, String content, String task, Map<String, String> metadata, Submitter submitter, String reason) {
        if (!runs.reject(submitter.request(id, content), task, metadata, reason) && !isTwin(id, content, submitter)) {
            throw new ConflictException(id);
        }
    }

    /** A courtesy, from what the gateways last said. It is they who keep a budget. */
    private void requireBudget(Spender spender) {
        for (BudgetState budget : cluster.budgets()) {
            if (budget.getExhausted()
                    && budget.getResetsAt().isAfter(clock.instant())
                    && spender.isAmong(budget.getProfiles(), budget.getOwners())) {
                throw OverLimitException.spent(budget);
            }
        }
    }

    private boolean isTwin(String id, String content, Submitter submitter) {
        return runs.findWithContent(id, content)
                .map(StoredRun::submission)
                .filter(submitter::couldHaveSent)
                .isPresent();
    }
}
