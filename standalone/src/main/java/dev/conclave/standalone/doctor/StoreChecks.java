package dev.conclave.standalone.doctor;

import dev.conclave.kit.blobs.BlobSettings;
import dev.conclave.kit.blobs.BlobStore;
import dev.conclave.kit.blobs.S3Settings;
import dev.conclave.kit.config.DatabaseSettings;
import dev.conclave.kit.config.KafkaSettings;
import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.runapi.housekeeping.StorageUsage;
import dev.conclave.standalone.server.PoolerCheck;
import dev.conclave.standalone.server.ServerPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.springframework.core.NestedExceptionUtils;

/** The broker, the database and the blob store, where they are not the home's own. */
final class StoreChecks {
    private static final long MUCH = 5L << 30;
    private static final int PATIENCE_MS = 5000;

    private StoreChecks() {}

    static List<CheckResult> broker(ServerPlan plan) {
        return plan.outsideBroker().map(StoreChecks::askBroker).stream().toList();
    }

    static List<CheckResult> database(ServerPlan plan) {
        return plan.embedsDatabase() ? List.of() : List.of(askDatabase(plan.outsideDatabase()));
    }

    static List<CheckResult> blobs(ServerPlan plan, Path home) {
        BlobSettings blobs = BlobSettings.read(plan.configuration());
        return blobs
                .s3()
                .map(bucket -> askBucket(bucket, home))
                .or(() -> blobs.folder().map(StoreChecks::lookAtFolder))
                .stream()
                .toList();
    }

    /** Says nothing until there is enough to be worth removing. */
    static List<CheckResult> retention(ServerPlan plan, Path home) throws IOException {
        if (RetentionSettings.of(plan.configuration()).workspaces().isPresent()) {
            return List.of();
        }
        Path blobs = BlobSettings.read(plan.configuration()).folder().orElse(home.resolve("blobs"));
        long bytes = StorageUsage.bytesIn(blobs) + StorageUsage.bytesIn(home.resolve("mirrors"));
        return bytes < MUCH
                ? List.of()
                : List.of(CheckResult.warning(
                        "retention",
                        "Blobs and mirrors take " + (bytes >> 30) + " GiB, and nothing removes old ones. Set"
                                + " retention.workspaces_days; 'conclave du' has the sizes."));
    }

    private static CheckResult askBroker(KafkaSettings kafka) {
        try (Admin admin = Admin.create(
                kafka.client(Map.of("default.api.timeout.ms", PATIENCE_MS, "request.timeout.ms", PATIENCE_MS)))) {
            var _ = admin.listTopics()
                    .names()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return CheckResult.ok("broker", kafka + " answers");
        } catch (CompletionException | KafkaException e) {
            return CheckResult.failed(
                    "broker",
                    kafka + " does not answer ("
                            + NestedExceptionUtils.getMostSpecificCause(e).getMessage()
                            + "). Start it, or check kafka.bootstrap_servers and kafka.properties.");
        }
    }

    private static CheckResult askDatabase(DatabaseSettings database) {
        try {
            return PoolerCheck.sharesSessions(database)
                    ? CheckResult.failed("database", PoolerCheck.COMPLAINT)
                    : CheckResult.ok("database", database + " answers");
        } catch (SQLException e) {
            // The driver repeats a URL that it cannot read, with any password in it.
            String reason = String.valueOf(e.getMessage()).replace(database.url(), "database.url");
            return CheckResult.failed(
                    "database",
                    database + " cannot be used (" + reason + "). Start it, or check database.url, user and password.");
        }
    }

    private static CheckResult askBucket(S3Settings bucket, Path home) {
        try {
            new BlobStore(bucket, home).requireReachable();
            return CheckResult.ok("blobs", bucket + " answers");
        } catch (UncheckedIOException e) {
            return CheckResult.failed("blobs", String.valueOf(e.getMessage()));
        }
    }

    private static CheckResult lookAtFolder(Path folder) {
        Path existing = HostChecks.nearestExisting(folder);
        return Files.isDirectory(existing) && Files.isWritable(existing)
                ? CheckResult.ok("blobs", folder + " can be written")
                : CheckResult.failed("blobs", "Cannot write in " + existing + ". Change its owner, or blobs.folder.");
    }
}
