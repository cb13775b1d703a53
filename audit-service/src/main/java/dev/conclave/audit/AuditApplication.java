package dev.conclave.audit;

import dev.conclave.audit.evidence.CheckpointTimer;
import dev.conclave.audit.http.AuditHttpBeans;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.query.AuditAggregates;
import dev.conclave.audit.query.RowPager;
import dev.conclave.audit.store.CommitListener;
import dev.conclave.audit.store.EventWriter;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.Delivery;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.service.HeartbeatSender;
import dev.conclave.kit.service.Platform;
import dev.conclave.kit.service.Service;
import dev.conclave.schemas.Event;
import dev.conclave.schemas.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
            Set.of("audit"),
            (_, root) -> AuditSettings.read(root.get("audit")),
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
    SigningKey signingKey(Platform platform, AuditSettings settings) throws IOException {
        return settings.keyFile().isPresent()
                ? SigningKey.read(settings.keyFile().get())
                : SigningKey.readOrCreate(platform.home().root().resolve("audit.key"));
    }

    @Bean
    EventWriter eventWriter(Database database, SigningKey key) {
        return new EventWriter(database, key);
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
    AuditAggregates reports(Database database) {
        return new AuditAggregates(database.jdbc());
    }

    /** The group is named after the trail, so an empty database starts from the oldest event that the topic holds. */
    @Bean
    MessageListenerContainer eventListener(Subscriptions subscriptions, EventWriter writer, CheckpointTimer timer) {
        return subscriptions.pacedAt(BATCH_INTERVAL).listen(Topics.EVENTS, "audit-" + writer.openTrail(), batch -> {
            List<Event> events = batch.stream().map(Delivery::value).toList();
            writer.append(events);
            timer.stored(events);
        });
    }

    @Bean
    InitializingBean announcement(HeartbeatSender heartbeats, AuditSettings settings, Environment environment) {
        return () -> heartbeats.describeWith(heartbeat -> heartbeat.setUrl(
                settings.announcedUrl(environment.getRequiredProperty("local.server.port", Integer.class))));
    }
}
