package dev.conclave.gateway;

import dev.conclave.gateway.admission.GatewayListener;
import dev.conclave.gateway.admission.GrantHolders;
import dev.conclave.gateway.budget.BudgetMonitor;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.budget.NamedBudgetStore;
import dev.conclave.gateway.budget.SandboxBiller;
import dev.conclave.gateway.catalog.ModelCatalog;
import dev.conclave.gateway.egress.ApprovalGate;
import dev.conclave.gateway.egress.EgressGuard;
import dev.conclave.gateway.egress.PlatformPorts;
import dev.conclave.gateway.egress.ProxyRoute;
import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.ForgeSettings;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.git.wire.GitRoute;
import dev.conclave.gateway.git.wire.GitSetup;
import dev.conclave.gateway.github.GitHubRoute;
import dev.conclave.gateway.mcp.McpBroker;
import dev.conclave.gateway.models.ModelBodies;
import dev.conclave.gateway.models.ModelBroker;
import dev.conclave.gateway.policy.HostPolicy;
import dev.conclave.gateway.retention.GatewayPruner;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.tools.ApiBroker;
import dev.conclave.gateway.tools.WebFetch;
import dev.conclave.gateway.tools.WebSearch;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.trail.MeteredEventPublisher;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.TcpDialer;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.kit.config.Configuration;
import dev.conclave.kit.config.Reloader;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.database.Outbox;
import dev.conclave.kit.document.InvalidDocumentException;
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
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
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
            Set.of("providers", "models", "apis", "web_search", "gateway", "git", "budgets", "mcp_servers"),
            GatewaySettings::read,
            (_, _) -> Map.of());

    private static final Duration KAFKA_PATIENCE = Duration.ofSeconds(5);

    @Bean
    Scrubber scrubber(GatewaySettings settings) {
        return new Scrubber(settings.secrets());
    }

    @Bean
    AuditTrail trail(
            Platform platform,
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
                platform.limits().gatewayWait());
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
    NamedBudgetStore namedBudgets(Database database, Outbox outbox, EventFactory events) {
        return new NamedBudgetStore(database, outbox, events);
    }

    @Bean
    BudgetMonitor budgetMonitor(
            GatewaySettings settings,
            Database database,
            NamedBudgetStore named,
            Clock clock,
            HeartbeatSender heartbeats,
            Metrics metrics) {
        var monitor = new BudgetMonitor(database, named, settings.budgets(), clock, heartbeats::beatNow);
        metrics.gauges(monitor::report);
        return monitor;
    }

    @Bean
    BudgetService budget(
            Platform platform,
            GatewaySettings settings,
            Database database,
            Outbox outbox,
            AuditTrail trail,
            NamedBudgetStore named,
            BudgetMonitor monitor) {
        return new BudgetService(
                database, outbox, trail, named, monitor, platform.node(), settings.lease(), platform.clock());
    }

    @Bean
    SandboxBiller sandboxTime(
            Platform platform,
            Database database,
            Outbox outbox,
            EventFactory events,
            NamedBudgetStore named,
            BudgetMonitor monitor,
            CompactedView<ControlState> control) {
        return new SandboxBiller(database, outbox, events, named, monitor, control, platform.node(), platform.clock());
    }

    @Bean
    Reloader reloader(
            Platform platform,
            ReloadableRouter router,
            ForgeClient forge,
            BudgetMonitor monitor,
            CompactedView<Heartbeat> services,
            HeartbeatSender heartbeats) {
        Reloader reloader = platform.configuration().reloader();
        reloader.join(fresh -> {
            GatewaySettings settings = SERVICE.settings(fresh);

            requireSameForge(forge.settings(), settings.forge(), fresh);
            Runnable reroute = router.prepare(settings);
            return () -> {
                reroute.run();
                forge.useCredentialsOf(settings.forge());
                monitor.use(settings.budgets());
                heartbeats.beatNow();
            };
        });
        services.addListener(reloader::follow);
        heartbeats.describeWith(beat -> {
            // First, so that a heartbeat which tells of a reload has all that the reload has changed.
            beat.setReload(reloader.latest());
            beat.setGateway(GatewayState.newBuilder(router.settings().catalog().state())
                    .setBudgets(monitor.states())
                    .build());
        });
        return reloader;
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
        return CompactedView.open(
                platform.kafka(), Topics.HEARTBEATS, (_, beat) -> beat.getManager() == null ? beat : null);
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
    PlatformPorts platformPorts(
            Platform platform, GatewaySettings settings, CompactedView<Heartbeat> services, Resolver resolver) {
        return PlatformPorts.of(platform, settings.upstream(), services, resolver);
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
    MirrorStore mirrors(Platform platform, ForgeClient forge, BranchOwnershipStore ledger) throws IOException {
        return new MirrorStore(platform.home().folder("mirrors"), forge, ledger);
    }

    @Bean
    GitRoute git(ForgeClient forge, MirrorStore mirrors, BranchOwnershipStore ledger, AuditTrail trail) {
        return new GitRoute(forge, mirrors, ledger, trail);
    }

    @Bean
    GatewayPruner pruner(
            Platform platform, Database database, CompactedView<ControlState> control, MirrorStore mirrors) {
        return new GatewayPruner(platform, database, control, mirrors);
    }

    @Bean
    GitHubRoute github(ForgeClient forge, BranchOwnershipStore ledger, AuditTrail trail) {
        return new GitHubRoute(forge, ledger, trail);
    }

    /** What only a restart applies is taken from {@code first}, and all else from the settings of each reload. */
    @Bean
    ReloadableRouter router(
            Platform platform,
            GatewaySettings first,
            Resolver resolver,
            PlatformPorts ports,
            TcpDialer dialer,
            UpstreamClient upstreams,
            BudgetService budget,
            GitRoute git,
            GitHubRoute github,
            GrantView grants,
            AuditTrail trail,
            Scrubber scrubber) {
        ModelBodies bodies = ModelBodies.of(platform, scrubber);
        return new ReloadableRouter(first, scrubber, settings -> {
            HostPolicy hosts = guarding(settings.catalog(), first.forge());
            var guard = new EgressGuard(hosts, resolver, ports);
            var approvals = new ApprovalGate(hosts, grants, trail);
            var directory = new SelfDescriptionRoute(settings.catalog());
            return new Router(
                    new ProxyRoute(guard, approvals, first.upstream(), dialer, upstreams, trail, scrubber),
                    git,
                    github,
                    Map.of(
                            "/v1",
                            new ModelBroker(settings.catalog(), budget, trail, upstreams, scrubber, bodies),
                            "/apis/",
                            new ApiBroker(settings.apis(), upstreams, trail, scrubber),
                            "/mcp/",
                            new McpBroker(settings.mcpServers(), upstreams, trail, scrubber),
                            "/tools/web_search",
                            new WebSearch(settings.search(), upstreams, trail, scrubber),
                            "/tools/web_fetch",
                            new WebFetch(guard, approvals, upstreams, trail, scrubber, first.fetchTime()),
                            "/git/setup",
                            new GitSetup(first.forge()),
                            "/policy",
                            directory,
                            "/models/",
                            directory),
                    directory);
        });
    }

    @Bean
    GatewayListener listener(Platform platform, GrantHolders callers, ReloadableRouter router) {
        return new GatewayListener(platform.sockets(), callers, router::route);
    }

    @Bean
    @Nullable
    TlsListener tlsListener(Platform platform, GrantView grants) throws IOException {
        return TlsListener.open(platform, grants, SocketNames.GATEWAY);
    }

    private static HostPolicy guarding(ModelCatalog catalog, ForgeSettings forge) {
        return HostPolicy.guarding(Stream.concat(
                        catalog.providers().stream()
                                .map(provider -> provider.baseUrl().destination()),
                        forge.destinations().stream())
                .toList());
    }

    /** The credentials of another forge would go to the one that it started with. */
    private static void requireSameForge(ForgeSettings inForce, ForgeSettings next, Configuration fresh) {
        if (!inForce.url().equals(next.url()) || !inForce.apiUrl().equals(next.apiUrl())) {
            throw new InvalidDocumentException(
                    fresh.files().getFirst().toString(), 0, "git.url and git.api_url change only with a restart");
        }
    }
}
