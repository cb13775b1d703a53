package dev.conclave.audit;

import dev.conclave.audit.evidence.BlobUsage;
import dev.conclave.audit.evidence.BundleWriter;
import dev.conclave.audit.evidence.CheckpointAnchor;
import dev.conclave.audit.evidence.CheckpointSigner;
import dev.conclave.audit.evidence.CheckpointTimer;
import dev.conclave.audit.evidence.KeyRotator;
import dev.conclave.audit.evidence.Retention;
import dev.conclave.audit.evidence.RetentionTimer;
import dev.conclave.audit.evidence.TrailEraser;
import dev.conclave.audit.evidence.TrailVerifier;
import dev.conclave.audit.keys.Keyring;
import dev.conclave.audit.query.RowPager;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.service.Platform;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** Wires the tamper evidence and retention. */
@Configuration(proxyBeanMethods = false)
@Import({KeyRotator.class, TrailEraser.class, BlobUsage.class})
class EvidenceBeans {
    @Bean
    CheckpointAnchor anchor(Platform platform, Database database, Keyring keys) {
        return new CheckpointAnchor(platform.home().root().resolve("audit.checkpoint"), database.jdbc(), keys);
    }

    @Bean
    CheckpointSigner checkpoints(Database database, Keyring keys, CheckpointAnchor anchor, Clock clock) {
        return new CheckpointSigner(database, keys, anchor, clock);
    }

    @Bean
    CheckpointTimer checkpointTimer(CheckpointSigner checkpoints) {
        return new CheckpointTimer(checkpoints);
    }

    @Bean
    TrailVerifier verifier(
            Database database, Keyring keys, CheckpointSigner checkpoints, CheckpointAnchor anchor, BlobStore blobs) {
        return new TrailVerifier(database, keys, checkpoints, anchor, blobs);
    }

    @Bean
    BundleWriter bundles(
            Database database, RowPager pages, TrailVerifier verifier, Keyring keys, BlobStore blobs, Clock clock) {
        return new BundleWriter(database.jdbc(), pages, verifier, keys, blobs, clock);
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
