package dev.conclave.bridge;

import dev.conclave.bridge.calls.CallListener;
import dev.conclave.bridge.calls.CallSettings;
import dev.conclave.bridge.calls.Switchboard;
import dev.conclave.bridge.connections.BridgeServer;
import dev.conclave.bridge.reports.CallReports;
import dev.conclave.bridge.reports.Reports;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.events.Events;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.sandboxes.Grants;
import dev.conclave.kit.sandboxes.SocketFolder;
import dev.conclave.kit.service.Heartbeats;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.kit.text.LargeValues;
import dev.conclave.kit.tls.TlsListener;
import dev.conclave.kit.tls.TlsSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The {@code worker-bridge} service. Its sections are {@code tls} and {@code exec}, and it enforces the platform's limits. */
@Configuration(proxyBeanMethods = false)
public class BridgeApplication {
    /** Far more than the sandboxes of one node. */
    private static final int MOST_WAITING = 2048;

    /** Each request to Kafka costs a fetch by every consumer, a commit and a read by each stream, so lines share one. */
    private static final Duration LINGER = Duration.ofMillis(15);

    public static final Service<Settings> SERVICE = new Service<>(
            "worker-bridge",
            BridgeApplication.class,
            Set.of(TlsSettings.SECTION, "exec"),
            (_, root) -> {
                TlsSettings.check(root);
                return new Settings(MOST_WAITING, CallSettings.read(root.get("exec")));
            },
            (_, _) -> Map.of());

    /** {@code mostWaiting} is how many connections may be open with no grant. */
    public record Settings(int mostWaiting, CallSettings calls) {}

    @Bean
    Grants grants(Platform platform) {
        return new Grants(platform.kafka(), platform.clock());
    }

    @Bean
    @Nullable
    TlsListener tlsListener(Platform platform, Grants grants) throws IOException {
        return TlsListener.open(platform, grants, SocketFolder.BRIDGE);
    }

    @Bean
    Reports reports(Platform platform, BlobStore blobs, LargeValues largeValues, Events events) {
        return new Reports(platform.limits(), blobs, largeValues, events);
    }

    @Bean
    CallListener calls(
            Platform platform,
            Settings settings,
            BridgeServer server,
            Events events,
            Publisher publisher,
            Heartbeats heartbeats)
            throws IOException {
        var switchboard = new Switchboard(server, new CallReports(events), publisher, platform.limits());
        CallListener listener = CallListener.open(settings.calls(), platform.serviceToken(), switchboard);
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
            Grants grants,
            Reports reports,
            @Qualifier("reportPublisher") Publisher publisher,
            BlobStore blobs)
            throws IOException {
        return BridgeServer.open(platform, settings.mostWaiting(), grants, reports, publisher, blobs);
    }
}
