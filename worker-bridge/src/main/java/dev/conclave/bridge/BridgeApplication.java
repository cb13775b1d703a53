package dev.conclave.bridge;

import dev.conclave.bridge.calls.CallAuthorizer;
import dev.conclave.bridge.calls.CallListener;
import dev.conclave.bridge.calls.ExecSettings;
import dev.conclave.bridge.connections.BridgeServer;
import dev.conclave.bridge.connections.TrailProgress;
import dev.conclave.bridge.relay.GatewayRelay;
import dev.conclave.bridge.relay.RelaySettings;
import dev.conclave.bridge.reports.CallEvents;
import dev.conclave.bridge.reports.FrameToEvent;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.sandboxes.GrantView;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.tls.TlsListener;
import dev.conclave.kit.tls.TlsSettings;
import dev.conclave.protocol.SocketNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The {@code worker-bridge} service. It enforces the platform's limits. */
@Configuration(proxyBeanMethods = false)
public class BridgeApplication {
    /** Far more than the sandboxes of one node. */
    private static final int MOST_WAITING = 2048;

    /** Each request to Kafka costs a fetch by every consumer, a commit and a read by each stream, so lines share one. */
    private static final Duration LINGER = Duration.ofMillis(15);

    public static final Service<Settings> SERVICE = new Service<>(
            "worker-bridge",
            BridgeApplication.class,
            Set.of(TlsSettings.SECTION, "exec", RelaySettings.SECTION),
            (_, root) -> {
                TlsSettings.check(root);
                return new Settings(
                        MOST_WAITING,
                        ExecSettings.read(root.get("exec")),
                        RelaySettings.read(root.get(RelaySettings.SECTION)));
            },
            (_, _) -> Map.of());

    /** {@code mostWaiting} is how many connections may be open with no grant. */
    public record Settings(
            int mostWaiting, ExecSettings calls, @Nullable RelaySettings relay) {}

    @Bean
    GrantView grants(Platform platform) {
        return new GrantView(platform.kafka(), platform.clock());
    }

    @Bean
    @Nullable
    TlsListener tlsListener(Platform platform, GrantView grants) throws IOException {
        return TlsListener.open(platform, grants, SocketNames.BRIDGE);
    }

    @Bean
    TrailProgress trail(Platform platform) {
        return new TrailProgress(platform.kafka());
    }

    @Bean
    @Nullable
    GatewayRelay gatewayRelay(Platform platform, Settings settings, GrantView grants) throws IOException {
        RelaySettings relay = settings.relay();
        return relay == null ? null : GatewayRelay.open(relay, platform, grants);
    }

    @Bean
    FrameToEvent reports(Platform platform, BlobStore blobs, LargeValues largeValues, EventFactory events) {
        return new FrameToEvent(platform.limits(), blobs, largeValues, events);
    }

    @Bean
    CallListener calls(
            Platform platform,
            Settings settings,
            BridgeServer server,
            EventFactory events,
            Publisher publisher,
            HeartbeatSender heartbeats)
            throws IOException {
        var authorizer = new CallAuthorizer(server, new CallEvents(events), publisher, platform.limits());
        CallListener listener = CallListener.open(settings.calls(), platform.serviceToken(), authorizer);
        heartbeats.describeWith(heartbeat -> heartbeat.setExecAddress(listener.address()));
        return listener;
    }

    /** For what workers report. The end of an attempt hurries it. */
    @Bean(defaultCandidate = false)
    Publisher reportPublisher(Platform platform, LargeValues largeValues) {
        return new Publisher(platform.kafka(), largeValues, LINGER);
    }

    @Bean
    BridgeServer server(
            Platform platform,
            Settings settings,
            GrantView grants,
            FrameToEvent reports,
            @Qualifier("reportPublisher") Publisher publisher,
            TrailProgress trail,
            BlobStore blobs)
            throws IOException {
        return BridgeServer.open(platform, settings.mostWaiting(), grants, reports, publisher, trail, blobs);
    }
}
