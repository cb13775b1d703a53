package dev.conclave.gateway;

import dev.conclave.gateway.admission.GatewayListener;
import dev.conclave.gateway.admission.GrantHolders;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.budget.SandboxBiller;
import dev.conclave.gateway.egress.EgressGuard;
import dev.conclave.gateway.egress.PlatformPorts;
import dev.conclave.gateway.egress.ProxyRoute;
import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.mirror.MirrorStore;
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
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.MeteredEventPublisher;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.TcpDialer;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.metrics.Metrics;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsListener;
import dev.conclave.protocol.SocketNames;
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

    GatewayApplication(GatewaySettings settings, HeartbeatSender heartbeats) {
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
    AuditTrail trail(
            Publisher publisher,
            Metrics metrics,
            GrantView grants,
            CompactedView<ControlState> control,
            EventFactory events,
            Scrubber scrubber) {
        return new AuditTrail(
                new MeteredEventPublisher(publisher, metrics)::publish,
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
    BudgetService budget(
            Platform platform, GatewaySettings settings, Database database, Outbox outbox, AuditTrail trail) {
        return new BudgetService(database, outbox, trail, platform.node(), settings.lease());
    }

    @Bean
    SandboxBiller sandboxTime(
            Platform platform,
            Database database,
            Outbox outbox,
            EventFactory events,
            CompactedView<ControlState> control) {
        return new SandboxBiller(database, outbox, events, control, platform.clock());
    }

    @Bean
    GrantView grants(Platform platform) {
        return new GrantView(platform.kafka(), platform.clock());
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
    GrantHolders callers(Platform platform, GrantView grants, CompactedView<ControlState> control) {
        return new GrantHolders(grants, control, platform.limits(), platform.clock());
    }

    @Bean
    Resolver resolver(GatewaySettings settings) {
        return new Resolver(settings.upstream().hosts(), InetAddress::getAllByName);
    }

    @Bean
    TcpDialer dialer(GatewaySettings settings, Resolver resolver) {
        return new TcpDialer(settings.upstream(), resolver);
    }

    @Bean
    UpstreamClient upstreams(GatewaySettings settings, Resolver resolver, TcpDialer dialer) {
        return new UpstreamClient(settings.upstream(), resolver, dialer);
    }

    @Bean
    EgressGuard checkpoint(
            Platform platform, GatewaySettings settings, CompactedView<Heartbeat> services, Resolver resolver) {
        List<Destination> guarded = Stream.concat(
                        settings.catalog().providers().stream()
                                .map(provider -> provider.baseUrl().destination()),
                        settings.forge().destinations().stream())
                .toList();
        return new EgressGuard(
                HostPolicy.guarding(guarded),
                resolver,
                PlatformPorts.of(platform, settings.upstream(), services, resolver));
    }

    @Bean
    ForgeClient forge(Platform platform, GatewaySettings settings, UpstreamClient upstreams) {
        return new ForgeClient(settings.forge(), upstreams, platform.clock());
    }

    @Bean
    BranchOwnershipStore forgeLedger(Platform platform, Database database) {
        var ledger = new BranchOwnershipStore(database.jdbc(), platform.node());
        ledger.doubtUnansweredPushes();
        return ledger;
    }

    @Bean
    GitRoute git(Platform platform, ForgeClient forge, BranchOwnershipStore ledger, AuditTrail trail)
            throws IOException {
        return new GitRoute(forge, new MirrorStore(platform.home().folder("mirrors"), forge, ledger), ledger, trail);
    }

    @Bean
    GitHubRoute github(ForgeClient forge, BranchOwnershipStore ledger, AuditTrail trail) {
        return new GitHubRoute(forge, ledger, trail);
    }

    @Bean
    Router router(
            Platform platform,
            GatewaySettings settings,
            EgressGuard guard,
            TcpDialer dialer,
            UpstreamClient upstreams,
            BudgetService budget,
            GitRoute git,
            GitHubRoute github,
            AuditTrail trail,
            Scrubber scrubber) {
        var directory = new SelfDescriptionRoute(settings.catalog());
        return new Router(
                new ProxyRoute(guard, settings.upstream(), dialer, upstreams, trail, scrubber),
                git,
                github,
                Map.of(
                        "/v1",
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
                        new WebFetch(guard, upstreams, trail, scrubber, settings.fetchTime()),
                        "/git/setup",
                        new GitSetup(settings.forge()),
                        "/policy",
                        directory,
                        "/models/",
                        directory),
                directory);
    }

    @Bean
    GatewayListener listener(Platform platform, GrantHolders callers, Router router) {
        return new GatewayListener(platform.sockets(), callers, router::route);
    }

    @Bean
    @Nullable
    TlsListener tlsListener(Platform platform, GrantView grants) throws IOException {
        return TlsListener.open(platform, grants, SocketNames.GATEWAY);
    }
}
