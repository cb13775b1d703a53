package dev.conclave.gateway;

import static dev.conclave.gateway.TestGateway.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.conclave.gateway.admission.GatewayListener;
import dev.conclave.gateway.admission.GrantHolders;
import dev.conclave.gateway.budget.BudgetService;
import dev.conclave.gateway.egress.PlatformPorts;
import dev.conclave.gateway.git.BranchOwnershipStore;
import dev.conclave.gateway.git.ForgeClient;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.gateway.git.wire.GitRoute;
import dev.conclave.gateway.github.GitHubRoute;
import dev.conclave.gateway.secrets.Scrubber;
import dev.conclave.gateway.trail.AuditTrail;
import dev.conclave.gateway.upstream.Resolver;
import dev.conclave.gateway.upstream.TcpDialer;
import dev.conclave.gateway.upstream.UpstreamClient;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.EventTypes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The gateway's routes on a trail whose acknowledgements never come, as during an outage of the broker. */
@Tag("server")
class UnrecordedTest {
    @Test
    void shouldActOnNothingAndStillQueueAnOutcomeForEachAllowedDecision(@TempDir Path folder) throws Exception {
        try (Origin origin = Origin.plain();
                var gateway = new TestGateway("{providers: {anthropic: {base_url: '%1$s'}}, git: {url: '%1$s'}}"
                        .formatted("http://127.0.0.1:" + origin.port()))) {
            var queued = new CopyOnWriteArrayList<Event>();
            var trail = new AuditTrail(
                    event -> {
                        queued.add(event);
                        return new CompletableFuture<>();
                    },
                    () -> true,
                    gateway.bean(EventFactory.class),
                    gateway.bean(Scrubber.class),
                    Duration.ofMillis(20));
            ForgeClient forge = gateway.bean(ForgeClient.class);
            BranchOwnershipStore ledger = gateway.bean(BranchOwnershipStore.class);
            ReloadableRouter router = gateway.bean(GatewayApplication.class)
                    .router(
                            gateway.platform.platform(),
                            gateway.bean(GatewaySettings.class),
                            gateway.bean(Resolver.class),
                            gateway.bean(PlatformPorts.class),
                            gateway.bean(TcpDialer.class),
                            gateway.bean(UpstreamClient.class),
                            gateway.bean(BudgetService.class),
                            new GitRoute(
                                    forge, new MirrorStore(folder.resolve("mirrors"), forge, ledger), ledger, trail),
                            new GitHubRoute(forge, ledger, trail),
                            gateway.bean(GrantView.class),
                            trail,
                            gateway.bean(Scrubber.class));
            var sockets = new SocketFolder(folder);
            var listener = new GatewayListener(sockets, gateway.bean(GrantHolders.class), router::route);
            listener.start();
            String host = "127.0.0.1:" + origin.port();
            Agent agent = gateway.agent(
                    TestGateway.grant(policy("allowlist", host)
                            .setGit(Checkout.rules("acme/*").build())),
                    sockets);

            try {
                assertThat(agent.askForTunnel(host)).contains("503", "audit trail");
                assertThat(agent.post("/tools/web_fetch", "{'url':'http://" + host + "'}")
                                .statusCode())
                        .isEqualTo(503);
                assertThat(agent.post("/v1/messages", "{'model':'claude-x'}").statusCode())
                        .isEqualTo(503);
                await().until(() -> queued.size() == 6);
                assertThat(agent.browse(
                                        "http://forge.conclave.internal/acme/shop.git/info/refs?service=git-upload-pack")
                                .statusCode())
                        .isEqualTo(503);
                assertThat(agent.get("/github/repos/acme/shop").statusCode()).isEqualTo(503);
                await().until(() -> queued.size() == 10);
            } finally {
                listener.stop();
            }

            assertThat(origin.requests).isEmpty();
            assertThat(queued)
                    .extracting(Event::getType)
                    .containsExactlyInAnyOrder(
                            "egress",
                            "egress.closed",
                            "tool",
                            "tool",
                            "model.requested",
                            "model.completed",
                            "git",
                            "git",
                            "github",
                            "github");
            // This one came through the outbox.
            assertThat(agent.await(EventTypes.MODEL_COMPLETED).getModel().getCostUsd())
                    .isEqualTo("0");
        }
    }
}
