package dev.conclave.runapi.intake;

import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.plan.RunPlan;
import dev.conclave.scheduler.store.StoredRun;
import java.util.Map;
import java.util.regex.Pattern;

/** Hands a new run to the scheduler. A known id with equal content and owner is passed over. */
public final class RunIntake {
    /** The ids of Kafka's requests that have none of their own. A runner who took one would turn a request away. */
    private static final Pattern BY_OFFSET = Pattern.compile("kafka-[0-9]+-[0-9]+");

    private final PlanResolver resolver;
    private final RunService runs;

    RunIntake(PlanResolver resolver, RunService runs) {
        this.resolver = resolver;
        this.runs = runs;
    }

    /**
     * Returns once the run is durable.
     *
     * @throws RefusedException if the file is at fault
     * @throws ForbiddenProfileException if its profile is not the submitter's
     * @throws ConflictException if the id is another run's
     */
    public void accept(String id, RunFile file, Submitter submitter) {
        String content = file.contentSha256();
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
        // First, since the faults of a file tell what its profile holds.
        if (!owner.mayUse(file.profile())) {
            throw new ForbiddenProfileException(file.profile(), owner);
        }
        RunPlan plan = resolver.resolve(file, owner);
        if (!runs.submit(submitter.request(id, content), plan, file.text()) && !isTwin(id, content, submitter)) {
            throw new ConflictException(id);
        }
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

    private boolean isTwin(String id, String content, Submitter submitter) {
        return runs.findWithContent(id, content)
                .map(StoredRun::submission)
                .filter(submitter::couldHaveSent)
                .isPresent();
    }
}
