package dev.conclave.runapi.housekeeping;

import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.service.Platform;
import dev.conclave.scheduler.retention.BlobReleaseStore;
import dev.conclave.scheduler.retention.RetentionQueries;
import dev.conclave.scheduler.retention.RunEraser;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Wires erasure and retention. */
@Configuration(proxyBeanMethods = false)
@Import({
    BlobReleaseStore.class,
    RunEraser.class,
    RetentionQueries.class,
    BlobSweeper.class,
    Pruner.class,
    StorageUsage.class,
    HousekeepingRoutes.class
})
public class HousekeepingBeans {
    @Bean
    RetentionSettings retentionSettings(Platform platform) {
        return RetentionSettings.of(platform.configuration());
    }
}
