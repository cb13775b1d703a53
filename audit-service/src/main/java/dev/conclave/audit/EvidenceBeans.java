package dev.conclave.audit;

import dev.conclave.audit.evidence.Anchor;
import dev.conclave.audit.evidence.Bundles;
import dev.conclave.audit.evidence.CheckpointTimer;
import dev.conclave.audit.evidence.Checkpoints;
import dev.conclave.audit.evidence.Retention;
import dev.conclave.audit.evidence.RetentionTimer;
import dev.conclave.audit.evidence.Verifier;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.query.Pages;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Wires the tamper evidence and retention. */
@Configuration(proxyBeanMethods = false)
class EvidenceBeans {
    @Bean
    Anchor anchor(Platform platform, Database database) {
        return new Anchor(platform.home().root().resolve("audit.checkpoint"), database.jdbc());
    }

    @Bean
    Checkpoints checkpoints(Database database, SigningKey key, Anchor anchor, Clock clock) {
        return new Checkpoints(database, key, anchor, clock);
    }

    @Bean
    CheckpointTimer checkpointTimer(Checkpoints checkpoints) {
        return new CheckpointTimer(checkpoints);
    }

    @Bean
    Verifier verifier(Database database, SigningKey key, Checkpoints checkpoints, Anchor anchor, BlobStore blobs) {
        return new Verifier(database, key, checkpoints, anchor, blobs);
    }

    @Bean
    Bundles bundles(Database database, Pages pages, Verifier verifier, SigningKey key, BlobStore blobs, Clock clock) {
        return new Bundles(database.jdbc(), pages, verifier, key, blobs, clock);
    }

    @Bean
    Retention retention(Database database, Verifier verifier, Checkpoints checkpoints, BlobStore blobs) {
        return new Retention(database, verifier, checkpoints, blobs);
    }

    @Bean
    RetentionTimer retentionTimer(Retention retention, AuditSettings settings, Clock clock) {
        return new RetentionTimer(retention, settings.retention(), clock);
    }
}
