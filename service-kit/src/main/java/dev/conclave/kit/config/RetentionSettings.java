package dev.conclave.kit.config;

import dev.conclave.kit.document.Value;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * The section {@code retention} of the configuration. With none, nothing is removed by age.
 *
 * @param workspaces how long snapshots, uploads and mirrors stay after their last use
 * @param runs how long a run stays after its end
 * @param runnersMayDelete whether a runner may delete its own runs
 */
public record RetentionSettings(Optional<Duration> workspaces, Optional<Duration> runs, boolean runnersMayDelete) {
    public static final String SECTION = "retention";

    /** A tombstone on the control topic, under this and the id of a run, has the gateways forget that run. */
    public static final String ERASED_KEY = "erased/";

    public static RetentionSettings of(Configuration configuration) {
        return configuration.read(Set.of(SECTION), root -> read(root.get(SECTION)));
    }

    public static RetentionSettings read(Value section) {
        return new RetentionSettings(
                section.get("workspaces_days").whole(1, 36_500).map(Duration::ofDays),
                section.get("runs_days").whole(1, 36_500).map(Duration::ofDays),
                section.get("runners_may_delete").flag(false));
    }
}
