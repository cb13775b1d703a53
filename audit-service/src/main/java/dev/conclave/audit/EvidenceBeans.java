package dev.conclave.audit;

import dev.conclave.audit.evidence.BundleWriter;
import dev.conclave.audit.evidence.CheckpointAnchor;
import dev.conclave.audit.evidence.CheckpointSigner;
import dev.conclave.audit.evidence.CheckpointTimer;
import dev.conclave.audit.evidence.Retention;
import dev.conclave.audit.evidence.RetentionTimer;
import dev.conclave.audit.evidence.TrailVerifier;
import dev.conclave.audit.proof.SigningKey;
import dev.conclave.audit.query.RowPager;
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
    CheckpointAnchor anchor(Platform platform, Database database) {
        return new CheckpointAnchor(platform.home().root().resolve("audit.checkpoint"), database.jdbc());
    }

    @Bean
    CheckpointSigner checkpoints(Database database, SigningKey key, CheckpointAnchor anchor, Clock clock) {
        return new CheckpointSigner(database, key, anchor, clock);
    }

    @Bean
    CheckpointTimer checkpointTimer(CheckpointSigner checkpoints) {
        return new CheckpointTimer(checkpoints);
    }

    @Bean
    TrailVerifier verifier(
            Database database, SigningKey key, CheckpointSigner checkpoints, CheckpointAnchor anchor, BlobStore blobs) {
        return new TrailVerifier(database, key, checkpoints, anchor, blobs);
    }

    @Bean
    BundleWriter bundles(
            Database database, RowPager pages, TrailVerifier verifier, SigningKey key, BlobStore blobs, Clock clock) {
        return new BundleWriter(database.jdbc(), pages, verifier, key, blobs, clock);
    }

    @Bean
    Retention retention(Database database, TrailVerifier verifier, CheckpointSigner checkpoints, BlobStore blobs) {
        return new Retention(database, verifier, checkpoints, blobs);
    }

    @Bean
    RetentionTimer retentionTimer(Retention retention, AuditSettings settings, Clock clock) {
        return new RetentionTimer(retention, settings.retention(), clock);
    }
}
