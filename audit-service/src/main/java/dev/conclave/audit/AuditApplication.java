package dev.conclave.audit;

import dev.conclave.audit.evidence.CheckpointTimer;
import dev.conclave.audit.evidence.TrailEraser;
import dev.conclave.audit.http.AuditHttpBeans;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.query.AuditAggregates;
import dev.conclave.audit.query.RowPager;
import dev.conclave.audit.store.CommitListener;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.audit.store.StoredOffsets;
import dev.conclave.audit.tracing.TraceExporter;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.Delivery;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.DispatcherServletAutoConfiguration;
import org.springframework.boot.webmvc.autoconfigure.WebMvcAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.kafka.listener.MessageListenerContainer;

/** Wires the audit service. */
@Configuration(proxyBeanMethods = false)
@ImportAutoConfiguration({
    TomcatServletWebServerAutoConfiguration.class,
    DispatcherServletAutoConfiguration.class,
    WebMvcAutoConfiguration.class
})
@Import({EvidenceBeans.class, AuditHttpBeans.class})
public class AuditApplication {
    /** Short, since live streams wait for the rows. */
    private static final Duration BATCH_INTERVAL = Duration.ofMillis(15);

    public static final Service<AuditSettings> SERVICE = new Service<>(
            "audit-service",
            AuditApplication.class,
            Set.of("audit", "tracing"),
            (_, root) -> AuditSettings.read(root),
            (_, settings) -> Map.of(
                    "server.address",
                    settings.bind().getHostAddress(),
                    "server.port",
                    settings.port(),
                    // A graceful stop would wait for every client that has stopped reading.
                    "server.shutdown",
                    "immediate",
                    "spring.threads.virtual.enabled",
                    true,
                    "spring.mvc.servlet.load-on-startup",
                    1,
                    "spring.web.resources.add-mappings",
                    false));

    @Bean
    Database database(Platform platform) {
        // A search or a report may go through the whole trail.
        return Database.open(platform.database().get(), "audit", Duration.ofMinutes(2));
    }

    @Bean
    Keyring keyring(Platform platform, AuditSettings settings, Database database) throws IOException {
        Path file = settings.keyFile().orElse(platform.home().root().resolve("audit.key"));
        if (settings.keyFile().isEmpty()) {
            var _ = SigningKey.readOrCreate(file);
        }
        return new Keyring(file, database.jdbc());
    }

    @Bean
    EventWriter eventWriter(Database database, Keyring keys) {
        return new EventWriter(database, keys);
    }

    @Bean
    CommitListener commits(Platform platform) {
        return new CommitListener(platform.database().get());
    }

    @Bean
    RowPager pages(Database database) {
        return new RowPager(database);
    }

    @Bean
    @Nullable
    TraceExporter traceExporter(AuditSettings settings, Database database, RowPager pages, Platform platform) {
        return settings.tracing()
                .map(tracing -> new TraceExporter(tracing, database, pages, platform.clock(), platform.node()))
                .orElse(null);
    }

    @Bean
    AuditAggregates reports(Database database) {
        return new AuditAggregates(database.jdbc());
    }

    /** The group is named after the trail, so an empty database starts from the oldest event that the topic holds. */
    @Bean
    MessageListenerContainer eventListener(
            Subscriptions subscriptions,
            Keyring keys,
            EventWriter writer,
            TrailEraser eraser,
            CheckpointTimer timer,
            StoredOffsets offsets) {
        return subscriptions.pacedAt(BATCH_INTERVAL).listen(Topics.EVENTS, "audit-" + keys.openTrail(), batch -> {
            List<Event> events = batch.stream().map(Delivery::value).toList();
            int from = 0;
            for (int i = 0; i < events.size(); i++) {
                if (TrailEraser.isErasure(events.get(i))) {
                    writer.append(events.subList(from, i));
                    eraser.erase(events.get(i));
                    from = i + 1;
                }
            }
            writer.append(events.subList(from, events.size()));
            timer.stored(events);
            offsets.note(batch);
        });
    }

    @Bean
    StoredOffsets storedOffsets(HeartbeatSender heartbeats) {
        return new StoredOffsets(heartbeats::beatNow);
    }

    @Bean
    InitializingBean announcement(
            HeartbeatSender heartbeats, StoredOffsets offsets, AuditSettings settings, Environment environment) {
        return () -> heartbeats.describeWith(heartbeat -> {
            heartbeat.setUrl(
                    settings.announcedUrl(environment.getRequiredProperty("local.server.port", Integer.class)));
            heartbeat.setStoredOffsets(offsets.all());
        });
    }
}
