package dev.conclave.scheduler.dispatch;

import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.service.Platform;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.settings.FreezeService;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.state.Command;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.schemas.AgentTask;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.Grant;
import dev.conclave.schemas.SandboxMeter;
import dev.conclave.schemas.Topic;
import dev.conclave.schemas.Topics;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.avro.specific.SpecificRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the topics of tasks, grants and switches follow the database. They differ after the database was
 * restored or the broker replaced, and then agents that nobody can cancel would go on spending, or a freeze would not
 * reach the gateways.
 *
 * <p>Other instances may be at work. The topics are read first and the database afterwards, under the locks that its
 * writers take, so a change in between is at worst published twice.
 */
public final class TopicReconciler {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReconciler.class);

    private final KafkaSettings kafka;
    private final Database database;
    private final RunStore store;
    private final RunUpdater updater;
    private final FreezeService freezes;
    private final SettingsService settings;

    public TopicReconciler(
            Platform platform,
            Database database,
            RunStore store,
            RunUpdater updater,
            FreezeService freezes,
            SettingsService settings) {
        kafka = platform.kafka();
        this.database = database;
        this.store = store;
        this.updater = updater;
        this.freezes = freezes;
        this.settings = settings;
    }

    void reconcile() {
        Map<String, ControlState> control = read(Topics.CONTROL);
        Map<String, Set<Command.Withdrawal>> onTopics =
                byRun(read(Topics.AGENT_TASKS).values(), read(Topics.GRANTS).values(), control.values());
        database.transactions().executeWithoutResult(_ -> {
            // With it held, no run that is accepted meanwhile under an unknown id can get a task.
            store.lockSlots();
            freezes.reconcile(control);
            settings.reconcile(control);
            store.unfinished().forEach(run -> onTopics.putIfAbsent(run.id(), Set.of()));
            onTopics.forEach(this::reconcileRun);
        });
    }

    private void reconcileRun(String runId, Set<Command.Withdrawal> onTopics) {
        try {
            updater.reconcile(runId, onTopics);
        } catch (RuntimeException e) {
            LOG.atError()
                    .addKeyValue("run", runId)
                    .addKeyValue("cause", e.toString())
                    .log("A run's tasks and grants are left as they are");
        }
    }

    private <T extends SpecificRecord> Map<String, T> read(Topic<T> topic) {
        try (CompactedView<T> view = CompactedView.open(kafka, topic)) {
            return view.all();
        }
    }

    private static Map<String, Set<Command.Withdrawal>> byRun(
            Collection<AgentTask> tasks, Collection<Grant> grants, Collection<ControlState> control) {
        var byRun = new HashMap<String, Set<Command.Withdrawal>>();
        BiConsumer<String, Command.Withdrawal> note = (runId, withdrawal) ->
                byRun.computeIfAbsent(runId, _ -> new HashSet<>()).add(withdrawal);
        tasks.forEach(task -> note.accept(task.getRunId(), new Command.RemoveTask(task.getAgent(), task.getAttempt())));
        grants.forEach(grant -> note.accept(grant.getRunId(), new Command.RemoveGrant(grant.getTokenSha256())));
        for (ControlState state : control) {
            SandboxMeter meter = state.getMeter();
            if (meter != null) {
                note.accept(meter.getRunId(), new Command.RemoveMeter(meter.getAgent(), meter.getAttempt()));
            }
        }
        return byRun;
    }
}
