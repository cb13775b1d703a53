package dev.conclave.gateway.retention;

import dev.conclave.gateway.git.mirror.MirrorExpiry;
import dev.conclave.gateway.git.mirror.MirrorStore;
import dev.conclave.kit.config.RetentionSettings;
import dev.conclave.kit.database.Database;
import dev.conclave.kit.kafka.CompactedView;
import dev.conclave.kit.loop.BackgroundLoop;
import dev.conclave.kit.service.Platform;
import dev.conclave.schemas.ControlState;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Forgets each run that run-api says is deleted, and applies {@code retention.workspaces_days} to the mirrors. */
public final class GatewayPruner extends BackgroundLoop {
    private static final Logger LOG = LoggerFactory.getLogger(GatewayPruner.class);

    /** What named budgets count is kept by day and not by run, and stays. */
    private static final List<String> TABLES = List.of(
            "sandbox_time", "run_spend", "repository_visit", "unanswered_push", "branch_owner", "pull_request_owner");

    private final JdbcClient jdbc;
    private final MirrorStore mirrors;
    private final Optional<Duration> mirrorAge;
    private final Clock clock;
    private final Set<String> erased = ConcurrentHashMap.newKeySet();

    public GatewayPruner(
            Platform platform, Database database, CompactedView<ControlState> control, MirrorStore mirrors) {
        super("retention", Duration.ofMinutes(1), Duration.ofSeconds(1));
        this.jdbc = database.jdbc();
        this.mirrors = mirrors;
        mirrorAge = RetentionSettings.of(platform.configuration()).workspaces();
        clock = platform.clock();
        control.addListener((key, _) -> {
            if (key.startsWith(RetentionSettings.ERASED_KEY)) {
                erased.add(key.substring(RetentionSettings.ERASED_KEY.length()));
                wake();
            }
        });
    }

    @Override
    protected void pass() throws IOException {
        List<String> runs = List.copyOf(erased);
        if (!runs.isEmpty()) {
            for (String table : TABLES) {
                jdbc.sql("delete from " + table + " where run_id = any (:runs)")
                        .param("runs", runs.toArray(String[]::new))
                        .update();
            }
            runs.forEach(erased::remove);
        }
        if (mirrorAge.isPresent()) {
            MirrorExpiry.removeUnusedSince(mirrors, clock.instant().minus(mirrorAge.get()));
        }
    }

    @Override
    protected void warn(Exception cause, int inARow) {
        LOG.atWarn().addKeyValue("cause", cause.toString()).log("Could not apply retention, and will try again");
    }
}
