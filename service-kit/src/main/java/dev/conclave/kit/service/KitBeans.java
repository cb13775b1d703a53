package dev.conclave.kit.service;

import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.LargeValues;
import dev.conclave.kit.events.EventFactory;
import dev.conclave.kit.kafka.Publisher;
import dev.conclave.kit.kafka.Subscriptions;
import dev.conclave.kit.metrics.Metrics;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that every service has. */
@Configuration(proxyBeanMethods = false)
class KitBeans {
    @Bean
    Clock clock(Platform platform) {
        return platform.clock();
    }

    @Bean
    BlobStore blobStore(Platform platform) {
        return platform.openBlobs();
    }

    @Bean
    LargeValues largeValues(BlobStore blobs) {
        return new LargeValues(blobs);
    }

    @Bean
    Publisher publisher(Service<?> service, Platform platform, LargeValues largeValues, Metrics metrics) {
        return new Publisher(platform.kafka(), largeValues).reportingTo(metrics.meters(), service.name());
    }

    @Bean
    Subscriptions subscriptions(Platform platform, Publisher publisher, Metrics metrics) {
        return new Subscriptions(platform.kafka(), platform.node(), publisher, metrics.meters());
    }

    @Bean
    EventFactory events(Service<?> service, Clock clock) {
        return new EventFactory(service.name(), clock);
    }

    @Bean
    HeartbeatSender heartbeats(Service<?> service, Platform platform, Publisher publisher) {
        return new HeartbeatSender(service.name(), platform.node(), publisher, platform.clock());
    }
}
