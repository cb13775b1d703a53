package dev.conclave.runapi;

import static java.util.Objects.requireNonNull;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.config.Reloader;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.runapi.access.AccessSettings;
import dev.conclave.runapi.access.OpenRequests;
import dev.conclave.runapi.access.TokenService;
import dev.conclave.runapi.agents.DefaultModels;
import dev.conclave.runapi.agents.PricedModels;
import dev.conclave.runapi.intake.PlanResolver;
import dev.conclave.runapi.intake.RunIntake;
import dev.conclave.runapi.intake.RunRequestConsumer;
import dev.conclave.runapi.profiles.Profiles;
import dev.conclave.runapi.rest.RestApi;
import dev.conclave.runapi.teams.BudgetRoutes;
import dev.conclave.runapi.teams.ReloadRoute;
import dev.conclave.runapi.webhooks.LowBudgetWatch;
import dev.conclave.runapi.webhooks.Webhook;
import dev.conclave.runapi.webhooks.WebhookSender;
import dev.conclave.scheduler.RunService;
import dev.conclave.scheduler.SchedulerBeans;
import dev.conclave.scheduler.cluster.ClusterView;
import dev.conclave.scheduler.cluster.PlatformHealth;
import dev.conclave.scheduler.notifications.WebhookQueue;
import dev.conclave.scheduler.settings.SettingsService;
import dev.conclave.scheduler.store.OwnerStore;
import java.time.Clock;
import java.util.Map;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.kafka.listener.MessageListenerContainer;

/** The service that accepts runs, schedules their agents and shows their state. */
@Configuration(proxyBeanMethods = false)
@Import({
    SchedulerBeans.class,
    RunIntake.class,
    RestApi.class,
    BudgetRoutes.class,
    ReloadRoute.class,
    LowBudgetWatch.class
})
public class RunApiApplication {
    public static final Service<RunApiSettings> SERVICE = new Service<>(
            ClusterView.RUN_API,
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
    Profiles profiles(RunApiSettings settings, Reloader reloader) {
        Profiles profiles = settings.profiles();
        reloader.join(fresh -> {
            Profiles next = SERVICE.settings(fresh).profiles();
            return () -> profiles.replaceWith(next);
        });
        return profiles;
    }

    @Bean
    WebhookSender webhookSender(RunApiSettings settings, Reloader reloader, WebhookQueue queue, Clock clock) {
        var sender = new WebhookSender(settings.webhooks(), queue, clock);
        reloader.join(fresh -> {
            Map<String, Webhook> next = SERVICE.settings(fresh).webhooks();
            return () -> sender.replaceWebhooks(next);
        });
        return sender;
    }

    @Bean
    Reloader reloader(Platform platform, ClusterView cluster) {
        Reloader reloader = platform.configuration().reloader();
        cluster.addListener(reloader::follow);
        return reloader;
    }

    @Bean
    AccessSettings accessSettings(RunApiSettings settings) {
        return settings.access();
    }

    @Bean
    PlanResolver planResolver(
            RunApiSettings configured,
            ClusterView cluster,
            SettingsService settings,
            OwnerStore owners,
            BlobStore blobs) {
        var models = new DefaultModels(
                configured.defaultModel(), cluster::providerNames, model -> PricedModels.lack(cluster.live(), model));
        return new PlanResolver(configured.profiles(), models, settings, owners, blobs);
    }

    @Bean
    MessageListenerContainer runRequests(
            Subscriptions subscriptions,
            RunIntake intake,
            Platform platform,
            AccessSettings access,
            TokenService tokens) {
        return RunRequestConsumer.listen(subscriptions, intake, platform.limits(), access.kafkaRunAs(), tokens);
    }

    @Bean
    ServerState serverState(
            Platform platform,
            WebServerApplicationContext context,
            PlatformHealth health,
            OpenRequests requests,
            RunService runs,
            Reloader reloader,
            HeartbeatSender heartbeats) {
        var state = new ServerState(
                platform.server().getAddress(),
                () -> requireNonNull(context.getWebServer()).getPort(),
                health,
                requests,
                runs);
        heartbeats.describeWith(beat -> {
            beat.setUrl(state.url().toString());
            beat.setReload(reloader.latest());
        });
        reloader.join(_ -> heartbeats::beatNow);
        return state;
    }
}
