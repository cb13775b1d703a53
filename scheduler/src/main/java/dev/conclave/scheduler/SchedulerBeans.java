package dev.conclave.scheduler;

import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.Platform;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.PlatformHealth;
import dev.conclave.scheduler.dispatch.Dispatcher;
import dev.conclave.scheduler.dispatch.TopicReconciler;
import dev.conclave.scheduler.effects.AssignmentBuilder;
import dev.conclave.scheduler.effects.CommandExecutor;
import dev.conclave.scheduler.effects.RunEventConsumer;
import dev.conclave.scheduler.effects.RunUpdater;
import dev.conclave.scheduler.effects.StepGuard;
import dev.conclave.scheduler.metrics.PlatformGauges;
import dev.conclave.scheduler.metrics.RunMetrics;
import dev.conclave.scheduler.notifications.RunNotifier;
import dev.conclave.scheduler.notifications.WebhookQueue;
import dev.conclave.scheduler.placement.DispatcherWakeup;
import dev.conclave.scheduler.plan.ProfileView;
import dev.conclave.scheduler.results.RunResults;
import dev.conclave.scheduler.settings.FreezeService;
import dev.conclave.scheduler.settings.SettingsBeans;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.setups.SetupCacheStore;
import dev.conclave.scheduler.store.FreezeStore;
import dev.conclave.scheduler.store.OutcomeStore;
import dev.conclave.scheduler.store.RunEndListener;
import dev.conclave.scheduler.store.RunStore;
import dev.conclave.scheduler.store.StepMarks;
import dev.conclave.scheduler.store.UnfinishedRuns;
import dev.conclave.scheduler.votes.VoteHistory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The whole scheduler, for the service that hosts it to import. That service supplies a {@link ProfileView}. */
@Configuration(proxyBeanMethods = false)
@Import({
    RunStore.class,
    OutcomeStore.class,
    FreezeStore.class,
    SetupCacheStore.class,
    VoteHistory.class,
    WebhookQueue.class,
    RunNotifier.class,
    UnfinishedRuns.class,
    Outbox.class,
    RunResults.class,
    DispatcherWakeup.class,
    AssignmentBuilder.class,
    CommandExecutor.class,
    StepMarks.class,
    StepGuard.class,
    RunUpdater.class,
    FreezeService.class,
    SettingsBeans.class,
    TopicReconciler.class,
    Dispatcher.class,
    RunMetrics.class,
    PlatformGauges.class,
    RunService.class
})
public class SchedulerBeans {
    @Bean
    Database database(Platform platform) {
        return Database.open(platform.database().get(), "runs");
    }

    @Bean
    RunEndListener endListener(Platform platform) {
        return new RunEndListener(platform.database().get());
    }

    @Bean
    ClusterView cluster(Platform platform, DispatcherWakeup wakeup) {
        return new ClusterView(platform, wakeup::signal);
    }

    @Bean
    MessageListenerContainer runEvents(Subscriptions subscriptions, RunUpdater updater) {
        return RunEventConsumer.listen(subscriptions, updater);
    }

    @Bean
    PlatformHealth health(
            RunStore store, FreezeStore freezes, ClusterView cluster, SettingsService settings, ProfileView profiles) {
        return new PlatformHealth(store, freezes, cluster, settings::capacity, profiles);
    }
}
