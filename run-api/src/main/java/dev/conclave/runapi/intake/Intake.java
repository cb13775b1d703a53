package dev.conclave.runapi.intake;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Events;
import dev.conclave.runapi.access.Caller;
import dev.conclave.runapi.dispatch.Effects;
import dev.conclave.runapi.dispatch.Wakeup;
import dev.conclave.runapi.plan.RunPlan;
import dev.conclave.runapi.runfile.RunFile;
import dev.conclave.runapi.scheduling.Run;
import dev.conclave.runapi.store.Heading;
import dev.conclave.runapi.store.OutcomeStore;
import dev.conclave.runapi.store.RunStore;
import dev.conclave.runapi.store.StoredRun;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import dev.conclave.schemas.Result;
import dev.conclave.schemas.RunAccepted;
import dev.conclave.schemas.RunRejected;
import dev.conclave.schemas.SynthesisCompleted;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/** Commits a new run together with its first event. A known id with equal content and owner is passed over. */
public final class Intake {
    /** The ids of Kafka's requests that have none of their own. A runner who took one would turn a request away. */
    private static final Pattern BY_OFFSET = Pattern.compile("kafka-[0-9]+-[0-9]+");

    private final BiFunction<RunFile, Caller, RunPlan> resolver;
    private final Database database;
    private final RunStore store;
    private final OutcomeStore outcomes;
    private final Effects effects;
    private final Outbox outbox;
    private final Events events;
    private final Wakeup wakeup;

    public Intake(
            BiFunction<RunFile, Caller, RunPlan> resolver,
            Database database,
            RunStore store,
            OutcomeStore outcomes,
            Effects effects,
            Outbox outbox,
            Events events,
            Wakeup wakeup) {
        this.resolver = resolver;
        this.database = database;
        this.store = store;
        this.outcomes = outcomes;
        this.effects = effects;
        this.outbox = outbox;
        this.events = events;
        this.wakeup = wakeup;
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
        RunPlan plan = resolver.apply(file, owner);
        Event event = events.ofRun(id, EventTypes.RUN_ACCEPTED, "");
        event.setRunAccepted(RunAccepted.newBuilder()
                .setStartedBy(submitter.startedBy())
                .setOwner(submitter.owner().id())
                .setProfile(plan.access().profile())
                .setRunFile(file.text())
                .setAgents(plan.agentNames())
                .setMetadata(plan.metadata())
                .build());
        var heading = new Heading(
                id,
                submitter.startedBy(),
                submitter.owner().id(),
                plan.access().profile(),
                plan.task(),
                plan.metadata(),
                event.getTime());
        insert(heading, content, submitter, Run.accepted(plan), () -> {
            store.insertPlan(id, plan);
            outbox.add(event);
        });
        wakeup.signal();
    }

    /**
     * Records a refusal as a run that has ended, for a submitter who has no reply to read.
     *
     * @throws ConflictException if the id is another run's
     */
    void reject(
            String id, String content, String task, Map<String, String> metadata, Submitter submitter, String reason) {
        Event event = events.ofRun(id, EventTypes.RUN_REJECTED, "");
        event.setRunRejected(RunRejected.newBuilder()
                .setStartedBy(submitter.startedBy())
                .setOwner(submitter.owner().id())
                .setReason(reason)
                .build());
        Result result = Result.newBuilder()
                .setStrategy("none")
                .setConsensusLevel("none")
                .setSummary(reason)
                .setAgentCount(0)
                .setAnswered(0)
                .build();
        var heading =
                new Heading(id, submitter.startedBy(), submitter.owner().id(), null, task, metadata, event.getTime());
        Run run = Run.rejected(event.getTime());
        insert(heading, content, submitter, run, () -> {
            outcomes.keepSynthesis(
                    id,
                    SynthesisCompleted.newBuilder()
                            .setRound(0)
                            .setResult(result)
                            .build());
            outbox.add(event);
            effects.publishResult(heading, run);
        });
    }

    private boolean isTwin(String id, String content, Submitter submitter) {
        return store.contentSha256(id).filter(content::equals).isPresent()
                && store.find(id)
                        .map(StoredRun::heading)
                        .filter(submitter::couldHaveSent)
                        .isPresent();
    }

    private void insert(Heading heading, String content, Submitter submitter, Run run, Runnable ifNew) {
        database.transactions().executeWithoutResult(_ -> {
            if (store.insert(heading, content, run)) {
                ifNew.run();
            } else if (!isTwin(heading.id(), content, submitter)) {
                throw new ConflictException(heading.id());
            }
        });
    }
}
