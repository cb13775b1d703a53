package dev.conclave.gateway;

import dev.conclave.gateway.admission.Callers;
import dev.conclave.gateway.admission.Listener;
import dev.conclave.gateway.budget.Budget;
import dev.conclave.gateway.budget.SandboxTime;
import dev.conclave.gateway.egress.Checkpoint;
import dev.conclave.gateway.egress.PlatformPorts;
import dev.conclave.gateway.egress.Proxy;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.ForgeLedger;
import dev.conclave.gateway.git.mirror.Mirrors;
import dev.conclave.gateway.git.wire.GitRoute;
import dev.conclave.gateway.git.wire.GitSetup;
import dev.conclave.gateway.github.GitHubRoute;
import dev.conclave.gateway.models.ModelBodies;
import dev.conclave.gateway.models.ModelBroker;
import dev.conclave.gateway.policy.Destination;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.tools.ApiBroker;
import dev.conclave.gateway.tools.WebFetch;
import dev.conclave.gateway.tools.WebSearch;
import dev.conclave.gateway.trail.Trail;
import dev.conclave.gateway.trail.TrailMeters;
import dev.conclave.gateway.upstream.Dialer;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.Upstreams;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.Events;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.sandboxes.Grants;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Heartbeats;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsListener;
import dev.conclave.schemas.ControlState;
import dev.conclave.schemas.GatewayState;
import dev.conclave.schemas.Heartbeat;
import dev.conclave.schemas.ProviderState;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;

/** The gateway as a service: its sections of the configuration, and how its parts fit together. */
public final class GatewayApplication {
    public static final Service<GatewaySettings> SERVICE = new Service<>(
            "gateway",
            GatewayApplication.class,
            Set.of("providers", "models", "apis", "web_search", "gateway", "git"),
            GatewaySettings::read,
            (_, _) -> Map.of());

    private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(5);

    GatewayApplication(GatewaySettings settings, Heartbeats heartbeats) {
        List<ProviderState> providers = settings.catalog().providers().stream()
                .map(provider -> ProviderState.newBuilder()
                        .setName(provider.name())
                        .setApi(provider.api().toString())
                        .build())
                .toList();
        heartbeats.describeWith(heartbeat -> heartbeat.setGateway(
                GatewayState.newBuilder().setProviders(providers).build()));
    }

    @Bean
    Scrubber scrubber(GatewaySettings settings) {
        return new Scrubber(settings.secrets());
    }

    @Bean
    Trail trail(
            Publisher publisher,
            Metrics metrics,
            Grants grants,
            CompactedView<ControlState> control,
            Events events,
            Scrubber scrubber) {
        return new Trail(
                new TrailMeters(publisher, metrics)::publish,
                () -> grants.areCurrent() && control.isCurrent(KAFKA_PATIENCE),
                events,
                scrubber,
                KAFKA_PATIENCE);
    }

    @Bean
    Database database(Platform platform) {
        return Database.open(platform.database().get(), "gateway");
    }

    @Bean
    Outbox outbox(Database database, Publisher publisher) {
        return new Outbox(database, publisher);
    }

    @Bean
    Budget budget(Platform platform, GatewaySettings settings, Database database, Outbox outbox, Trail trail) {
        return new Budget(database, outbox, trail, platform.node(), settings.lease());
    }

    @Bean
    SandboxTime sandboxTime(
            Platform platform, Database database, Outbox outbox, Events events, CompactedView<ControlState> control) {
        return new SandboxTime(database, outbox, events, control, platform.clock());
    }

    @Bean
    Grants grants(Platform platform) {
        return new Grants(platform.kafka(), platform.clock());
    }

    @Bean
    CompactedView<ControlState> control(Platform platform) {
        return CompactedView.open(platform.kafka(), Topics.CONTROL);
    }

    @Bean
    CompactedView<Heartbeat> services(Platform platform) {
        return CompactedView.open(platform.kafka(), Topics.HEARTBEATS);
    }

    @Bean
    Callers callers(Platform platform, Grants grants, CompactedView<ControlState> control) {
        return new Callers(grants, control, platform.limits(), platform.clock());
    }

    @Bean
    Resolver resolver(GatewaySettings settings) {
        return new Resolver(settings.upstream().hosts(), InetAddress::getAllByName);
    }

    @Bean
    Dialer dialer(GatewaySettings settings, Resolver resolver) {
        return new Dialer(settings.upstream(), resolver);
    }

    @Bean
    Upstreams upstreams(GatewaySettings settings, Resolver resolver, Dialer dialer) {
        return new Upstreams(settings.upstream(), resolver, dialer);
    }

    @Bean
    Checkpoint checkpoint(
            Platform platform, GatewaySettings settings, CompactedView<Heartbeat> services, Resolver resolver) {
        List<Destination> guarded = Stream.concat(
                        settings.catalog().providers().stream()
                                .map(provider -> provider.baseUrl().destination()),
                        settings.forge().destinations().stream())
                .toList();
        return new Checkpoint(
                HostPolicy.guarding(guarded),
                resolver,
                PlatformPorts.of(platform, settings.upstream(), services, resolver));
    }

    @Bean
    ForgeClient forge(Platform platform, GatewaySettings settings, Upstreams upstreams) {
        return new ForgeClient(settings.forge(), upstreams, platform.clock());
    }

    @Bean
    ForgeLedger forgeLedger(Platform platform, Database database) {
        var ledger = new ForgeLedger(database.jdbc(), platform.node());
        ledger.doubtUnansweredPushes();
        return ledger;
    }

    @Bean
    GitRoute git(Platform platform, ForgeClient forge, ForgeLedger ledger, Trail trail) throws IOException {
        return new GitRoute(forge, new Mirrors(platform.home().folder("mirrors"), forge, ledger), ledger, trail);
    }

    @Bean
    GitHubRoute github(ForgeClient forge, ForgeLedger ledger, Trail trail) {
        return new GitHubRoute(forge, ledger, trail);
    }

    @Bean
    Router router(
            Platform platform,
            GatewaySettings settings,
            Checkpoint checkpoint,
            Dialer dialer,
            Upstreams upstreams,
            Budget budget,
            GitRoute git,
            GitHubRoute github,
            Trail trail,
            Scrubber scrubber) {
        var directory = new Directory(settings.catalog());
        return new Router(
                new Proxy(checkpoint, settings.upstream(), dialer, upstreams, trail, scrubber),
                git,
                github,
                Map.of(
                        "/v1/",
                        new ModelBroker(
                                settings.catalog(),
                                budget,
                                trail,
                                upstreams,
                                scrubber,
                                ModelBodies.of(platform, scrubber)),
                        "/apis/",
                        new ApiBroker(settings.apis(), upstreams, trail, scrubber),
                        "/tools/web_search",
                        new WebSearch(settings.search(), upstreams, trail, scrubber),
                        "/tools/web_fetch",
                        new WebFetch(checkpoint, upstreams, trail, scrubber, settings.fetchTime()),
                        "/git/setup",
                        new GitSetup(settings.forge()),
                        "/policy",
                        directory,
                        "/models/",
                        directory),
                directory);
    }

    @Bean
    Listener listener(Platform platform, Callers callers, Router router) {
        return new Listener(platform.sockets(), callers, router::route);
    }

    @Bean
    @Nullable
    TlsListener tlsListener(Platform platform, Grants grants) throws IOException {
        return TlsListener.open(platform, grants, SocketFolder.GATEWAY);
    }
}
