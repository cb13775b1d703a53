package dev.conclave.runapi;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Events;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.Heartbeats;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.runapi.access.AccessSettings;
import dev.conclave.runapi.access.OpenCalls;
import dev.conclave.runapi.access.TokenRegister;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.cluster.Cluster;
import dev.conclave.runapi.dispatch.Assignments;
import dev.conclave.runapi.dispatch.Dispatcher;
import dev.conclave.runapi.dispatch.Effects;
import dev.conclave.runapi.dispatch.EventFeed;
import dev.conclave.runapi.dispatch.Freezes;
import dev.conclave.runapi.dispatch.Reconciler;
import dev.conclave.runapi.dispatch.Runs;
import dev.conclave.runapi.dispatch.Wakeup;
import dev.conclave.runapi.intake.Intake;
import dev.conclave.runapi.intake.RequestFeed;
import dev.conclave.runapi.metrics.MetricsRoute;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.reports.Reports;
import dev.conclave.runapi.reports.RunObjects;
import dev.conclave.runapi.rest.Health;
import dev.conclave.runapi.rest.RepositoryRoutes;
import dev.conclave.runapi.rest.RestApi;
import dev.conclave.runapi.settings.Settings;
import dev.conclave.runapi.settings.SettingsBeans;
import dev.conclave.runapi.store.Endings;
import dev.conclave.runapi.store.FreezeStore;
import dev.conclave.runapi.store.OutcomeStore;
import dev.conclave.runapi.store.Owners;
import dev.conclave.runapi.store.RunStore;
import java.util.Map;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The service that accepts runs, schedules their agents and shows their state. */
@Configuration(proxyBeanMethods = false)
@Import({
    RunStore.class,
    OutcomeStore.class,
    FreezeStore.class,
    Outbox.class,
    Reports.class,
    RunObjects.class,
    Wakeup.class,
    Assignments.class,
    Effects.class,
    Runs.class,
    Freezes.class,
    SettingsBeans.class,
    Reconciler.class,
    Dispatcher.class,
    RepositoryRoutes.class,
    MetricsRoute.class,
    RestApi.class
})
public class RunApiApplication {
    public static final Service<RunApiSettings> SERVICE = new Service<>(
            Cluster.RUN_API,
            RunApiApplication.class,
            RunApiSettings.SECTIONS,
            RunApiSettings::read,
            (platform, _) -> Map.of(
                    "server.address",
                    platform.server().getAddress().getHostAddress(),
                    "server.port",
                    platform.server().getPort(),
                    // A client that is still sending a file that is too large would miss the 413 if the connection were
                    // cut.
                    "server.tomcat.max-swallow-size",
                    "128MB",
                    "server.shutdown",
                    "immediate",
                    "server.tomcat.basedir",
                    platform.home().folder("run").resolve("run-api").toString(),
                    "spring.threads.virtual.enabled",
                    true,
                    "spring.mvc.servlet.load-on-startup",
                    1));

    @Bean
    Database database(Platform platform) {
        return Database.open(platform.database().get(), "runs");
    }

    @Bean
    Endings endings(Platform platform) {
        return new Endings(platform.database().get());
    }

    /** Answers those who wait for a run before the web server stops, which would otherwise wait for them. */
    @Bean
    ApplicationListener<ContextClosedEvent> waitersRelease(Endings endings) {
        return _ -> endings.close();
    }

    @Bean
    Profiles profiles(RunApiSettings settings) {
        return settings.profiles();
    }

    @Bean
    AccessSettings accessSettings(RunApiSettings settings) {
        return settings.access();
    }

    @Bean
    Cluster cluster(Platform platform, Wakeup wakeup) {
        return new Cluster(platform, wakeup::signal);
    }

    @Bean
    Intake intake(
            RunApiSettings settings,
            Cluster cluster,
            Database database,
            RunStore store,
            OutcomeStore outcomes,
            Effects effects,
            Outbox outbox,
            Events events,
            Wakeup wakeup,
            Owners owners,
            Settings stored,
            BlobStore blobs) {
        var models = new DefaultModels(settings.defaultModel(), cluster::providerNames);
        return new Intake(
                (file, caller) -> file.resolve(
                        settings.profiles(),
                        models,
                        stored.choices(),
                        bundle -> blobs.find(bundle).isPresent()
                                && (!caller.isConfined() || owners.ownsBlob(caller.id(), bundle))),
                database,
                store,
                outcomes,
                effects,
                outbox,
                events,
                wakeup);
    }

    @Bean
    MessageListenerContainer eventFeed(Subscriptions subscriptions, Runs runs) {
        return EventFeed.listen(subscriptions, runs);
    }

    @Bean
    MessageListenerContainer requestFeed(
            Subscriptions subscriptions,
            Intake intake,
            Platform platform,
            AccessSettings access,
            TokenRegister tokens) {
        return RequestFeed.listen(subscriptions, intake, platform.limits(), access.kafkaRunAs(), tokens);
    }

    @Bean
    ServerState serverState(
            Platform platform,
            WebServerApplicationContext context,
            Health health,
            OpenCalls requests,
            Endings endings,
            Heartbeats heartbeats) {
        var state = new ServerState(
                platform.server().getAddress(),
                () -> requireNonNull(context.getWebServer()).getPort(),
                health,
                requests,
                endings);
        heartbeats.describeWith(beat -> beat.setUrl(state.url().toString()));
        return state;
    }
}
